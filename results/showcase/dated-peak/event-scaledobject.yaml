# sale, planned as 1x + sale.
# Its trigger asks for 101, so that the autoscaler's tolerance cannot hold it under 92.
# By 2026-11-27 17:41 UTC, have 22 nodes ready.
# A cron has no year: remove each event's trigger afterwards, or it fires again next year.
# This takes over the running HPA, which needs KEDA 2.11 or later.
# Once it is applied, stop deploying the HPA's own manifest.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: shop
  annotations:
    scaledobject.keda.sh/transfer-hpa-ownership: "true"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: shop
  minReplicaCount: 6
  maxReplicaCount: 151
  advanced:
    horizontalPodAutoscalerConfig:
      name: shop
  triggers:
  - type: cpu
    metricType: Utilization
    metadata:
      value: "60"
  - type: cron
    metadata:
      timezone: UTC
      start: 41 17 27 11 *
      end: 20 20 27 11 *
      desiredReplicas: "101"
