apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tickets
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: tickets}
  minReplicas: 6
  maxReplicas: 50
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
  name: tickets
spec:
  selector:
    matchLabels: {app: tickets}
  template:
    metadata:
      labels: {app: tickets}
    spec:
      containers:
        - name: app
          image: example.com/tickets:1
          resources:
            requests: {cpu: "1", memory: 2Gi}
