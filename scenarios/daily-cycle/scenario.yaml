description: A week of smooth days under a cautious HPA. Nothing goes wrong, and `tune` shows what that caution costs.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 30
    series:
      cpu:
        - constant: 7
        - daily: {amplitude: 4.5}
        - weekly: {amplitude: 1}
        - noise: {sigma: 0.2, correlationSeconds: 600}
  start: 2026-01-05T00:00:00Z
pods:
  containers:
    app: {idleCpu: 20m}
prices: {coreHour: 0.04, gibHour: 0.005}
objectives: {overload_share: 0.001}
