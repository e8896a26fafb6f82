# A capture. Replay it with: simulate -f FILE
apiVersion: v1
items:
- apiVersion: scaleupsim/v1
  kind: Autoscaler
  metadata:
    name: default
  spec:
    args:
    - --now=2026-03-02T10:00:00Z
- apiVersion: scaleupsim/v1
  kind: NodeGroup
  metadata:
    name: general
  spec:
    maxSize: 5
    nodeSelector:
      pool: general
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/scale-down-disabled: "true"
    creationTimestamp: "2026-03-01T08:00:00Z"
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: a
      kubernetes.io/os: linux
      pool: general
    name: a
    uid: a
  spec: {}
  status:
    allocatable:
      cpu: "8"
      memory: 16Gi
      pods: "110"
    capacity:
      cpu: "8"
      memory: 16Gi
      pods: "110"
    conditions:
    - lastTransitionTime: "2026-03-01T08:01:00Z"
      status: "True"
      type: Ready
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2026-03-01T08:30:00Z"
    labels:
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: b
      kubernetes.io/os: linux
      pool: general
    name: b
    uid: b
  spec:
    taints:
    - effect: NoSchedule
      key: ToBeDeletedByClusterAutoscaler
      value: "1772445540"
  status:
    allocatable:
      cpu: "8"
      memory: 16Gi
      pods: "110"
    capacity:
      cpu: "8"
      memory: 16Gi
      pods: "110"
    conditions:
    - lastTransitionTime: "2026-03-02T10:00:00Z"
      status: "False"
      type: Ready
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: default
    uid: web
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/daemonset-pod: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache
          scaleupsim/pod-security: '{"allowPrivilegeEscalation@v1.25":"allowPrivilegeEscalation
            != false","allowPrivilegeEscalation@v1.8":"allowPrivilegeEscalation !=
            false","capabilities_restricted@v1.22":"unrestricted capabilities","capabilities_restricted@v1.25":"unrestricted
            capabilities","hostPathVolumes@v1.0":"hostPath volumes","restrictedVolumes@v1.0":"restricted
            volume types","runAsNonRoot@v1.0":"runAsNonRoot != true","runAsNonRoot@v1.35":"runAsNonRoot
            != true","seccompProfile_restricted@v1.19":"seccompProfile","seccompProfile_restricted@v1.25":"seccompProfile"}'
          scaleupsim/template-digest: 2c13a5528e
        labels:
          app: web
      spec:
        containers:
        - image: digest-1da3f6b315
          name: main
          resources:
            requests:
              cpu: "1"
        restartPolicy: Always
        schedulerName: default-scheduler
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-new
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: Deployment
      name: web
      uid: web
    uid: web-new
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: new
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/daemonset-pod: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
          cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache
          scaleupsim/pod-security: '{"allowPrivilegeEscalation@v1.25":"allowPrivilegeEscalation
            != false","allowPrivilegeEscalation@v1.8":"allowPrivilegeEscalation !=
            false","capabilities_restricted@v1.22":"unrestricted capabilities","capabilities_restricted@v1.25":"unrestricted
            capabilities","hostPathVolumes@v1.0":"hostPath volumes","restrictedVolumes@v1.0":"restricted
            volume types","runAsNonRoot@v1.0":"runAsNonRoot != true","runAsNonRoot@v1.35":"runAsNonRoot
            != true","seccompProfile_restricted@v1.19":"seccompProfile","seccompProfile_restricted@v1.25":"seccompProfile"}'
          scaleupsim/template-digest: 2c13a5528e
        labels:
          app: web
          pod-template-hash: new
      spec:
        containers:
        - image: digest-1da3f6b315
          name: main
          resources:
            requests:
              cpu: "1"
        restartPolicy: Always
        schedulerName: default-scheduler
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cluster-autoscaler.kubernetes.io/daemonset-pod: "false"
      cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
      cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache
    labels:
      app: web
      pod-template-hash: new
    name: web-new-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-new
      uid: web-new
    uid: web-new-1
  spec:
    containers:
    - image: digest-1da3f6b315
      name: main
      resources:
        requests:
          cpu: "1"
    nodeName: a
    restartPolicy: Always
    schedulerName: default-scheduler
  status:
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    deletionTimestamp: "2026-03-02T09:59:00Z"
    labels:
      app: web
      pod-template-hash: old
    name: web-old-1
    namespace: default
    ownerReferences:
    - apiVersion: apps/v1
      controller: true
      kind: ReplicaSet
      name: web-old
      uid: web-old
    uid: web-old-1
  spec:
    containers:
    - image: digest-98182f12c3
      name: main
    nodeName: b
    restartPolicy: Always
    schedulerName: default-scheduler
  status:
    phase: Running
- apiVersion: v1
  kind: ReplicationController
  metadata:
    annotations:
      scaleupsim/body-digest: f0de7a5643
    name: dns
    namespace: kube-system
    uid: dns
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-03-02T09:30:00Z"
    name: dns-1
    namespace: kube-system
    ownerReferences:
    - apiVersion: v1
      controller: true
      kind: ReplicationController
      name: dns
      uid: dns
    uid: dns-1
  spec:
    containers:
    - image: digest-7109ec0807
      name: main
    nodeName: a
    restartPolicy: Always
    schedulerName: default-scheduler
  status:
    phase: Running
- apiVersion: batch/v1
  kind: Job
  metadata:
    name: report
    namespace: default
    uid: report
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    suspend: true
    template:
      metadata:
        annotations:
          scaleupsim/failure-policy: none
          scaleupsim/pod-security: '{"allowPrivilegeEscalation@v1.25":"allowPrivilegeEscalation
            != false","allowPrivilegeEscalation@v1.8":"allowPrivilegeEscalation !=
            false","capabilities_restricted@v1.22":"unrestricted capabilities","capabilities_restricted@v1.25":"unrestricted
            capabilities","hostPathVolumes@v1.0":"hostPath volumes","restrictedVolumes@v1.0":"restricted
            volume types","runAsNonRoot@v1.0":"runAsNonRoot != true","runAsNonRoot@v1.35":"runAsNonRoot
            != true","seccompProfile_restricted@v1.19":"seccompProfile","seccompProfile_restricted@v1.25":"seccompProfile"}'
          scaleupsim/template-digest: d94801faa5
      spec:
        containers:
        - image: digest-1da3f6b315
          name: main
          resources:
            requests:
              cpu: "1"
        restartPolicy: Never
        schedulerName: default-scheduler
- apiVersion: v1
  kind: Pod
  metadata:
    name: bare
    namespace: default
    uid: bare
  spec:
    containers:
    - image: digest-1da3f6b315
      name: main
      resources:
        requests:
          cpu: "1"
    nodeName: a
    restartPolicy: Always
    schedulerName: default-scheduler
  status:
    phase: Running
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: web
    namespace: default
    uid: budget
  spec:
    minAvailable: 2
    selector:
      matchLabels:
        app: web
  status:
    expectedPods: 4
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata:
    name: counters
    uid: counters
  spec:
    driver: gpu.example.com
    nodeName: a
    pool:
      generation: 1
      name: a
      resourceSliceCount: 2
    sharedCounters:
    - counters:
        memory:
          value: 40Gi
      name: gpu-0
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata:
    name: devices
    uid: devices
  spec:
    devices:
    - consumesCounters:
      - counterSet: gpu-0
        counters:
          memory:
            value: 20Gi
      name: half
    driver: gpu.example.com
    nodeName: a
    pool:
      generation: 1
      name: a
      resourceSliceCount: 2
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata:
    name: half
    namespace: default
    uid: half
  spec:
    devices:
      requests:
      - exactly:
          allocationMode: ExactCount
          count: 1
          deviceClassName: gpu
        name: gpu
  status:
    allocation:
      devices:
        results:
        - device: half
          driver: gpu.example.com
          pool: a
          request: gpu
    reservedFor:
    - name: bare
      resource: pods
      uid: bare
kind: List
