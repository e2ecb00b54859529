apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: thumbnails
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/metric: rps
        autoscaling.knative.dev/target: "50"
    spec:
      containers:
        - name: app
          image: thumbnails
          resources:
            requests:
              cpu: 500m
              memory: 256Mi
