description: A growing shop with quiet weekends, four weeks before its sale.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 2160000 # 25 days
    stepSeconds: 300
    series:
      cpu:
        - constant: 11
        - ramp: {fromSeconds: 0, toSeconds: 2160000, size: 2.6}
        - daily: {amplitude: 5, peakHour: 18}
        - noise: {sigma: 0.4, correlationSeconds: 1800}
        # Three weekends.
        - flashCrowd: {atSeconds: 428400, size: -4, rampSeconds: 7200, holdSeconds: 165600, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 1033200, size: -4, rampSeconds: 7200, holdSeconds: 165600, decaySeconds: 3600}
        - flashCrowd: {atSeconds: 1638000, size: -4, rampSeconds: 7200, holdSeconds: 165600, decaySeconds: 3600}
  start: 2026-10-05T00:00:00Z
prices: {coreHour: 0.04, gibHour: 0.005}
nodes:
  allocatable: {cpu: 7500m, memory: 28Gi}
  sparePods: 2
  startupSeconds: 120
  maxNodes: 40
objectives: {overload_share: 0.001}
plan:
  until: 2026-11-30
  events:
    - {name: sale, at: 2026-11-27T18:00:00Z, size: 3, rampSeconds: 600, lengthSeconds: 7200}
