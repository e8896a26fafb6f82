# A new image laid over a dump. Pods of the old ReplicaSet would repel each other, and those of the new one do not.
{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: general}, spec: {maxSize: 9}}
---
{apiVersion: v1, kind: Node, metadata: {name: a, uid: a, labels: {agentpool: general}}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container, defaultRequest: {cpu: 1}}]}}
---
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, uid: web}
  spec:
    template:
      metadata: {labels: {app: web}}
      spec: &old
        containers: [{name: main, image: "web:1"}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {pod-template-hash: old}}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web-old, uid: web-old, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]}
  spec: {template: {metadata: {labels: {app: web, pod-template-hash: old}}, spec: *old}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    replicas: 6
    template:
      metadata: {labels: {app: web}}
      spec: {<<: *old, containers: [{name: main, image: "web:2"}]}
