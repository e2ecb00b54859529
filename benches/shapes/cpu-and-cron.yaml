description: A ScaledObject with a cpu and a cron trigger.
manifests: [cpu-and-cron.manifest.yaml]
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
sweep:
  hpa.minReplicas: [2, 12, 24]
  scaledObject.triggers[0].metadata.value: ["40", "50", "60", "70", "80"]
  hpa.behavior.scaleUp.stabilizationWindowSeconds: [0, 60]
  hpa.behavior.scaleDown.stabilizationWindowSeconds: [0, 300, 900]
