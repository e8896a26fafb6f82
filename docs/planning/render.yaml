apiVersion: batch/v1
kind: Job
metadata: {name: render, namespace: shop}
spec:
  parallelism: 30
  completions: 30
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: render, resources: {requests: {cpu: 4}}}]
