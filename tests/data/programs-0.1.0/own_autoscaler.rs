//! Ranks an autoscaler of our own beside the HPA, on the built-in suite.

use hpasim::bench::{self, Candidate};
use hpasim::custom::{Autoscaler, Decision, Observation};

const HPA: &str = "
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 40
  targetCPUUtilizationPercentage: 60
";

/// Follows the load up at once, and lets go of 1% of the pods at each decision.
#[derive(Clone, Default)]
struct SlowRelease {
    held: f64,
}

impl Autoscaler for SlowRelease {
    fn decide(&mut self, observation: &Observation) -> Decision {
        let Some(cpu) = observation.readings[0] else {
            return Decision::new(observation.replicas).because("there is no reading");
        };
        let needed = cpu.value / cpu.target * cpu.pods as f64;
        self.held = needed.max(self.held * 0.99);
        Decision::new(self.held.ceil() as i64)
    }
}

fn main() -> hpasim::Result<()> {
    let hpa = Candidate::new("HPA", HPA)?;
    let slow_release = hpa.with_custom("slow release", SlowRelease::default());
    for standing in bench::on_suite(&[hpa, slow_release])?.ranking() {
        println!("{:.2}  {}", standing.score, standing.name);
    }
    Ok(())
}
