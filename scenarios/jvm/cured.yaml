description: The same JVM, with a scale-up window that outlasts its warm-up. The storm is gone.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 5400
    series:
      cpu:
        - constant: 2.2
        - ramp: {fromSeconds: 600, toSeconds: 1200, size: 1.6}
        - noise: {sigma: 0.04, correlationSeconds: 120}
pods:
  bootSeconds: 75
  containers:
    app: {idleCpu: 50m, startupCpu: 2, warmupSeconds: 150, warmupCpu: 1500m}
set:
  hpa.behavior.scaleUp.stabilizationWindowSeconds: 180
