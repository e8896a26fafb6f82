# An object of each kind that is read, in states that make the outputs speak of them. The tests plant a marker in each
# private string. The word "planted" is a marker too, for what no Go type or list of fields describes.
- apiVersion: scaleupsim/v1
  kind: Autoscaler
  metadata: {name: default}
  spec:
    args:
    - --cloud-config=planted
    - --expander=priority,least-waste
    - --enable-provisioning-requests
    - --capacity-buffer-controller-enabled
    - --capacity-buffer-pod-injection-enabled
    - --capacity-quotas-enabled
    schedulerConfig:
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: KubeSchedulerConfiguration
      clientConnection: {kubeconfig: planted}
      profiles: [{schedulerName: default-scheduler}]
- apiVersion: scaleupsim/v1
  kind: NodeGroup
  metadata: {name: general}
  spec: {maxSize: 40, pricePerHour: 1, nodeSelector: {pool: general}, template: {labels: {pool: general}, capacity: {cpu: 8, memory: 32Gi}}}
- {apiVersion: scaleupsim/v1, kind: PriceList, metadata: {name: ours}, spec: {onDemand: {m6i.large: 0.1}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: default}}
- apiVersion: v1
  kind: Node
  metadata: {name: one, uid: one, labels: {pool: general}}
  status: {capacity: {cpu: 8, memory: 32Gi}, conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Node
  metadata: {name: two, uid: two, labels: {pool: general}}
  status: {capacity: {cpu: 8, memory: 32Gi}, conditions: [{type: Ready, status: "False"}]}
- {apiVersion: v1, kind: Secret, metadata: {name: planted}, stringData: {password: planted}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {status: planted}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
  data: {priorities: "1: [.*]", status: planted}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: cluster-autoscaler-status, namespace: kube-system}
  data:
    priorities: planted
    status: |
      autoscalerStatus: Running
      message: planted
      nodeGroups:
      - name: general
        health: {status: Healthy, cloudProviderTarget: 2, maxSize: 40}
        scaleUp: {status: NoActivity, backoffInfo: {errorMessage: planted}}

# Workloads.
- apiVersion: v1
  kind: PodTemplate
  metadata: {name: small}
  template: &template
    metadata: {labels: {app: web}}
    spec: &spec
      containers: [{name: main, resources: {requests: {cpu: 100m}}}]
      initContainers: [{name: first}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, uid: web}
  spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: *template}
  status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web-a, uid: web-a, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]}
  spec: {replicas: 1, template: *template}
- apiVersion: v1
  kind: Pod
  metadata: {name: web-a-x, uid: web-a-x, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-a, uid: web-a, controller: true}]}
  spec: {<<: *spec, nodeName: one}
  status:
    phase: Running
    conditions: [{type: Ready, status: "False"}, {type: PodResizePending, status: "True", reason: Deferred}]
    containerStatuses: [{name: main, allocatedResources: {cpu: 2}, resources: {requests: {cpu: 2}}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: refused, uid: refused}
  spec: {<<: *spec, nodeSelector: {kubernetes.io/hostname: one}}
  status:
    phase: Pending
    conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/2 nodes are available: 1 Insufficient cpu, 1 extender"}]
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: wide}, spec: {replicas: 5, template: {spec: {containers: [{name: main, resources: {requests: {cpu: 6}}}]}}}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: huge}, spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 900}}}]}}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: failing, uid: failing}
  spec: {template: *template}
  status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cluster-autoscaler, namespace: kube-system}
  spec: {template: {spec: {containers: [{name: main, command: [./cluster-autoscaler], args: [--cloud-config=planted, --unknown=planted]}]}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    template: *template
    volumeClaimTemplates: [{metadata: {name: disk}, spec: &claim {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
- {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: logs}, spec: {template: {spec: {containers: [{name: main}]}}}}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: done, uid: done}
  spec: {template: *template}
  status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}
- {apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "0 0 * * *", jobTemplate: {spec: {template: *template}}}}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 3}}
- apiVersion: keda.sh/v1alpha1
  kind: ScaledObject
  metadata: {name: db}
  spec: {scaleTargetRef: {kind: StatefulSet, name: db}, triggers: [{type: rabbitmq, metadata: {host: planted}}]}
- {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
- {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
- {apiVersion: v1, kind: ReplicationController, metadata: {name: legacy, uid: legacy}, spec: {replicas: 2}}
- {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 100}}}
- {apiVersion: v1, kind: LimitRange, metadata: {name: team}, spec: {limits: [{type: Container, defaultRequest: {cpu: 10m}}]}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: runsc}

# Volumes and devices.
- {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
- {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: *claim}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: share}, spec: {csi: {driver: disk.example.com, volumeHandle: vol-1}}}
- {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}}
- {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: one}, spec: {drivers: [{name: disk.example.com, nodeID: one}]}}
- {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: room}, storageClassName: fast, capacity: 1Ti}
- {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: share}, spec: {attacher: disk.example.com, nodeName: one}}
- {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: gpus}, spec: {driver: gpu.example.com, nodeName: one, pool: {name: one, resourceSliceCount: 1}, devices: [{name: a}]}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu}, spec: &devices {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
- {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: *devices}}

# The autoscaler's kinds.
- {apiVersion: autoscaling.x-k8s.io/v1beta1, kind: CapacityQuota, metadata: {name: all}, spec: {limits: {resources: {nodes: 50}}}}
- apiVersion: autoscaling.x-k8s.io/v1beta1
  kind: CapacityBuffer
  metadata: {name: spare}
  spec: {podTemplateRef: {name: small}, replicas: 1}
  status: {conditions: [{type: ReadyForProvisioning, status: "False"}]}
- apiVersion: autoscaling.x-k8s.io/v1
  kind: ProvisioningRequest
  metadata: {name: room}
  spec: {provisioningClassName: check-capacity.autoscaling.x-k8s.io, parameters: {token: a}, podSets: [{count: 1, podTemplateRef: {name: small}}]}
  status: {conditions: [{type: Accepted, status: "True", message: a}], provisioningClassDetails: {account: a}}
- TemplateNodes:
    general:
      Node: {metadata: {name: template, labels: {pool: general}}, status: {capacity: {cpu: 8, memory: 32Gi}}}
      Pods: [{metadata: {name: proxy}, spec: *spec}]

# Queues.
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: plain}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: racks}, spec: {levels: [{nodeLabel: rack}]}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: all}}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: high}, value: 10}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: far}, spec: {kubeConfig: {location: a}}}
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata: {name: research}
  spec:
    namespaceSelector: {}
    admissionChecksStrategy: {admissionChecks: [{name: room}]}
    resourceGroups: [{coveredResources: [cpu], flavors: [{name: plain, resources: [{name: cpu, nominalQuota: 16}]}]}]
  status: &active {conditions: [{type: Active, status: "True", message: a}]}
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch}, spec: {clusterQueue: research}, status: *active}
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: AdmissionCheck
  metadata: {name: room}
  spec: {controllerName: kueue.x-k8s.io/provisioning-request, parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: room}}
  status: *active
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: ProvisioningRequestConfig
  metadata: {name: room}
  spec: {provisioningClassName: check-capacity.autoscaling.x-k8s.io}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: queued, labels: {kueue.x-k8s.io/queue-name: batch}}
  spec:
    suspend: true
    template:
      spec:
        <<: *spec
        volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: scratch, ephemeral: {volumeClaimTemplate: {spec: *claim}}}
        - {name: bucket, csi: {driver: bucket.example.com}}
- {apiVersion: batch/v1, kind: Job, metadata: {name: checked, labels: {kueue.x-k8s.io/queue-name: batch}}, spec: {suspend: true, template: *template}}
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata: {name: checked, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: checked}]}
  spec: {queueName: batch, podSets: [{name: main, count: 1, template: *template}]}
  status:
    admission: {clusterQueue: research, podSetAssignments: [{name: main, flavors: {cpu: plain}, resourceUsage: {cpu: 1}}]}
    admissionChecks: [{name: room, state: Ready, podSetUpdates: [{name: main}]}]
    conditions: [{type: QuotaReserved, status: "True"}]

# Cluster API.
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: MachineDeployment
  metadata:
    name: workers
    annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0", cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"}
  spec: &machines
    clusterName: prod
    replicas: 0
    selector: {matchLabels: {a: a}}
    template:
      metadata: {annotations: {a: a}}
      spec:
        bootstrap: {dataSecretName: a, configRef: {name: a}}
        infrastructureRef: {apiVersion: a, kind: AWSMachineTemplate, name: workers}
        providerSpec: {value: {userData: a}}
        version: a
  status: *active
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineSet, metadata: {name: set}, spec: *machines, status: *active}
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: MachinePool, metadata: {name: pool}, spec: *machines, status: *active}
- {apiVersion: machine.openshift.io/v1beta1, kind: MachineSet, metadata: {name: set}, spec: *machines, status: {errorMessage: a}}
- {apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: prod}, spec: {topology: {variables: [{name: password, value: a}]}}}
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
  kind: AWSMachineTemplate
  metadata: {name: workers}
  spec: {template: {spec: {sshKeyName: a, cloudInit: {secretPrefix: a}}}}
  status: {<<: *active, capacity: {cpu: "4", memory: 16Gi}, nodeInfo: {architecture: amd64}}

# Other kinds that make pods, and one that nothing describes.
- apiVersion: scaleupsim/v1
  kind: WorkloadKind
  metadata: {name: trainers.example.com}
  spec: {group: example.com, kind: Trainer, podSets: [{count: spec.workers, template: spec.template}]}
- {apiVersion: example.com/v1, kind: Trainer, metadata: {name: big}, spec: {workers: 1, token: planted, template: *template}}
- {apiVersion: example.com/v1, kind: Database, metadata: {name: orders}, spec: {password: planted, template: *template}, status: {message: planted}}
- apiVersion: argoproj.io/v1alpha1
  kind: Rollout
  metadata: {name: canary}
  spec: {template: *template, strategy: {canary: {analysis: {args: [{name: token, value: planted}]}}}}
  status: {message: planted}
- apiVersion: ray.io/v1
  kind: RayCluster
  metadata: {name: ray}
  spec: &ray
    headGroupSpec: {rayStartParams: {redis-password: planted}, template: *template}
    workerGroupSpecs: [{groupName: workers, replicas: 1, rayStartParams: {redis-password: planted}, template: *template}]
- {apiVersion: ray.io/v1, kind: RayJob, metadata: {name: tune}, spec: {entrypoint: planted, runtimeEnvYAML: planted, rayClusterSpec: *ray}, status: {message: planted}}
- apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: steps}
  spec: {network: {subdomain: planted}, replicatedJobs: [{name: first, template: {metadata: {annotations: {a: planted}}, spec: {template: *template}}}]}
- {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, metadata: {name: serve}, spec: {leaderWorkerTemplate: {size: 2, leaderTemplate: *template, workerTemplate: *template}}}
- {apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: torch}, spec: {elasticPolicy: {rdzvHost: planted}, pytorchReplicaSpecs: {Master: {template: *template}}}}
- apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {name: main}
  spec: &monitor
    externalUrl: planted
    image: planted
    podMetadata: {annotations: {a: planted}}
    containers: [{name: proxy, args: [planted], env: [{name: KEY, value: planted}]}]
    volumes: [{name: bucket, csi: {driver: bucket.example.com, volumeAttributes: {key: planted}}}]
    storage: {volumeClaimTemplate: {metadata: {annotations: {a: planted}}, spec: *claim}}
- {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, metadata: {name: main}, spec: *monitor}
