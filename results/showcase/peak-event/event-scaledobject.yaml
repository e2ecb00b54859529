# on-sale, planned as 3x + on-sale.
# It lies within the history. Give it its real date before you use these times.
# Its trigger asks for 290, so that the autoscaler's tolerance cannot hold it under 264.
# By 2026-01-09 17:41 UTC, have 60 nodes ready, and the pool's maxNodes is only 40.
# A cron has no year: remove each event's trigger afterwards, or it fires again next year.
# This takes over the running HPA, which needs KEDA 2.11 or later.
# Once it is applied, stop deploying the HPA's own manifest.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: tickets
  annotations:
    scaledobject.keda.sh/transfer-hpa-ownership: "true"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tickets
  minReplicaCount: 6
  maxReplicaCount: 418
  advanced:
    horizontalPodAutoscalerConfig:
      name: tickets
  triggers:
  - type: cpu
    metricType: Utilization
    metadata:
      value: "60"
  - type: cron
    metadata:
      timezone: UTC
      start: 41 17 9 1 *
      end: 20 19 9 1 *
      desiredReplicas: "290"
