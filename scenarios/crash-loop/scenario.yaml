description: The load trebles. Busy pods fail their liveness probe and restart, so the HPA has no readings to act on.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 1800
    stepSeconds: 15
    series:
      cpu:
        - constant: 2.2
        - step: {atSeconds: 300, size: 4.4}
        - noise: {sigma: 0.03, correlationSeconds: 120}
pods:
  startupSeconds: 30
serving: {serviceSeconds: 0.1, timeoutSeconds: 10}
slo: {latencySeconds: 1}
