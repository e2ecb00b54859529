description: One of three services that share a node pool. This one peaks at 19:00.
manifests: [k8s/web.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 60
    seed: 19
    series:
      cpu:
        - constant: 10
        - daily: {amplitude: 7, peakHour: 19}
        - noise: {sigma: 0.15, correlationSeconds: 900}
  start: 2026-01-05T00:00:00Z
prices: {coreHour: 0.04, gibHour: 0.005}
nodes:
  pool: general
  allocatable: {cpu: 7500m, memory: 28Gi}
plan:
  growth: [1, 1.5, 2]
