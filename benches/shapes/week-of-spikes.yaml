description: An HPA on CPU for a week, with three sudden rises that overload most configurations.
manifests: [../../scenarios/sweep/manifest.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 60
    series:
      cpu:
        - constant: 12
        - daily: {amplitude: 6}
        - noise: {sigma: 0.5, correlationSeconds: 300}
        - flashCrowd: {atSeconds: 130000, size: 45, rampSeconds: 60, holdSeconds: 600, decaySeconds: 300}
        - flashCrowd: {atSeconds: 300000, size: 45, rampSeconds: 60, holdSeconds: 600, decaySeconds: 300}
        - flashCrowd: {atSeconds: 480000, size: 45, rampSeconds: 60, holdSeconds: 600, decaySeconds: 300}
  start: 2026-01-05T00:00:00Z
sweep:
  hpa.minReplicas: [2, 12, 24]
  hpa.metrics[0].resource.target.averageUtilization: {from: 40, to: 85, step: 5}
  hpa.behavior.scaleUp.stabilizationWindowSeconds: [0, 60]
  hpa.behavior.scaleDown.stabilizationWindowSeconds: [0, 300, 900]
