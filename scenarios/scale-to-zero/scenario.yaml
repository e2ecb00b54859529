description: A worker that sleeps between batches. The first message of each waits for KEDA's poll and for a pod to start.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 28800
    series:
      arrivals:
        - bursts: {perHour: 1, size: 1.5, durationSeconds: 420}
queue:
  ratePerPod: 1
  maxWaitSeconds: 60
