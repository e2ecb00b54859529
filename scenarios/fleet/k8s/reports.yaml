apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reports
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reports}
  minReplicas: 2
  maxReplicas: 30
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 60
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
spec:
  selector:
    matchLabels: {app: reports}
  template:
    metadata:
      labels: {app: reports}
    spec:
      containers:
        - name: app
          image: example.com/reports:1
          resources:
            requests: {cpu: "2", memory: 4Gi}
