description: One of three services that share a node pool. This one peaks at 03:00.
manifests: [k8s/reports.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 60
    seed: 3
    series:
      cpu:
        - constant: 10
        - daily: {amplitude: 8, peakHour: 3}
        - noise: {sigma: 0.15, correlationSeconds: 900}
  start: 2026-01-05T00:00:00Z
prices: {coreHour: 0.04, gibHour: 0.005}
nodes:
  pool: general
  allocatable: {cpu: 7500m, memory: 28Gi}
plan:
  growth: [1, 1.5, 2]
