description: A ticket shop before a tour goes on sale, on nodes that take two minutes to come.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 604800
    stepSeconds: 60
    series:
      cpu:
        - constant: 14
        - daily: {amplitude: 8, peakHour: 18}
        - weekly: {amplitude: 2}
        - noise: {sigma: 0.5, correlationSeconds: 900}
  start: 2026-01-05T00:00:00Z
prices: {coreHour: 0.04, gibHour: 0.005}
nodes:
  allocatable: {cpu: 7500m, memory: 28Gi}
  sparePods: 2
  startupSeconds: 120
  maxNodes: 40
objectives: {overload_share: 0.001}
plan:
  growth: [1, 1.5, 2, 3]
  events:
    - {name: on-sale, at: 2026-01-09T18:00:00Z, size: 3, rampSeconds: 600, lengthSeconds: 3600}
