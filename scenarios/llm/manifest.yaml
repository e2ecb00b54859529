apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: chat
spec:
  scaleTargetRef: {name: chat}
  minReplicaCount: 3
  maxReplicaCount: 12
  pollingInterval: 15
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: prometheus
      name: waiting
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: sum(vllm:num_requests_waiting{model_name="chat"})
        threshold: "5"
    - type: cron
      name: daytime
      metadata:
        timezone: UTC
        start: 0 6 * * *
        end: 0 22 * * *
        desiredReplicas: "6"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: chat
spec:
  selector:
    matchLabels: {app: chat}
  template:
    metadata:
      labels: {app: chat}
    spec:
      containers:
        - name: vllm
          image: example.com/vllm-openai:1
          args: [--model, example/chat, --max-num-seqs, "32"]
          resources:
            requests: {cpu: "4", memory: 24Gi}
            limits: {nvidia.com/gpu: 1}
          readinessProbe:
            httpGet: {path: /health, port: 8000}
