# Every PRIVATE here must stay out of a capture.
{apiVersion: scaleupsim/v1, kind: NodeGroup, metadata: {name: general, annotations: {note: PRIVATE}}, spec: {maxSize: 9, template: {capacity: {cpu: 4, memory: 16Gi}}}}
---
apiVersion: scaleupsim/v1
kind: Autoscaler
metadata: {name: default}
spec:
  args: [--cloud-config=PRIVATE]
  schedulerConfig:
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    clientConnection: {kubeconfig: PRIVATE}
    profiles: [{schedulerName: default-scheduler}]
---
{apiVersion: v1, kind: Secret, metadata: {name: PRIVATE}, stringData: {password: PRIVATE}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: monitor}, data: {status: the autoscaler is PRIVATE}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-autoscaler-priority-expander}, data: {priorities: "1: [.*]", notes: PRIVATE}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, externalName: PRIVATE}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: csi.example.com, parameters: {key: PRIVATE}, mountOptions: [PRIVATE]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: share}
spec: {csi: {driver: csi.example.com, volumeHandle: vol-1, volumeAttributes: {key: PRIVATE}, nodeStageSecretRef: {name: PRIVATE}}, mountOptions: [PRIVATE]}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu}
spec: {config: [{opaque: {driver: gpu.example.com, parameters: {licence: PRIVATE}}}]}
---
apiVersion: v1
kind: List
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    annotations: &annotations {kubectl.kubernetes.io/last-applied-configuration: PRIVATE}
  spec:
    replicas: 3
    template: &template
      metadata: {labels: {app: web}, annotations: *annotations}
      spec: &spec
        serviceAccountName: PRIVATE
        imagePullSecrets: [{name: PRIVATE}]
        initContainers: [{name: first, command: [PRIVATE]}]
        containers:
        - name: main
          image: PRIVATE
          args: [PRIVATE]
          env: [{name: KEY, value: PRIVATE}]
          livenessProbe: {exec: {command: [PRIVATE]}}
          resources: {requests: {cpu: 1}}
        volumes:
        - {name: a, secret: {secretName: PRIVATE}}
        - {name: b, csi: {driver: csi.example.com, volumeAttributes: {key: PRIVATE}}}
        - {name: c, gitRepo: {repository: PRIVATE}}
- {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {template: *template}}
- {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: old}, spec: {template: *template}}
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: logs}, spec: {template: *template}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: *template}}
- {apiVersion: v1, kind: PodTemplate, metadata: {name: shape}, template: *template}
- {apiVersion: v1, kind: Pod, metadata: {name: bare, annotations: *annotations}, spec: *spec, status: {message: PRIVATE}}
- apiVersion: kueue.x-k8s.io/v1beta1
  kind: Workload
  metadata: {name: queued, namespace: default, annotations: *annotations}
  spec: {podSets: [{name: main, count: 1, template: *template}]}
- {apiVersion: kueue.x-k8s.io/v1beta1, kind: MultiKueueCluster, metadata: {name: far}, spec: {kubeConfig: {location: PRIVATE}}}
