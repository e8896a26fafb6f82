# A capture. Replay it with: simulate -f FILE
apiVersion: scaleupsim/v1
kind: Autoscaler
metadata:
  name: default
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
  name: workers
  namespace: fleet
spec:
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineSet
metadata:
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
  name: renamed-x7k2p
  namespace: fleet
  ownerReferences:
  - apiVersion: cluster.x-k8s.io/v1beta1
    kind: MachineDeployment
    name: workers
    uid: "1"
spec:
  replicas: 1
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  annotations:
    capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk: 100Gi
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "2"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/gpu
    capacity.cluster-autoscaler.kubernetes.io/labels: tier=gpu,team=ml
    capacity.cluster-autoscaler.kubernetes.io/maxPods: "30"
    capacity.cluster-autoscaler.kubernetes.io/memory: 128G
    capacity.cluster-autoscaler.kubernetes.io/taints: gpu=true:NoSchedule
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "4"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
  name: workers-gpu
  namespace: fleet
spec:
  replicas: 0
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: fixed
  namespace: fleet
spec:
  replicas: 0
---
apiVersion: v1
kind: Node
metadata:
  annotations:
    cluster.x-k8s.io/cluster-namespace: fleet
    cluster.x-k8s.io/owner-kind: MachineSet
    cluster.x-k8s.io/owner-name: renamed-x7k2p
  labels:
    kubernetes.io/arch: amd64
    kubernetes.io/hostname: worker-1
    kubernetes.io/os: linux
  name: worker-1
spec: {}
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  capacity:
    cpu: "4"
    memory: 16Gi
    pods: "110"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: train
  namespace: default
spec:
  replicas: 3
  template:
    spec:
      containers:
      - name: main
        resources:
          limits:
            nvidia.com/gpu: "1"
      nodeSelector:
        tier: gpu
      restartPolicy: Always
      schedulerName: default-scheduler
      tolerations:
      - key: gpu
        operator: Exists
