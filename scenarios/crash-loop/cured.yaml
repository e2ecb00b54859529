description: The same load, with a liveness probe that bears five minutes of slow answers. The HPA adds pods, and none restarts.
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
  livenessProbe: {failureThreshold: 60}
serving: {serviceSeconds: 0.1, timeoutSeconds: 10}
slo: {latencySeconds: 1}
