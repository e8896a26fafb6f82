# Cluster API: a MachineDeployment with a node, one that scales from zero, and one that is not autoscaled.
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: workers
  namespace: fleet
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
spec:
  replicas: 1
  template: {spec: {bootstrap: {dataSecretName: PRIVATE}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineSet
metadata:
  name: renamed-x7k2p
  namespace: fleet
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineDeployment, name: workers, uid: "1"}]
spec: {replicas: 1}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: workers-gpu
  namespace: fleet
  annotations:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "4"
    capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
    capacity.cluster-autoscaler.kubernetes.io/memory: 128G
    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk: 100Gi
    capacity.cluster-autoscaler.kubernetes.io/maxPods: "30"
    capacity.cluster-autoscaler.kubernetes.io/gpu-type: nvidia.com/gpu
    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "2"
    capacity.cluster-autoscaler.kubernetes.io/labels: tier=gpu,team=ml
    capacity.cluster-autoscaler.kubernetes.io/taints: gpu=true:NoSchedule
spec: {replicas: 0}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: fixed, namespace: fleet}
spec: {replicas: 0}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: prod, namespace: fleet}
spec: {topology: {variables: [{name: password, value: PRIVATE}]}}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-1
  annotations: {cluster.x-k8s.io/owner-kind: MachineSet, cluster.x-k8s.io/owner-name: renamed-x7k2p, cluster.x-k8s.io/cluster-namespace: fleet}
status: {capacity: {cpu: 4, memory: 16Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 3
  template:
    spec:
      nodeSelector: {tier: gpu}
      tolerations: [{key: gpu, operator: Exists}]
      containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]
