//! Finds the highest CPU target that keeps a scenario's overload under 0.1%.
//!
//! `cargo run --example cheapest_target -- scenarios/sweep`

use hpasim::{Scenario, Score};

fn main() -> hpasim::Result<()> {
    let scenario = Scenario::open(std::env::args().nth(1).unwrap_or("scenarios/sweep".into()))?;
    for target in (20..=90).rev().step_by(5) {
        let scores = scenario
            .set("hpa.metrics[0].resource.target.averageUtilization", target)?
            .scores();
        if let (Some(..=0.001), Some(pod_hours)) = (
            scores.get(Score::OverloadShare),
            scores.get(Score::PodHours),
        ) {
            println!("A target of {target}% meets it, at {pod_hours:.0} pod-hours.");
            return Ok(());
        }
    }
    println!("No target meets it.");
    Ok(())
}
