description: An HPA on CPU, with a rollout every day.
manifests: [../../scenarios/sweep/manifest.yaml]
trace:
  generate:
    durationSeconds: 259200
    stepSeconds: 60
    series:
      cpu:
        - constant: 12
        - daily: {amplitude: 6}
        - noise: {sigma: 0.5, correlationSeconds: 300}
  start: 2026-01-05T00:00:00Z
disruptions:
  - rollout: {every: day 10:00}
sweep:
  hpa.minReplicas: [2, 12, 24]
  hpa.metrics[0].resource.target.averageUtilization: {from: 40, to: 85, step: 5}
  hpa.behavior.scaleUp.stabilizationWindowSeconds: [0, 60]
  hpa.behavior.scaleDown.stabilizationWindowSeconds: [0, 300, 900]
