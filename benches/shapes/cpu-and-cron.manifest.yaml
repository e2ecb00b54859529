apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: catalog
spec:
  scaleTargetRef: {name: catalog}
  minReplicaCount: 2
  maxReplicaCount: 100
  triggers:
    - type: cpu
      metricType: Utilization
      metadata: {value: "60"}
    - type: cron
      metadata: {timezone: UTC, start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: "40"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
spec:
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      containers:
        - name: app
          image: example.com/catalog:1
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: "1", memory: 512Mi}
