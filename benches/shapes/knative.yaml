description: A Knative Service that scales on requests a second.
manifests: [../../scenarios/knative/service.yaml]
trace:
  generate:
    durationSeconds: 259200
    stepSeconds: 60
    series:
      rps:
        - constant: 400
        - daily: {amplitude: 200}
        - noise: {sigma: 15, correlationSeconds: 300}
  start: 2026-01-05T00:00:00Z
pods: {capacity: {rps: 50}}
sweep:
  pods.startupSeconds: [5, 10, 20, 40]
