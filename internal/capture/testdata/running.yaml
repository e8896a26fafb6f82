# One running workload of each kind that rolls, and the kinds that bear on controllers.
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general}
spec: {maxSize: 5, nodeSelector: {pool: general}}
---
apiVersion: v1
kind: Node
metadata: {name: node, labels: {pool: general}}
status: {capacity: {cpu: 4, memory: 16Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, uid: web}
spec:
  replicas: 2
  strategy: {type: Recreate}
  template:
    metadata: {labels: {app: web}, annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}}
    spec:
      containers: [{name: main, image: "PRIVATE:1", env: [{name: KEY, value: PRIVATE-a}], resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-a, uid: web-a, ownerReferences: [{kind: Deployment, name: web, controller: true}]}
spec:
  replicas: 2
  template:
    metadata: {labels: {app: web, pod-template-hash: a}, annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}}
    spec:
      containers: [{name: main, image: "PRIVATE:1", env: [{name: KEY, value: PRIVATE-a}], resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: web-a-x, uid: web-a-x, labels: {app: web, pod-template-hash: a}, ownerReferences: [{kind: ReplicaSet, name: web-a, controller: true}]}
spec:
  nodeName: node
  containers: [{name: main, image: "PRIVATE:1", resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: web-a-y, uid: web-a-y, labels: {app: web, pod-template-hash: a}, ownerReferences: [{kind: ReplicaSet, name: web-a, controller: true}]}
spec:
  nodeName: node
  containers: [{name: main, image: "PRIVATE:1", resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, uid: db}
spec:
  template:
    metadata: {labels: {app: db}, annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}}
    spec:
      containers: [{name: main, image: "PRIVATE:1", env: [{name: KEY, value: PRIVATE-a}], resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: db-0, uid: db-0, labels: {app: db, controller-revision-hash: a}, ownerReferences: [{kind: StatefulSet, name: db, controller: true}]}
spec:
  nodeName: node
  containers: [{name: main, image: "PRIVATE:1", resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, uid: agent}
spec:
  template:
    metadata: {labels: {app: agent}, annotations: {kubectl.kubernetes.io/restartedAt: "2026-01-01T00:00:00Z"}}
    spec:
      containers: [{name: main, image: "PRIVATE:1", env: [{name: KEY, value: PRIVATE-a}], resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: agent-x, uid: agent-x, labels: {app: agent, controller-revision-hash: a}, ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]}
spec:
  nodeName: node
  containers: [{name: main, image: "PRIVATE:1", resources: {requests: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {kind: Deployment, name: web}
  maxReplicas: 4
  metrics: [{type: External, external: {metric: {name: PRIVATE}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: all}
spec: {minAvailable: 1, selector: {}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: pods}
spec: {hard: {pods: 7}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    metadata: {annotations: {note: PRIVATE}}
    spec:
      parallelism: 3
      template: {spec: {containers: [{name: main, image: PRIVATE, command: [PRIVATE]}]}}
