# A GKE-shaped dump: a regional pool that is empty in one zone, and a pool whose name is cut short in its group's.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: gke-prod-default-pool-3f1a9c2e-x7k2
    uid: uid-gke-prod-default-pool-3f1a9c2e-x7k2
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: gke-prod-default-pool-3f1a9c2e-x7k2
      cloud.google.com/gke-nodepool: default-pool
      topology.kubernetes.io/zone: us-central1-a
      topology.gke.io/zone: us-central1-a
  spec:
    providerID: gce://acme/us-central1-a/gke-prod-default-pool-3f1a9c2e-x7k2
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: gke-prod-default-pool-8b44d0a1-m3pq
    uid: uid-gke-prod-default-pool-8b44d0a1-m3pq
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: gke-prod-default-pool-8b44d0a1-m3pq
      cloud.google.com/gke-nodepool: default-pool
      topology.kubernetes.io/zone: us-central1-b
      topology.gke.io/zone: us-central1-b
  spec:
    providerID: gce://acme/us-central1-b/gke-prod-default-pool-8b44d0a1-m3pq
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: gke-prod-memory-intensive-w-5c0de1f7-9zzt
    uid: uid-gke-prod-memory-intensive-w-5c0de1f7-9zzt
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: gke-prod-memory-intensive-w-5c0de1f7-9zzt
      cloud.google.com/gke-nodepool: memory-intensive-workers
      topology.kubernetes.io/zone: us-central1-a
      topology.gke.io/zone: us-central1-a
  spec:
    providerID: gce://acme/us-central1-a/gke-prod-memory-intensive-w-5c0de1f7-9zzt
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3920m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Pod
  metadata:
    name: kube-proxy-0
    namespace: kube-system
    uid: uid-kube-proxy-0
    creationTimestamp: "2026-03-02T09:00:00Z"
    annotations: {kubernetes.io/config.mirror: 0a1b}
  spec:
    nodeName: gke-prod-default-pool-3f1a9c2e-x7k2
    containers: [{name: main, image: example/kube-system, resources: {requests: {cpu: 100m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: kube-proxy-1
    namespace: kube-system
    uid: uid-kube-proxy-1
    creationTimestamp: "2026-03-02T09:00:00Z"
    annotations: {kubernetes.io/config.mirror: 0a1b}
  spec:
    nodeName: gke-prod-default-pool-8b44d0a1-m3pq
    containers: [{name: main, image: example/kube-system, resources: {requests: {cpu: 100m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: kube-proxy-2
    namespace: kube-system
    uid: uid-kube-proxy-2
    creationTimestamp: "2026-03-02T09:00:00Z"
    annotations: {kubernetes.io/config.mirror: 0a1b}
  spec:
    nodeName: gke-prod-memory-intensive-w-5c0de1f7-9zzt
    containers: [{name: main, image: example/kube-system, resources: {requests: {cpu: 100m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    uid: uid-db-0
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeSelector: {topology.gke.io/zone: us-central1-c}
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1950m}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-1
    namespace: shop
    uid: uid-db-1
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeSelector: {topology.gke.io/zone: us-central1-c}
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 1950m}}}]
  status: {phase: Pending}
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
      - name: https://www.googleapis.com/compute/v1/projects/acme/zones/us-central1-a/instanceGroups/gke-prod-default-pool-3f1a9c2e-grp
        health:
          status: Healthy
          cloudProviderTarget: 1
          minSize: 0
          maxSize: 3
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: NoActivity
      - name: https://www.googleapis.com/compute/v1/projects/acme/zones/us-central1-b/instanceGroups/gke-prod-default-pool-8b44d0a1-grp
        health:
          status: Healthy
          cloudProviderTarget: 1
          minSize: 0
          maxSize: 3
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: NoActivity
      - name: https://www.googleapis.com/compute/v1/projects/acme/zones/us-central1-c/instanceGroups/gke-prod-default-pool-d27e6b90-grp
        health:
          status: Healthy
          cloudProviderTarget: 0
          minSize: 0
          maxSize: 3
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: NoActivity
      - name: https://www.googleapis.com/compute/v1/projects/acme/zones/us-central1-a/instanceGroups/gke-prod-memory-intensive-w-5c0de1f7-grp
        health:
          status: Healthy
          cloudProviderTarget: 1
          minSize: 1
          maxSize: 5
          lastProbeTime: "2026-03-02T10:00:00.123456789Z"
        scaleUp:
          status: NoActivity
kind: List
metadata: {resourceVersion: ""}
