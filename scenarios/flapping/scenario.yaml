description: With no scale-down window, each burst finds the pods of the last one gone. Try --set hpa.behavior.scaleDown.stabilizationWindowSeconds=600.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 14400
    series:
      cpu:
        - constant: 2.5
        - bursts: {perHour: 12, size: 1.8, durationSeconds: 100}
        - noise: {sigma: 0.3, correlationSeconds: 60}
