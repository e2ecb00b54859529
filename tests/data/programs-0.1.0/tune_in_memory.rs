//! Tunes an autoscaler from manifest text and samples in memory. It reads and writes no file.
//!
//! `cargo run --no-default-features --example tune_in_memory`

use std::f64::consts::TAU;

use hpasim::{Scenario, Score, Scores};

const MANIFEST: &str = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 10
  maxReplicas: 60
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 40}
";

/// What a scenario file would say: the pods' size and start-up time, and how much overload is acceptable.
const SETTINGS: &str = "\
pods:
  requests: {cpu: 1}
  capacity: {cpu: 1}
  startupSeconds: 45
objectives:
  overload_share: 0.001
";

const DAY: i64 = 86_400;

fn main() -> hpasim::Result<()> {
    let samples = (0..=4 * DAY)
        .step_by(60)
        .map(|second| (second, cores_used(second)));
    let scenario = Scenario::builder()
        .manifests(MANIFEST)
        .settings(SETTINGS)
        .samples("cpu", samples)
        .build()?;

    let tuning = scenario.tune()?;
    println!("Verdict: {:?}", tuning.verdict);
    print_scores("Before", &tuning.before);
    print_scores("After", &tuning.after);
    for change in &tuning.changes {
        println!("Set {} to {}", change.path, change.value);
    }
    for doubt in &tuning.doubts {
        println!("Low confidence: {doubt}");
    }
    for warning in &tuning.notes.warnings {
        println!("Warning: {warning}");
    }
    if let Some(manifest) = &tuning.manifest {
        print!("\n{manifest}");
    }
    Ok(())
}

/// A daily cycle, from 2 cores at midnight to 18 at noon.
fn cores_used(second: i64) -> f64 {
    10.0 - 8.0 * (TAU * second as f64 / DAY as f64).cos()
}

fn print_scores(label: &str, scores: &Scores) {
    let pod_hours = scores.get(Score::PodHours).unwrap_or_default();
    let overload = scores.get(Score::OverloadSeconds).unwrap_or_default();
    println!("{label}: {pod_hours:.0} pod-hours, {overload:.0} seconds of overload");
}
