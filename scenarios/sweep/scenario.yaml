description: Three bursty days, and 1,320 ways to scale for them.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 259200
    stepSeconds: 30
    series:
      cpu:
        - constant: 8
        - daily: {amplitude: 4}
        - bursts: {perHour: 1, size: 2.5, durationSeconds: 400}
        - noise: {sigma: 0.6, correlationSeconds: 300}
  start: 2026-01-05T00:00:00Z
objectives: {overload_share: 0.001}
sweep:
  hpa.minReplicas: [2, 12, 18, 24]
  hpa.metrics[0].resource.target.averageUtilization: {from: 40, to: 90, step: 5}
  hpa.behavior.scaleUp.stabilizationWindowSeconds: [0, 60]
  hpa.behavior.scaleDown.stabilizationWindowSeconds: [0, 60, 300, 900, 1800]
  hpa.behavior.scaleDown.policies[0].value: [5, 25, 100]
