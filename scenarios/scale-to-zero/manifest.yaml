apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: exports
spec:
  scaleTargetRef: {name: exports}
  minReplicaCount: 0
  maxReplicaCount: 10
  pollingInterval: 30
  cooldownPeriod: 300
  triggers:
    - type: aws-sqs-queue
      metadata:
        queueURL: exports
        awsRegion: eu-west-1
        queueLength: "20"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: exports
spec:
  selector:
    matchLabels: {app: exports}
  template:
    metadata:
      labels: {app: exports}
    spec:
      containers:
        - name: app
          image: example.com/exports:1
          resources:
            requests: {cpu: 500m, memory: 512Mi}
