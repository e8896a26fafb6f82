# An EKS-shaped dump: web spans two zones, web-spot is in backoff, and system is not autoscaled.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: ip-10-0-1-10.ec2.internal
    uid: uid-ip-10-0-1-10
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: ip-10-0-1-10.ec2.internal
      eks.amazonaws.com/nodegroup: web-spot
      topology.kubernetes.io/zone: us-east-1a
  spec:
    providerID: aws:///us-east-1a/i-0a0
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: ip-10-0-1-11.ec2.internal
    uid: uid-ip-10-0-1-11
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: ip-10-0-1-11.ec2.internal
      eks.amazonaws.com/nodegroup: web
      topology.kubernetes.io/zone: us-east-1a
  spec:
    providerID: aws:///us-east-1a/i-0a1
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: ip-10-0-2-12.ec2.internal
    uid: uid-ip-10-0-2-12
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: ip-10-0-2-12.ec2.internal
      eks.amazonaws.com/nodegroup: web
      topology.kubernetes.io/zone: us-east-1b
  spec:
    providerID: aws:///us-east-1b/i-0a2
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: ip-10-0-1-13.ec2.internal
    uid: uid-ip-10-0-1-13
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: ip-10-0-1-13.ec2.internal
      eks.amazonaws.com/nodegroup: system
      topology.kubernetes.io/zone: us-east-1a
  spec:
    providerID: aws:///us-east-1a/i-0a3
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Pod
  metadata:
    name: aws-node-b
    namespace: kube-system
    uid: uid-aws-node-b
    creationTimestamp: "2026-03-02T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: aws-node, uid: uid-aws-node, controller: true}]
  spec:
    nodeName: ip-10-0-1-11.ec2.internal
    containers: [{name: main, image: example/kube-system, resources: {requests: {cpu: 1}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: busy-0
    namespace: shop
    uid: uid-busy-0
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeName: ip-10-0-1-10.ec2.internal
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 2500m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: busy-1
    namespace: shop
    uid: uid-busy-1
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeName: ip-10-0-1-11.ec2.internal
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 2500m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: busy-2
    namespace: shop
    uid: uid-busy-2
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeName: ip-10-0-2-12.ec2.internal
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 2500m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: busy-3
    namespace: shop
    uid: uid-busy-3
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeName: ip-10-0-1-13.ec2.internal
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 2500m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6b7f9c-a
    namespace: shop
    uid: uid-api-6b7f9c-a
    creationTimestamp: "2026-03-02T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6b7f9c, uid: uid-api-6b7f9c, controller: true}]
  spec:
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1500m}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6b7f9c-b
    namespace: shop
    uid: uid-api-6b7f9c-b
    creationTimestamp: "2026-03-02T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6b7f9c, uid: uid-api-6b7f9c, controller: true}]
  spec:
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1500m}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6b7f9c-c
    namespace: shop
    uid: uid-api-6b7f9c-c
    creationTimestamp: "2026-03-02T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6b7f9c, uid: uid-api-6b7f9c, controller: true}]
  spec:
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1500m}}}]
  status: {phase: Pending}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: api, namespace: shop, uid: uid-api}
  spec:
    replicas: 3
    template:
      spec:
        containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1500m}}}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: scaler-aws-cluster-autoscaler, namespace: kube-system, uid: uid-scaler}
  spec:
    template:
      spec:
        containers:
        - name: aws-cluster-autoscaler
          image: example/autoscaling/cluster-autoscaler:v1.33.0
          command:
          - ./cluster-autoscaler
          - --cloud-provider=aws
          - --node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/PRIVATE
          - --expander
          - most-pods
          - --skip-nodes-with-system-pods=false
          - --v=4
          env: [{name: AWS_SECRET_ACCESS_KEY, value: PRIVATE}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: scaler-aws-cluster-autoscaler-5d9-x
    namespace: kube-system
    uid: uid-scaler-aws-cluster-autoscaler-5d9-x
    creationTimestamp: "2026-03-02T09:00:00Z"
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: scaler-aws-cluster-autoscaler-5d9, uid: uid-scaler-aws-cluster-autoscaler-5d9, controller: true}]
  spec:
    nodeName: ip-10-0-1-13.ec2.internal
    containers: [{name: aws-cluster-autoscaler, image: "example/autoscaling/cluster-autoscaler:v1.33.0", resources: {requests: {cpu: 100m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: cluster-autoscaler-status, namespace: kube-system, uid: uid-status}
  data:
    status: |
      time: 2026-03-02 10:00:00.123456789 +0000 UTC
      autoscalerStatus: Running
      clusterWide:
        health: {status: Healthy}
        scaleUp: {status: NoActivity}
      nodeGroups:
      - name: eks-web-spot-1ec8a2f4-55b1-7c0d-9e3a-0b6d4f1a2c77
        health:
          status: Healthy
          cloudProviderTarget: 1
          minSize: 0
          maxSize: 20
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: Backoff
          backoffInfo: {errorCode: OutOfResource, errorMessage: no capacity in account PRIVATE}
      - name: eks-web-a4c8a2f3-0d2e-41aa-6f19-83c5e7d90b12
        health:
          status: Healthy
          cloudProviderTarget: 2
          minSize: 1
          maxSize: 10
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: NoActivity
kind: List
metadata: {resourceVersion: ""}
