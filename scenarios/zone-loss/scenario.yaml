description: One of three zones goes dark. The HPA counts its pods as idle, and adds none until they are evicted.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 2400
    series:
      cpu:
        - constant: 8.8
        - noise: {sigma: 0.05, correlationSeconds: 120}
pods:
  pendingSeconds: 15
  startupSeconds: 30
disruptions:
  - podLoss: {atSeconds: 600, share: 0.33, replacedAfterSeconds: 345}
