description: A Kafka consumer that scales on lag. It gets pods only once it is behind, and loses them once it has caught up.
manifests: [manifest.yaml]
trace:
  generate:
    durationSeconds: 21600
    series:
      arrivals:
        - constant: 120
        - flashCrowd: {atSeconds: 7200, size: 600, rampSeconds: 300, holdSeconds: 2400, decaySeconds: 900}
        - noise: {sigma: 15, correlationSeconds: 120}
queue:
  ratePerPod: 50
  partitions: 24
  maxWaitSeconds: 60
