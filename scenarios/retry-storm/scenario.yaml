description: A spike lasts one minute. Callers time out and retry, and their retries keep the pods full long after it has gone.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 1800
    stepSeconds: 15
    series:
      cpu:
        - constant: 5
        - step: {atSeconds: 300, size: 5}
        - step: {atSeconds: 360, size: -5}
        - noise: {sigma: 0.03, correlationSeconds: 120}
pods:
  startupSeconds: 45
serving: {serviceSeconds: 0.1, timeoutSeconds: 2, retries: 3}
slo: {latencySeconds: 1}
