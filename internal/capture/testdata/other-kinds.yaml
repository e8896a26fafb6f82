# Other kinds that make pods: one that is new, one that rolls, one that a WorkloadKind describes, and one that nothing does.
apiVersion: scaleupsim/v1
kind: NodeGroup
metadata: {name: general}
spec: {maxSize: 30, template: {capacity: {cpu: 4, memory: 16Gi}}}
---
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {capacity: {cpu: 4, memory: 16Gi}}}
---
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: train, annotations: {note: PRIVATE}}
spec:
  entrypoint: python PRIVATE.py
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {redis-password: PRIVATE}
      template:
        spec:
          containers: [{name: main, image: PRIVATE, env: [{name: KEY, value: PRIVATE}], resources: {requests: {cpu: 3}}}]
---
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec: {replicas: 2, remoteWrite: [{url: PRIVATE}], resources: {requests: {cpu: 3}}, containers: [{name: proxy, args: [PRIVATE]}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web, uid: u}
spec: {template: {spec: {containers: [{name: main, image: PRIVATE, args: [PRIVATE], resources: {requests: {cpu: 3}}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: web-a-x, uid: p, ownerReferences: [{kind: ReplicaSet, name: web-a, controller: true}]}
spec: {nodeName: a, containers: [{name: main, image: PRIVATE, resources: {requests: {cpu: 3}}}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec: {template: {spec: {containers: [{name: main, image: PRIVATE, args: [PRIVATE, more], resources: {requests: {cpu: 3}}}]}}}
---
apiVersion: scaleupsim/v1
kind: WorkloadKind
metadata: {name: trainers.example.com}
spec: {group: example.com, kind: Trainer, podSets: [{count: spec.workers, template: spec.template}]}
---
apiVersion: example.com/v1
kind: Trainer
metadata: {name: big}
spec: {workers: 2, token: PRIVATE, template: {spec: {containers: [{name: main, command: [PRIVATE], resources: {requests: {cpu: 3}}}]}}}
---
apiVersion: example.com/v1
kind: Database
metadata: {name: orders}
spec: {password: PRIVATE, resources: {requests: {cpu: 3}}}
