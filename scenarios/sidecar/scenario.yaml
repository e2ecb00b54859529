description: An idle Istio proxy holds a third of the pod's CPU request, so the pod shows 70% while the application is past its own.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 21600
    series:
      cpu:
        - constant: 0.4
        - ramp: {fromSeconds: 1800, toSeconds: 9000, size: 2.6}
        - ramp: {fromSeconds: 14400, toSeconds: 19800, size: -2.6}
        - noise: {sigma: 0.02, correlationSeconds: 300}
pods:
  containers:
    istio-proxy: {idleCpu: 5m}
# The cure, which `hpasim lint` names too:
# set:
#   hpa.metrics[0]:
#     type: ContainerResource
#     containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 70}}
