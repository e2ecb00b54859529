use hpasim::bench::Candidate;
use hpasim::{Scenario, lint};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scenario = Scenario::open("scenarios/flash-sale")?;
    println!("{}", scenario.explain("12:02")?);

    let tuning = scenario.set("objectives.overload_seconds", 60)?.tune()?;
    for change in &tuning.changes {
        println!("Set {} to {}", change.path, change.value);
    }

    let plan = scenario.set("plan.growth", "[1, 2]")?.plan()?;
    println!("Objectives met at up to twice the load: {}", plan.is_met());

    let eager = std::fs::read_to_string("scenarios/recipes/eager.yaml")?;
    let bench = scenario.bench(&[Candidate::new("eager", &eager)?])?;
    println!("{}", serde_json::to_string(&bench)?);

    for finding in lint::check(&eager)?.findings {
        println!("{}", finding.rule());
    }
    Ok(())
}
