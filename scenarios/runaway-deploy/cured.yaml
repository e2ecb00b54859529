description: The same deploy, with a scale-up window that outlasts the whole rollout and its last warm-up. The count holds.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 3600
    series:
      cpu:
        - constant: 6.3
        - noise: {sigma: 0.05, correlationSeconds: 120}
pods:
  pendingSeconds: 15
  startupSeconds: 60
  terminatingSeconds: 30
  containers:
    app: {idleCpu: 50m, startupCpu: 2, warmupSeconds: 150, warmupCpu: 1200m}
disruptions:
  - rollout: {atSeconds: 600}
set:
  hpa.behavior.scaleUp.stabilizationWindowSeconds: 420
