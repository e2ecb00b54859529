use hpasim::{Scenario, Score};

fn main() -> hpasim::Result<()> {
    let hpa = "
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 20
  targetCPUUtilizationPercentage: 50
";
    let scenario = Scenario::builder()
        .manifests(hpa)
        .settings("pods: {requests: {cpu: 1}}")
        .samples("cpu", [(0, 1.0), (600, 4.0), (1800, 4.0)])
        .build()?;
    assert_eq!(scenario.scores().get(Score::PeakReplicas), Some(8.0));

    let capped = scenario.set("hpa.maxReplicas", 5)?;
    assert_eq!(capped.scores().get(Score::PeakReplicas), Some(5.0));
    Ok(())
}
