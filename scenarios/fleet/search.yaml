description: One of three services that share a node pool. This one peaks at 13:00.
manifests: [k8s/search.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 60
    seed: 13
    series:
      cpu:
        - constant: 8
        - daily: {amplitude: 5, peakHour: 13}
        - noise: {sigma: 0.15, correlationSeconds: 900}
  start: 2026-01-05T00:00:00Z
prices: {coreHour: 0.04, gibHour: 0.005}
nodes:
  pool: general
  allocatable: {cpu: 7500m, memory: 28Gi}
plan:
  growth: [1, 1.5, 2]
