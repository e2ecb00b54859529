# Moves by at most four pods a minute up, and two down.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 100
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 65
  behavior:
    scaleUp:
      policies: [{type: Pods, value: 4, periodSeconds: 60}]
    scaleDown:
      policies: [{type: Pods, value: 2, periodSeconds: 60}]
