# A shop on two nodes in each of three zones.
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general-a}
spec: {minSize: 1, maxSize: 4, pricePerHour: 0.19, bootTime: 2m, nodeSelector: {topology.kubernetes.io/zone: a}}
---
{apiVersion: v1, kind: Node, metadata: {name: a1, labels: {topology.kubernetes.io/zone: a}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
{apiVersion: v1, kind: Node, metadata: {name: a2, labels: {topology.kubernetes.io/zone: a}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general-b}
spec: {minSize: 1, maxSize: 6, pricePerHour: 0.19, bootTime: 2m, nodeSelector: {topology.kubernetes.io/zone: b}}
---
{apiVersion: v1, kind: Node, metadata: {name: b1, labels: {topology.kubernetes.io/zone: b}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b2, labels: {topology.kubernetes.io/zone: b}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general-c}
spec: {minSize: 1, maxSize: 6, pricePerHour: 0.19, bootTime: 2m, nodeSelector: {topology.kubernetes.io/zone: c}}
---
{apiVersion: v1, kind: Node, metadata: {name: c1, labels: {topology.kubernetes.io/zone: c}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
{apiVersion: v1, kind: Node, metadata: {name: c2, labels: {topology.kubernetes.io/zone: c}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: web}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec: {minReplicas: 2, maxReplicas: 40, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-0, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: a1, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-1, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: a2, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-2, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: b1, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-3, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: b2, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-4, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: c1, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: web-5, namespace: shop, labels: {app: web, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-v1, uid: web-v1, controller: true}]}
spec: {nodeName: c2, containers: [{name: main, image: web, resources: {requests: {cpu: 2}}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop, uid: worker}
spec:
  replicas: 3
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers: [{name: main, image: worker, resources: {requests: {cpu: 1}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: worker, namespace: shop}
spec: {minReplicas: 2, maxReplicas: 6, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}}
---
apiVersion: v1
kind: Pod
metadata:
  {name: worker-0, namespace: shop, labels: {app: worker, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-v1, uid: worker-v1, controller: true}]}
spec: {nodeName: a1, containers: [{name: main, image: worker, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: worker-1, namespace: shop, labels: {app: worker, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-v1, uid: worker-v1, controller: true}]}
spec: {nodeName: b1, containers: [{name: main, image: worker, resources: {requests: {cpu: 1}}}]}
---
apiVersion: v1
kind: Pod
metadata:
  {name: worker-2, namespace: shop, labels: {app: worker, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: worker-v1, uid: worker-v1, controller: true}]}
spec: {nodeName: c1, containers: [{name: main, image: worker, resources: {requests: {cpu: 1}}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, namespace: shop, uid: ledger}
spec:
  replicas: 1
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers: [{name: main, image: ledger, resources: {requests: {cpu: 1}}}]
      nodeSelector: {topology.kubernetes.io/zone: c}
---
apiVersion: v1
kind: Pod
metadata:
  {name: ledger-0, namespace: shop, labels: {app: ledger, pod-template-hash: v1}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: ledger-v1, uid: ledger-v1, controller: true}]}
spec: {nodeName: c2, containers: [{name: main, image: ledger, resources: {requests: {cpu: 1}}}], nodeSelector: {topology.kubernetes.io/zone: c}}
