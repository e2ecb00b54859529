description: The load is steady, and a JVM is deployed. The HPA takes the warm-up of the new pods for load, and runs to its maximum.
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
