description: A sale opens at noon. Usage stops at the CPU limit, so the HPA sees only part of the crowd and climbs in small steps.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 5400
    stepSeconds: 10
    series:
      requests:
        - constant: 400
        - flashCrowd: {atSeconds: 1200, size: 2600, rampSeconds: 90, holdSeconds: 900, decaySeconds: 600}
        - noise: {sigma: 25, correlationSeconds: 60}
  start: 2026-01-09T11:40:00Z
  signals:
    cpu: {column: requests, scale: 0.004}  # 4 ms of CPU a request
