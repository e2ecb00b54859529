description: A vLLM server that scales on its waiting requests. A pod takes five minutes to load its model, so only the schedule has pods there in time.
manifests: [manifest.yaml]
trace:
  start: 2026-01-05T00:00:00Z
  generate:
    durationSeconds: 86400
    stepSeconds: 30
    series:
      arrivals:
        - constant: 11
        - daily: {amplitude: 8}
        - noise: {sigma: 0.6, correlationSeconds: 300}
pods:
  startupSeconds: 300
serving:
  serviceSeconds: 8
slo:
  waitSeconds: 2
prices:
  gpuHour: 2.5
objectives:
  slow_share: 0.05
