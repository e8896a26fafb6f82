# What the control plane holds, beside the nodes and pods that the test makes.
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-status, namespace: kube-system}
data:
  status: |
    autoscalerStatus: Running
    nodeGroups:
    - name: eks-web-a4c8a2f3-0d2e-41aa-6f19-83c5e7d90b12
      health: {status: Healthy, cloudProviderTarget: 1, minSize: 1, maxSize: 10}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {password: PRIVATE}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {password: PRIVATE}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cluster-autoscaler, namespace: kube-system}
spec:
  replicas: 0
  selector: {matchLabels: {app: autoscaler}}
  template:
    metadata: {labels: {app: autoscaler}}
    spec:
      containers:
      - name: main
        image: example/cluster-autoscaler:v1.35.0
        command: [./cluster-autoscaler, --expander=least-nodes]
        env: [{name: KEY, value: PRIVATE}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceflavors.kueue.x-k8s.io
spec:
  group: kueue.x-k8s.io
  scope: Cluster
  names: {kind: ResourceFlavor, plural: resourceflavors}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
