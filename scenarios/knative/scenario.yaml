description: A Knative Service panics at a burst, scales to zero in a lull, and is woken by a request.
manifests: service.yaml
trace: trace.csv
pods:
  pendingSeconds: 2
  startupSeconds: 8
  capacity:
    rps: 50
