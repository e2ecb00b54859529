//! Finds the highest CPU target that keeps a scenario's overload under 0.1%.
//!
//! `cargo run --example cheapest_target -- scenarios/sweep`

use hpasim::{Scenario, Score};

const TARGET: &str = "hpa.metrics[0].resource.target.averageUtilization";
const MAX_OVERLOAD_SHARE: f64 = 0.001;

fn main() -> hpasim::Result<()> {
    let path = std::env::args().nth(1).unwrap_or("scenarios/sweep".into());
    let scenario = Scenario::open(path)?;
    for target in (20..=90).rev().step_by(5) {
        let scores = scenario.set(TARGET, target)?.scores();
        let overload_share = scores.get(Score::OverloadShare);
        if overload_share.is_some_and(|share| share <= MAX_OVERLOAD_SHARE) {
            let pod_hours = scores.get(Score::PodHours).unwrap_or_default();
            println!("A target of {target}% meets it, at {pod_hours:.0} pod-hours.");
            return Ok(());
        }
    }
    println!("No target meets it.");
    Ok(())
}
