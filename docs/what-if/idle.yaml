# A small dump with nodes that do little.
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general}
spec: {minSize: 1, maxSize: 10, pricePerHour: 0.2, nodeSelector: {pool: general}}
---
apiVersion: v1
kind: Node
metadata: {name: node-1, labels: {pool: general}}
status: {capacity: {cpu: 8, memory: 32Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: node-2, labels: {pool: general}}
status: {capacity: {cpu: 8, memory: 32Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: node-3, labels: {pool: general}}
status: {capacity: {cpu: 8, memory: 32Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: node-4, labels: {pool: general}}
status: {capacity: {cpu: 8, memory: 32Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: node-5, labels: {pool: general}}
status: {capacity: {cpu: 8, memory: 32Gi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: search, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      containers: [{name: main, image: search, resources: {requests: {cpu: 5}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: search-0
  namespace: shop
  labels: {app: search}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: search, uid: search, controller: true}]
spec:
  nodeName: node-1
  containers: [{name: main, image: search, resources: {requests: {cpu: 5}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cache, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers: [{name: main, image: cache, resources: {requests: {cpu: 500m}}}]
      volumes: [{name: scratch, emptyDir: {}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-0
  namespace: shop
  labels: {app: cache}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
spec:
  nodeName: node-2
  containers: [{name: main, image: cache, resources: {requests: {cpu: 500m}}}]
  volumes: [{name: scratch, emptyDir: {}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: cache-1
  namespace: shop
  labels: {app: cache}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: cache, uid: cache, controller: true}]
spec:
  nodeName: node-3
  containers: [{name: main, image: cache, resources: {requests: {cpu: 500m}}}]
  volumes: [{name: scratch, emptyDir: {}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: db, resources: {requests: {cpu: 1}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  namespace: shop
  labels: {app: db}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}]
spec:
  nodeName: node-4
  containers: [{name: main, image: db, resources: {requests: {cpu: 1}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: web, resources: {requests: {cpu: 1}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-0
  namespace: shop
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: web, controller: true}]
spec:
  nodeName: node-5
  containers: [{name: main, image: web, resources: {requests: {cpu: 1}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}
