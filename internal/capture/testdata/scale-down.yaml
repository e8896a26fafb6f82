# A dump with each fact that only scale-down reads.
apiVersion: v1
kind: List
items:
- apiVersion: scaleupsim/v1
  kind: NodeGroup
  metadata: {name: general}
  spec: {maxSize: 5, nodeSelector: {pool: general}}
- apiVersion: v1
  kind: Node
  metadata:
    name: a
    uid: a
    creationTimestamp: "2026-03-01T08:00:00Z"
    labels: {pool: general}
    annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"}
  status:
    capacity: {cpu: 8, memory: 16Gi}
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T08:01:00Z"}]
- apiVersion: v1
  kind: Node
  metadata: {name: b, uid: b, creationTimestamp: "2026-03-01T08:30:00Z", labels: {pool: general}}
  spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, value: "1772445540", effect: NoSchedule}]}
  status:
    capacity: {cpu: 8, memory: 16Gi}
    conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-03-02T10:00:00Z"}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, uid: web}
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata:
        labels: {app: web}
        annotations: &annotations
          cluster-autoscaler.kubernetes.io/daemonset-pod: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache
      spec:
        containers: &containers [{name: main, image: "PRIVATE:2", resources: {requests: {cpu: 1}}, volumeMounts: [{name: cache, mountPath: /PRIVATE}]}]
        volumes: &volumes
        - {name: cache, emptyDir: {sizeLimit: 1Gi}}
        - {name: shared, emptyDir: {medium: Memory}}
        - {name: logs, hostPath: {path: /PRIVATE}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web-old, uid: web-old, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]}
  spec:
    replicas: 0
    selector: {matchLabels: {app: web, pod-template-hash: old}}
    template: {metadata: {labels: {app: web, pod-template-hash: old}}, spec: {containers: [{name: main, image: "PRIVATE:1"}]}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web-new, uid: web-new, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]}
  spec:
    selector: {matchLabels: {app: web, pod-template-hash: new}}
    template:
      metadata: {labels: {app: web, pod-template-hash: new}, annotations: *annotations}
      spec: {containers: *containers, volumes: *volumes}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-new-1
    uid: web-new-1
    labels: {app: web, pod-template-hash: new}
    annotations: *annotations
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-new, uid: web-new, controller: true}]
  spec: {nodeName: a, containers: *containers, volumes: *volumes}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-old-1
    uid: web-old-1
    deletionTimestamp: "2026-03-02T09:59:00Z"
    labels: {app: web, pod-template-hash: old}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-old, uid: web-old, controller: true}]
  spec: {nodeName: b, terminationGracePeriodSeconds: 600, containers: [{name: main, image: "PRIVATE:1"}]}
  status: {phase: Running}
- apiVersion: v1
  kind: ReplicationController
  metadata: {name: dns, namespace: kube-system, uid: dns}
  spec:
    replicas: 3
    template: {metadata: {labels: {app: dns}}, spec: {containers: [{name: main, image: PRIVATE}]}}
- apiVersion: v1
  kind: Pod
  metadata:
    name: dns-1
    namespace: kube-system
    uid: dns-1
    creationTimestamp: "2026-03-02T09:30:00Z"
    ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: dns, uid: dns, controller: true}]
  spec: {nodeName: a, containers: [{name: main, image: PRIVATE}]}
  status: {phase: Running}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: report, uid: report}
  spec:
    suspend: true
    template: {spec: {restartPolicy: Never, containers: *containers, volumes: *volumes}}
- apiVersion: v1
  kind: Pod
  metadata: {name: bare, uid: bare}
  spec: {nodeName: a, containers: *containers, volumes: *volumes}
  status: {phase: Running}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web, uid: budget}
  spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
  status: {disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 4}
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: counters, uid: counters}
  spec:
    driver: gpu.example.com
    nodeName: a
    pool: {name: a, generation: 1, resourceSliceCount: 2}
    sharedCounters: [{name: gpu-0, counters: {memory: {value: 40Gi}}}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: devices, uid: devices}
  spec:
    driver: gpu.example.com
    nodeName: a
    pool: {name: a, generation: 1, resourceSliceCount: 2}
    devices: [{name: half, consumesCounters: [{counterSet: gpu-0, counters: {memory: {value: 20Gi}}}]}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: half, uid: half}
  spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
  status:
    allocation: {devices: {results: [{request: gpu, driver: gpu.example.com, pool: a, device: half}]}}
    reservedFor: [{resource: pods, name: bare, uid: bare}]
