# An AKS-shaped dump with the older text status: one node is on its way, and the gpu pool is empty.
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: aks-system-31415926-vmss000000
    uid: uid-aks-system-31415926-vmss000000
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: aks-system-31415926-vmss000000
      agentpool: system
      kubernetes.azure.com/agentpool: system
  spec:
    providerID: azure:///subscriptions/0000/resourceGroups/mc_prod/providers/Microsoft.Compute/virtualMachineScaleSets/aks-system-31415926-vmss/virtualMachines/0
    taints: [{key: CriticalAddonsOnly, value: "true", effect: NoSchedule}]
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3860m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: aks-user-27182818-vmss000000
    uid: uid-aks-user-27182818-vmss000000
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: aks-user-27182818-vmss000000
      agentpool: user
      kubernetes.azure.com/agentpool: user
  spec:
    providerID: azure:///subscriptions/0000/resourceGroups/mc_prod/providers/Microsoft.Compute/virtualMachineScaleSets/aks-user-27182818-vmss/virtualMachines/0
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3860m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Node
  metadata:
    name: akswin000000
    uid: uid-akswin000000
    creationTimestamp: "2026-03-01T08:00:00Z"
    annotations: {node.alpha.kubernetes.io/ttl: "0"}
    labels:
      kubernetes.io/hostname: akswin000000
      agentpool: win
      kubernetes.azure.com/agentpool: win
      kubernetes.io/os: windows
  spec:
    providerID: azure:///subscriptions/0000/resourceGroups/mc_prod/providers/Microsoft.Compute/virtualMachineScaleSets/akswin/virtualMachines/0
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "58"}
    allocatable: {cpu: 3860m, memory: 15Gi, pods: "58"}
    conditions:
    - {type: Ready, status: "True", lastHeartbeatTime: "2026-03-02T09:59:00Z", lastTransitionTime: "2026-03-01T08:01:00Z"}
- apiVersion: v1
  kind: Pod
  metadata:
    name: busy
    namespace: shop
    uid: uid-busy
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeName: aks-user-27182818-vmss000000
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 3}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-0
    namespace: shop
    uid: uid-api-0
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeSelector: {kubernetes.io/os: linux}
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 3}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-1
    namespace: shop
    uid: uid-api-1
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeSelector: {kubernetes.io/os: linux}
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 3}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-2
    namespace: shop
    uid: uid-api-2
    creationTimestamp: "2026-03-02T09:00:00Z"
  spec:
    nodeSelector: {kubernetes.io/os: linux}
    containers: [{name: main, image: example/shop, resources: {requests: {cpu: 3}}}]
  status: {phase: Pending}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: cluster-autoscaler-status, namespace: kube-system, uid: uid-status}
  data:
    status: |
      Cluster-autoscaler status at 2026-03-02 10:00:00.1 +0000 UTC:
      Cluster-wide:
        Health:      Healthy (ready=3 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=3 longUnregistered=0)
                     LastProbeTime:      2026-03-02 10:00:00.1 +0000 UTC m=+6242.5
        ScaleUp:     InProgress (ready=3 registered=3)

      NodeGroups:
        Name:        aks-system-31415926-vmss
        Health:      Healthy (ready=1 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=1 longUnregistered=0 cloudProviderTarget=1 (minSize=1, maxSize=3))
                     LastProbeTime:      0001-01-01 00:00:00 +0000 UTC
        ScaleUp:     NoActivity (ready=1 cloudProviderTarget=1)
        ScaleDown:   NoCandidates (candidates=0)

        Name:        aks-user-27182818-vmss
        Health:      Healthy (ready=1 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=1 longUnregistered=0 cloudProviderTarget=2 (minSize=1, maxSize=8))
                     LastProbeTime:      0001-01-01 00:00:00 +0000 UTC
        ScaleUp:     InProgress (ready=1 cloudProviderTarget=2)
        ScaleDown:   NoCandidates (candidates=0)

        Name:        akswin
        Health:      Healthy (ready=1 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=1 longUnregistered=0 cloudProviderTarget=1 (minSize=0, maxSize=2))
                     LastProbeTime:      0001-01-01 00:00:00 +0000 UTC
        ScaleUp:     Backoff (ready=1 cloudProviderTarget=1)
        ScaleDown:   NoCandidates (candidates=0)

        Name:        aks-gpu-16180339-vmss
        Health:      Healthy (ready=0 unready=0 (resourceUnready=0) notStarted=0 longNotStarted=0 registered=0 longUnregistered=0 cloudProviderTarget=0 (minSize=0, maxSize=4))
                     LastProbeTime:      0001-01-01 00:00:00 +0000 UTC
        ScaleUp:     NoActivity (ready=0 cloudProviderTarget=0)
        ScaleDown:   NoCandidates (candidates=0)
kind: List
metadata: {resourceVersion: ""}
