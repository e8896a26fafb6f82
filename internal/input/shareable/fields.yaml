# The fields that may leave in a capture or a result. All others are private.
#
# A name by itself keeps a value or a list of values, and never a map. A name with fields of its own keeps those, of a
# map or of each item of a list. "*" stands for any key. List no field that holds free text, options or credentials.

parts:
  - &map {"*"}
  - &requirement {key, operator, values}
  - &selector {matchLabels: *map, matchExpressions: *requirement}
  - &nodeTerm {matchExpressions: *requirement, matchFields: *requirement}
  - &nodeSelector {nodeSelectorTerms: *nodeTerm}
  - &podTerm {labelSelector: *selector, namespaceSelector: *selector, namespaces, topologyKey, matchLabelKeys, mismatchLabelKeys}
  - &podAffinity
    requiredDuringSchedulingIgnoredDuringExecution: *podTerm
    preferredDuringSchedulingIgnoredDuringExecution: {weight, podAffinityTerm: *podTerm}
  - &taint {key, value, effect, timeAdded}
  - &toleration {key, operator, value, effect, tolerationSeconds}
  - &resources {requests: *map, limits: *map, claims: {name, request}}
  - &condition {type, status, reason, lastTransitionTime}
  - &reference {apiVersion, kind, name}
  - &rollingUpdate {maxSurge, maxUnavailable}
  - &podClaim {name, resourceClaimName, resourceClaimTemplateName}

  # A capture adds scaleupsim/applied-fields, which it makes from the fields that it has kept.
  - &annotations
    scaleupsim/annotation-digests:
    scaleupsim/applied-digest:
    scaleupsim/body-digest:
    scaleupsim/failure-policy:
    scaleupsim/live-edits:
    scaleupsim/merged:
    scaleupsim/new:
    scaleupsim/pod-security:
    scaleupsim/start-seconds:
    scaleupsim/template-digest:

    argocd.argoproj.io/hook:
    argocd.argoproj.io/sync-options:
    autoscaling.keda.sh/force-activation:
    autoscaling.keda.sh/paused:
    autoscaling.keda.sh/paused-replicas:
    batch.kubernetes.io/job-index-failure-count:
    controller.kubernetes.io/pod-deletion-cost:
    deployment.kubernetes.io/desired-replicas:
    helm.sh/hook:
    kubectl.kubernetes.io/restartedAt:
    kubernetes.io/config.mirror:
    kustomize.toolkit.fluxcd.io/force:
    linkerd.io/inject:
    scheduler.alpha.kubernetes.io/defaultTolerations:
    scheduler.alpha.kubernetes.io/node-selector:
    scheduler.alpha.kubernetes.io/tolerationsWhitelist:

    autoscaling.x-k8s.io/consume-provisioning-request:
    autoscaling.x-k8s.io/provisioning-class-name:
    cluster-autoscaler.k8s.io/upcoming-node:
    cluster-autoscaler.kubernetes.io/consume-provisioning-request:
    cluster-autoscaler.kubernetes.io/daemonset-pod:
    cluster-autoscaler.kubernetes.io/pod-scale-up-delay:
    cluster-autoscaler.kubernetes.io/safe-to-evict:
    cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes:
    cluster-autoscaler.kubernetes.io/scale-down-disabled:

    capacity.cluster-autoscaler.kubernetes.io/cpu:
    capacity.cluster-autoscaler.kubernetes.io/csi-driver:
    capacity.cluster-autoscaler.kubernetes.io/dra-driver:
    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk:
    capacity.cluster-autoscaler.kubernetes.io/gpu-count:
    capacity.cluster-autoscaler.kubernetes.io/gpu-type:
    capacity.cluster-autoscaler.kubernetes.io/labels:
    capacity.cluster-autoscaler.kubernetes.io/maxPods:
    capacity.cluster-autoscaler.kubernetes.io/memory:
    capacity.cluster-autoscaler.kubernetes.io/taints:
    cluster.x-k8s.io/autoscaling-options-scaledowngpuutilizationthreshold:
    cluster.x-k8s.io/autoscaling-options-scaledownunneededtime:
    cluster.x-k8s.io/autoscaling-options-scaledownunreadytime:
    cluster.x-k8s.io/autoscaling-options-scaledownutilizationthreshold:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size:
    cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size:
    cluster.x-k8s.io/cluster-namespace:
    cluster.x-k8s.io/owner-kind:
    cluster.x-k8s.io/owner-name:
    cluster.x-k8s.io/paused:
    machine.openshift.io/GPU:
    machine.openshift.io/autoscaling-options-scaledowngpuutilizationthreshold:
    machine.openshift.io/autoscaling-options-scaledownunneededtime:
    machine.openshift.io/autoscaling-options-scaledownunreadytime:
    machine.openshift.io/autoscaling-options-scaledownutilizationthreshold:
    machine.openshift.io/cluster-api-autoscaler-node-group-max-size:
    machine.openshift.io/cluster-api-autoscaler-node-group-min-size:
    machine.openshift.io/machine:
    machine.openshift.io/memoryMb:
    machine.openshift.io/vCPU:

    kueue.x-k8s.io/elastic-job:
    kueue.x-k8s.io/job-completions-equal-parallelism:
    kueue.x-k8s.io/job-min-parallelism:
    kueue.x-k8s.io/podset-preferred-topology:
    kueue.x-k8s.io/podset-required-topology:
    kueue.x-k8s.io/podset-slice-required-topology:
    kueue.x-k8s.io/podset-unconstrained-topology:
    kueue.x-k8s.io/queue-name:
    kueue.x-k8s.io/workload:
    provreq.kueue.x-k8s.io/noRetry:

    pv.kubernetes.io/bind-completed:
    pv.kubernetes.io/bound-by-controller:
    resource.kubernetes.io/extended-resource-claim:
    resource.kubernetes.io/pod-claim-name:
    storage.alpha.kubernetes.io/migrated-plugins:
    storageclass.beta.kubernetes.io/is-default-class:
    storageclass.kubernetes.io/is-default-class:
    volume.beta.kubernetes.io/storage-class:
    volume.kubernetes.io/selected-node:

  - &object
    apiVersion:
    kind:
    metadata:
      name:
      namespace:
      uid:
      labels: *map
      annotations: *annotations
      ownerReferences: {apiVersion, kind, name, uid, controller, blockOwnerDeletion}
      creationTimestamp:
      deletionTimestamp:

  # Of a disk, only what tells which driver attaches it, and whether two pods may share it.
  - &disks
    awsElasticBlockStore: {volumeID, partition, readOnly}
    azureDisk: {diskName, diskURI, kind, readOnly}
    cinder: {volumeID}
    gcePersistentDisk: {pdName, partition, readOnly}
    portworxVolume: {volumeID, readOnly}
    vsphereVolume: {volumePath}
  - &volumeClaimSpec
    accessModes:
    dataSource: {apiGroup, kind, name}
    dataSourceRef: {apiGroup, kind, name, namespace}
    resources: {requests: *map, limits: *map}
    selector: *selector
    storageClassName:
    volumeAttributesClassName:
    volumeMode:
    volumeName:
  - &volumeClaim {<<: *object, spec: *volumeClaimSpec, status: {phase}}

  # All that objects.TemplateHash reads must be here, or a captured template would differ from its source.
  - &container
    name:
    image: # Only ever a digest.
    resources: *resources
    ports: {name, containerPort, hostPort, hostIP, protocol}
    restartPolicy:
    restartPolicyRules: {action, exitCodes: {operator, values}}
    # Only the mounts with bind options, which need a feature of the node.
    volumeMounts: {name, bindMountOptions, mountPath, mountPropagation, readOnly, recursiveReadOnly, subPath, subPathExpr}
  - &podSpec
    activeDeadlineSeconds:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: *nodeSelector
        preferredDuringSchedulingIgnoredDuringExecution: {weight, preference: *nodeTerm}
      podAffinity: *podAffinity
      podAntiAffinity: *podAffinity
    containers: *container
    hostNetwork:
    hostUsers:
    initContainers: *container
    nodeName:
    nodeSelector: *map
    overhead: *map
    preemptionPolicy:
    priority:
    priorityClassName:
    resourceClaims: *podClaim
    resources: *resources
    restartPolicy:
    runtimeClassName:
    schedulerName:
    schedulingGates: {name}
    schedulingGroup: {podGroupName}
    serviceAccountName: # Only ever a digest.
    tolerations: *toleration
    topologySpreadConstraints: {labelSelector: *selector, matchLabelKeys, maxSkew, minDomains, nodeAffinityPolicy, nodeTaintsPolicy, topologyKey, whenUnsatisfiable}
    volumes:
      <<: *disks
      name:
      csi: {driver}
      emptyDir: {medium}
      ephemeral: {volumeClaimTemplate: {spec: *volumeClaimSpec}}
      hostPath: {path} # Only ever a placeholder: see objects.SlimVolumes.
      iscsi: {iqn, readOnly}
      persistentVolumeClaim: {claimName, readOnly}
      rbd: {monitors, pool, image, readOnly}
  - &template {metadata: {labels: *map, annotations: *annotations}, spec: *podSpec}
  - &containerStatus {name, allocatedResources: *map, resources: *resources}
  - &pod
    <<: *object
    spec: {<<: *podSpec, terminationGracePeriodSeconds}
    status:
      phase:
      nominatedNodeName:
      conditions: {<<: *condition, message} # Only ever the scheduler's own words: see objects.SlimPod.
      resourceClaimStatuses: {name, resourceClaimName}
      allocatedResources: *map
      resources: *resources
      containerStatuses: *containerStatus
      initContainerStatuses: *containerStatus
  - &node
    <<: *object
    spec: {providerID, taints: *taint, unschedulable}
    status: {allocatable: *map, capacity: *map, conditions: {type, status, lastTransitionTime}, declaredFeatures}
  - &jobSpec
    activeDeadlineSeconds:
    backoffLimit:
    backoffLimitPerIndex:
    completionMode:
    completions:
    managedBy:
    manualSelector:
    maxFailedIndexes:
    parallelism:
    podFailurePolicy: {rules: {action, onExitCodes: {containerName, operator, values}, onPodConditions: {type, status}}}
    podReplacementPolicy:
    scheduling:
      disruptionMode: {single: {}, all: {}}
      resourceClaims: *podClaim
      schedulingConstraints: {topology: {key}}
      schedulingPolicy: {basic: {}, gang: {minCount}}
    selector: *selector
    successPolicy: {rules: {succeededCount, succeededIndexes}}
    suspend:
    template: *template
    ttlSecondsAfterFinished:

  - &deviceSelector {cel: {expression}}
  - &deviceRequest
    allocationMode:
    capacity: {requests: *map}
    count:
    derivedAttributes: {name, expression}
    deviceClassName:
    selectors: *deviceSelector
    tolerations: *toleration
  - &deviceClaimSpec
    devices:
      constraints: {requests, matchAttribute, distinctAttribute}
      requests: {name, exactly: {<<: *deviceRequest, adminAccess}, firstAvailable: {<<: *deviceRequest, name}}
  - &counters {"*": {value}}
  - &sliceSpec
    allNodes:
    devices:
      name:
      allNodes:
      allowMultipleAllocations:
      attributes: {"*": {bool, bools, int, ints, string, strings, version, versions}}
      bindingConditions:
      bindingFailureConditions:
      bindsToNode:
      capacity: {"*": {value, requestPolicy: {default, validValues, validRange: {min, max, step}}}}
      consumesCounters: {compatibilityGroups, counterSet, counters: *counters}
      nodeAllocatableResources: {"*": {mapping: {capacityKey, capacityMultiplier, deviceMultiplier}, overhead: {perContainer, perPod}}}
      nodeName:
      nodeSelector: *nodeSelector
      taints: *taint
    driver:
    nodeName:
    nodeSelector: *nodeSelector
    partitionTypeAttribute:
    perDeviceNodeSelection:
    pool: {name, generation, resourceSliceCount}
    sharedCounters: {name, counters: *counters}
    skipNodeOperations:

  - &fairSharing {weight}
  - &resourceGroups {coveredResources, flavors: {name, resources: {name, nominalQuota, borrowingLimit, lendingLimit}}}
  - &machines
    <<: *object
    spec: {clusterName, replicas, template: {spec: {infrastructureRef: {kind, name}, metadata: {labels: *map}, taints: *taint}}}

# Keyed by KIND.GROUP. An object of any other kind is left out whole.
kinds:
  Pod: *pod
  Node: *node
  Namespace: *object
  ConfigMap: {<<: *object, data: *map} # Only the autoscaler's two, which a capture writes anew.
  LimitRange: {<<: *object, spec: {limits: {type, default: *map, defaultRequest: *map, max: *map, maxLimitRequestRatio: *map, min: *map}}}
  PodTemplate: {<<: *object, template: *template}
  ReplicationController: {<<: *object, spec: {replicas}}
  ResourceQuota:
    <<: *object
    spec: {hard: *map, scopes, scopeSelector: {matchExpressions: {scopeName, operator, values}}}
    status: {hard: *map, used: *map}
  ServiceAccount: *object
  Service: {<<: *object, spec: {selector: *map}}
  PodDisruptionBudget.policy:
    <<: *object
    spec: {maxUnavailable, minAvailable, selector: *selector, unhealthyPodEvictionPolicy}
    status: {conditions: {type, status, reason}, currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods}
  PriorityClass.scheduling.k8s.io: {<<: *object, globalDefault, preemptionPolicy, value}
  RuntimeClass.node.k8s.io: {<<: *object, handler, overhead: {podFixed: *map}, scheduling: {nodeSelector: *map, tolerations: *toleration}}

  Deployment.apps:
    <<: *object
    spec: {minReadySeconds, paused, replicas, selector: *selector, strategy: {type, rollingUpdate: *rollingUpdate}, template: *template}
    status: {conditions: {type, status, reason}}
  ReplicaSet.apps:
    <<: *object
    spec: {minReadySeconds, replicas, selector: *selector, template: *template}
    status: {conditions: {type, status, reason}}
  StatefulSet.apps:
    <<: *object
    spec:
      minReadySeconds:
      ordinals: {start}
      persistentVolumeClaimRetentionPolicy: {whenDeleted, whenScaled}
      podManagementPolicy:
      replicas:
      selector: *selector
      serviceName:
      template: *template
      updateStrategy: {type, rollingUpdate: {partition, maxUnavailable}}
      volumeClaimTemplates: *volumeClaim
    status: {updateRevision}
  DaemonSet.apps: {<<: *object, spec: {minReadySeconds, selector: *selector, template: *template, updateStrategy: {type, rollingUpdate: *rollingUpdate}}}
  Job.batch:
    <<: *object
    spec: *jobSpec
    status: {active, completedIndexes, completionTime, conditions: *condition, failed, failedIndexes, startTime, succeeded}
  CronJob.batch: {<<: *object, spec: {concurrencyPolicy, jobTemplate: {spec: *jobSpec}, schedule, suspend}}
  HorizontalPodAutoscaler.autoscaling: {<<: *object, spec: {maxReplicas, minReplicas, scaleTargetRef: *reference}}
  ScaledObject.keda.sh: {<<: *object, spec: {idleReplicaCount, maxReplicaCount, minReplicaCount, scaleTargetRef: *reference}}

  PersistentVolumeClaim: *volumeClaim
  PersistentVolume:
    <<: *object
    spec:
      <<: *disks
      accessModes:
      capacity: *map
      claimRef: {apiVersion, kind, name, namespace, uid}
      csi: {driver, volumeHandle}
      nodeAffinity: {required: *nodeSelector}
      persistentVolumeReclaimPolicy:
      storageClassName:
      volumeAttributesClassName:
      volumeMode:
    status: {phase}
  StorageClass.storage.k8s.io: {<<: *object, allowVolumeExpansion, allowedTopologies: {matchLabelExpressions: {key, values}}, provisioner, reclaimPolicy, volumeBindingMode}
  CSIDriver.storage.k8s.io: {<<: *object, spec: {attachRequired, preventPodSchedulingIfMissing, storageCapacity, volumeLifecycleModes}}
  CSINode.storage.k8s.io: {<<: *object, spec: {drivers: {name, allocatable: {count}, nodeID, topologyKeys}}}
  CSIStorageCapacity.storage.k8s.io: {<<: *object, capacity, maximumVolumeSize, nodeTopology: *selector, storageClassName}
  VolumeAttachment.storage.k8s.io: {<<: *object, spec: {attacher, nodeName, source: {persistentVolumeName}}, status: {attached}}

  DeviceClass.resource.k8s.io: {<<: *object, spec: {extendedResourceName, selectors: *deviceSelector}}
  ResourceSlice.resource.k8s.io: {<<: *object, spec: *sliceSpec}
  ResourceClaimTemplate.resource.k8s.io: {<<: *object, spec: {spec: *deviceClaimSpec}}
  ResourceClaim.resource.k8s.io:
    <<: *object
    spec: *deviceClaimSpec
    status:
      allocation:
        allocationTimestamp:
        devices:
          results:
            adminAccess:
            bindingConditions:
            bindingFailureConditions:
            consumedCapacity: *map
            device:
            driver:
            pool:
            request:
            shareID:
            skipNodeOperations:
            tolerations: *toleration
        nodeSelector: *nodeSelector
      reservedFor: {apiGroup, resource, name, uid}

  CapacityQuota.autoscaling.x-k8s.io: {<<: *object, spec: {limits: {resources: *map}, selector: *selector}}
  CapacityBuffer.autoscaling.x-k8s.io:
    <<: *object
    spec: {limits: *map, percentage, podTemplateRef: {name}, provisioningStrategy, replicas, scalableRef: {apiGroup, kind, name}}
    status: {conditions: *condition, podTemplateRef: {name}, provisioningStrategy, replicas}
  ProvisioningRequest.autoscaling.x-k8s.io:
    <<: *object
    spec: {parameters: {noRetry}, podSets: {count, podTemplateRef: {name}}, provisioningClassName}
    status: {conditions: *condition}

  ResourceFlavor.kueue.x-k8s.io: {<<: *object, spec: {nodeLabels: *map, nodeTaints: *taint, tolerations: *toleration, topologyName}}
  Cohort.kueue.x-k8s.io: {<<: *object, spec: {fairSharing: *fairSharing, parentName, resourceGroups: *resourceGroups}}
  LocalQueue.kueue.x-k8s.io: {<<: *object, spec: {clusterQueue, fairSharing: *fairSharing, stopPolicy}}
  WorkloadPriorityClass.kueue.x-k8s.io: {<<: *object, value}
  AdmissionCheck.kueue.x-k8s.io: {<<: *object, spec: {controllerName, parameters: {apiGroup, kind, name}}, status: {conditions: *condition}}
  ProvisioningRequestConfig.kueue.x-k8s.io: {<<: *object, spec: {managedResources, parameters: {noRetry}, provisioningClassName}}
  Topology.kueue.x-k8s.io: {<<: *object, spec: {levels: {nodeLabel}}}
  ClusterQueue.kueue.x-k8s.io:
    <<: *object
    spec:
      admissionChecks:
      admissionChecksStrategy: {admissionChecks: {name, onFlavors}}
      admissionScope: {admissionMode}
      cohort:
      cohortName:
      fairSharing: *fairSharing
      flavorFungibility: {preference, whenCanBorrow, whenCanPreempt}
      namespaceSelector: *selector
      preemption: {borrowWithinCohort: {maxPriorityThreshold, policy}, reclaimWithinCohort, withinClusterQueue}
      queueingStrategy:
      resourceGroups: *resourceGroups
      stopPolicy:
  Workload.kueue.x-k8s.io:
    <<: *object
    spec:
      active:
      podSets: {name, count, minCount, template: {spec: {containers: {name, resources: *resources}, nodeSelector: *map, tolerations: *toleration}}}
      priority:
      priorityClassRef: {group, kind, name}
      queueName:
    status:
      admission: {clusterQueue, podSetAssignments: {name, count, flavors: *map, resourceUsage: *map}}
      admissionChecks: {name, state, podSetUpdates: {name, annotations: *annotations, labels: *map, nodeSelector: *map, tolerations: *toleration}}
      conditions: *condition
      reclaimablePods: {name, count}

  MachineDeployment.cluster.x-k8s.io: *machines
  MachinePool.cluster.x-k8s.io: *machines
  MachineSet.cluster.x-k8s.io: *machines
  MachineSet.machine.openshift.io: *machines

  PriceList.scaleupsim: {<<: *object, spec: {currency, date, onDemand: *map, region, spot: *map}}
  NodeGroup.scaleupsim:
    <<: *object
    spec:
      bootTime:
      instanceType:
      maxSize:
      minSize:
      nodeSelector: *map
      pricePerHour:
      scaleDown: {gpuUtilizationThreshold, ignoreDaemonSetsUtilization, unneededTime, unreadyTime, utilizationThreshold}
      state:
      targetSize:
      template: {allocatable: *map, attachLimits: *map, capacity: *map, labels: *map, resourceSlices: *sliceSpec, taints: *taint}
      zeroOrMax:
      zone:
  WorkloadKind.scaleupsim:
    <<: *object
    spec:
      finished:
      group:
      kind:
      maxScale:
      podSets:
        {name, additions, antiAffinity, blueGreen, count, forEach, keepsSurplus, labels, patches, replacesFinished, rollingUpdate, shardLabel, template, templateFrom}
      scale:
      suspended:
      unsupported:

  # These have no one kind: a provider's machine template, the autoscaler's /snapshotz, and what has no Go type here.
  infrastructure: {<<: *object, status: {capacity: *map, nodeInfo: {architecture, operatingSystem}}}
  snapshot: {TemplateNodes: {"*": {Node: *node, Pods: *pod}}}
  custom:
    <<: *object
    scaleupsim/workload:
      finished:
      maxScale:
      podSets:
        name:
        antiAffinity: {weight}
        blueGreen:
        count:
        keepsSurplus:
        labels: *map
        replacesFinished:
        rollingUpdate: *rollingUpdate
        shardLabel:
        template: *template
        templateFrom: *reference
        withAdditions: *template
      scalable:
      scale:
      suspended:
      unsupported:
