//! Tests that look inside the two engines.

mod serving;
mod shortcuts;

use crate::Scenario;

const CPU: &str =
    "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}";

/// An HPA from 2 to 40 replicas with this metric, on pods that request one core.
fn hpa_with(metric: &str) -> String {
    format!(
        "apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{name: web}}
spec:
  scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}
  minReplicas: 2
  maxReplicas: 40
  metrics: [{metric}]"
    )
}

fn scenario(manifest: &str, settings: &str, signal: &str, samples: &[(i64, f64)]) -> Scenario {
    let builder = Scenario::builder().manifests(manifest).settings(settings);
    builder
        .samples(signal, samples.iter().copied())
        .build()
        .unwrap()
}
