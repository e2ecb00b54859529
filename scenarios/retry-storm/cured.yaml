description: The same spike, where a pod rejects requests beyond ten waiting. Few attempts time out, so the failures end with the spike.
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
serving: {serviceSeconds: 0.1, timeoutSeconds: 2, retries: 3, maxWaiting: 10}
slo: {latencySeconds: 1}
