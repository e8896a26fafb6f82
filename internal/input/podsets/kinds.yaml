# The built-in WorkloadKinds. Each is named as its CustomResourceDefinition is.
- metadata: {name: rollouts.argoproj.io}
  spec:
    group: argoproj.io
    kind: Rollout
    scale: spec.?replicas
    podSets:
    - template: spec.?template
      templateFrom: spec.?workloadRef
      additions:
      - "spec.?strategy.canary.stableMetadata.or(spec.?strategy.blueGreen.activeMetadata).optMap(stable, {'metadata': stable})"
      rollingUpdate: >-
        spec.?paused.orValue(false) ? optional.none() :
          optional.of({?'maxSurge': spec.?strategy.canary.maxSurge, ?'maxUnavailable': spec.?strategy.canary.maxUnavailable})
      # A canary behind a traffic router keeps its old pods in the same way.
      blueGreen: >-
        spec.?strategy.blueGreen.hasValue() ||
          spec.?strategy.canary.trafficRouting.hasValue() && !spec.?strategy.canary.dynamicStableScale.orValue(false)
      antiAffinity: >-
        spec.?strategy.canary.antiAffinity.or(spec.?strategy.blueGreen.antiAffinity).optFlatMap(rule,
          rule.?preferredDuringSchedulingIgnoredDuringExecution.or(rule.?requiredDuringSchedulingIgnoredDuringExecution))

- metadata: {name: rayclusters.ray.io}
  spec:
    group: ray.io
    kind: RayCluster
    suspended: &suspendedOrRemote spec.?suspend.orValue(false) || spec.?managedBy.orValue('') == 'kueue.x-k8s.io/multikueue'
    podSets:
    - &rayHead
      forEach: "[spec]"
      name: "'head'"
      template: item.headGroupSpec.template
      patches:
      - &rayAutoscaler >-
        !item.?enableInTreeAutoscaling.orValue(false) ? {} : {'spec': {'containers': [{'name': 'autoscaler',
          'resources': item.?autoscalerOptions.resources.orValue({'requests': {'cpu': '500m', 'memory': '512Mi'}, 'limits': {'cpu': '500m', 'memory': '512Mi'}})}]}}
      additions:
      # A template's labels win over these, and a group's over both.
      - &rayLabels >-
        {'metadata': {'labels': {'ray.io/is-ray-node': 'yes', 'app.kubernetes.io/name': 'kuberay', 'app.kubernetes.io/created-by': 'kuberay-operator',
          'ray.io/identifier': status.?rayClusterName.orValue(metadata.name) + (has(item.groupName) ? '-worker' : '-head')}}}
      - &rayTemplateLabels "{'metadata': {?'labels': item.?headGroupSpec.orValue(item).template.?metadata.labels}}"
      - &rayGroupLabels "{'metadata': {?'labels': item.?headGroupSpec.orValue(item).?labels}}"
      - "{'metadata': {'labels': {'ray.io/group': 'headgroup'}}}"
      - &rayMetricsPort >-
        item.?headGroupSpec.orValue(item).template.?spec.optFlatMap(pod, pod.?containers[?0].optMap(ray,
          !pod.?hostNetwork.orValue(false) || ray.?ports.orValue([]).exists(port, port.?name.orValue('') == 'metrics') ? {} :
            {'spec': {'containers': [{'name': ray.name, 'ports': [{'containerPort': 8080}]}]}}))
      labels: "{'ray.io/cluster': status.?rayClusterName.orValue(metadata.name), 'ray.io/node-type': 'head'}"
    - &rayWorkers
      forEach: spec.?workerGroupSpecs
      name: item.groupName
      count: >-
        item.?suspend.orValue(false) ? 0 : item.?numOfHosts.orValue(1) *
          math.least(math.greatest(item.?replicas.orValue(0), item.?minReplicas.orValue(0)), item.?maxReplicas.orValue(2147483647))
      # Ray's autoscaler names the workers that are to go.
      keepsSurplus: >-
        spec.?rayClusterSpec.orValue(spec).?enableInTreeAutoscaling.orValue(false) &&
          !item.?suspend.orValue(false) && size(item.?scaleStrategy.workersToDelete.orValue([])) == 0
      template: item.template
      additions:
      - *rayLabels
      - *rayTemplateLabels
      - *rayGroupLabels
      - *rayMetricsPort
      - >-
        {'spec': {'initContainers': [{'name': 'wait-gcs-ready',
          'resources': {'requests': {'cpu': '200m', 'memory': '256Mi'}, 'limits': {'cpu': '200m', 'memory': '256Mi'}}}]}}
      labels: "{'ray.io/cluster': status.?rayClusterName.orValue(metadata.name), 'ray.io/node-type': 'worker', 'ray.io/group': item.groupName}"

- metadata: {name: rayjobs.ray.io}
  spec:
    group: ray.io
    kind: RayJob
    suspended: *suspendedOrRemote
    finished: status.?jobDeploymentStatus.orValue('') in ['Complete', 'Failed', 'ValidationFailed']
    podSets:
    - <<: *rayHead
      forEach: "[?spec.?rayClusterSpec]"
      patches:
      - *rayAutoscaler
      - >-
        spec.?submissionMode.orValue('') != 'SidecarMode' ? {} : {'spec': {'containers': [{'name': 'ray-job-submitter',
          'resources': {'requests': {'cpu': '500m', 'memory': '200Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}}]}}
    - <<: *rayWorkers
      forEach: spec.?rayClusterSpec.workerGroupSpecs
    - name: "'submitter'"
      count: "spec.?submissionMode.orValue('K8sJobMode') == 'K8sJobMode' ? 1 : 0"
      template: >-
        spec.?submitterPodTemplate.orValue({'spec': {'containers': [{'name': 'ray-job-submitter',
          'resources': {'requests': {'cpu': '500m', 'memory': '200Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}}]}})
      labels: "{'job-name': metadata.name}"

- metadata: {name: jobsets.jobset.x-k8s.io}
  spec:
    group: jobset.x-k8s.io
    kind: JobSet
    suspended: *suspendedOrRemote
    finished: status.?conditions.orValue([]).exists(c, c.type in ['Completed', 'Failed'] && c.status == 'True')
    unsupported: >-
      ([metadata] + spec.?replicatedJobs.orValue([]).map(job, job.?template.metadata.orValue({}))).exists(
        meta, 'alpha.jobset.sigs.k8s.io/exclusive-topology' in meta.?annotations.orValue({})) ? 'exclusive placement' : ''
    podSets:
    - forEach: spec.?replicatedJobs
      name: item.name
      count: >-
        item.?replicas.orValue(1) * math.least(item.template.spec.?parallelism.orValue(1), item.template.spec.?completions.orValue(2147483647))
      template: item.template.spec.template
      labels: "{'jobset.sigs.k8s.io/jobset-name': metadata.name, 'jobset.sigs.k8s.io/replicatedjob-name': item.name}"

- metadata: {name: leaderworkersets.leaderworkerset.x-k8s.io}
  spec:
    group: leaderworkerset.x-k8s.io
    kind: LeaderWorkerSet
    scale: spec.?replicas
    unsupported: >-
      metadata.?annotations.orValue({}).exists(key, key.startsWith('leaderworkerset.sigs.k8s.io/') && key.endsWith('exclusive-topology'))
      ? 'exclusive placement' : has(spec.leaderWorkerTemplate.volumeClaimTemplates) ? 'volumeClaimTemplates' : ''
    podSets:
    - name: "'leader'"
      template: spec.leaderWorkerTemplate.?leaderTemplate.orValue(spec.leaderWorkerTemplate.workerTemplate)
      labels: "{'leaderworkerset.sigs.k8s.io/name': metadata.name, 'leaderworkerset.sigs.k8s.io/worker-index': '0'}"
    - name: "'worker'"
      count: spec.leaderWorkerTemplate.?size.orValue(1) - 1
      template: spec.leaderWorkerTemplate.workerTemplate
      labels: "{'leaderworkerset.sigs.k8s.io/name': metadata.name}"

- metadata: {name: pytorchjobs.kubeflow.org}
  spec:
    group: kubeflow.org
    kind: PyTorchJob
    suspended: spec.?runPolicy.suspend.orValue(false) || spec.?runPolicy.managedBy.orValue('') == 'kueue.x-k8s.io/multikueue'
    finished: status.?conditions.orValue([]).exists(c, c.type in ['Succeeded', 'Failed'] && c.status == 'True')
    podSets:
    - forEach: spec.pytorchReplicaSpecs.map(role, role)
      name: item.lowerAscii()
      count: spec.pytorchReplicaSpecs[item].?replicas
      template: spec.pytorchReplicaSpecs[item].template
      labels: "{'training.kubeflow.org/job-name': metadata.name, 'training.kubeflow.org/replica-type': item.lowerAscii()}"

- metadata: {name: prometheuses.monitoring.coreos.com}
  spec:
    group: monitoring.coreos.com
    kind: Prometheus
    scale: spec.?shards.optMap(shards, math.greatest(shards, 1))
    suspended: &pausedBeforeStart spec.?paused.orValue(false) && !has(metadata.uid)
    unsupported: "spec.?shardingStrategy.mode.orValue('') == 'Topology' ? 'sharding by topology' : ''"
    podSets:
    - count: "spec.?replicas.optMap(replicas, replicas < 0 ? 1 : replicas)"
      shardLabel: "'operator.prometheus.io/shard'"
      template: &monitoringPod >-
        {'metadata': {?'labels': spec.?podMetadata.labels, ?'annotations': spec.?podMetadata.annotations}, 'spec': {
          ?'nodeSelector': spec.?nodeSelector, ?'affinity': spec.?affinity, ?'tolerations': spec.?tolerations,
          ?'topologySpreadConstraints': spec.?topologySpreadConstraints.optMap(all, all.map(c, !has(c.additionalLabelSelectors) ? c : {
            ?'maxSkew': c.?maxSkew, ?'topologyKey': c.?topologyKey, ?'whenUnsatisfiable': c.?whenUnsatisfiable, ?'minDomains': c.?minDomains,
            ?'nodeAffinityPolicy': c.?nodeAffinityPolicy, ?'nodeTaintsPolicy': c.?nodeTaintsPolicy,
            'matchLabelKeys': c.?matchLabelKeys.orValue([]) + (c.additionalLabelSelectors == 'OnShard' ? ['operator.prometheus.io/shard'] : []),
            'labelSelector': {?'matchLabels': c.?labelSelector.matchLabels, 'matchExpressions': c.?labelSelector.matchExpressions.orValue([]) + [
              {'key': 'app.kubernetes.io/name', 'operator': 'In', 'values': ['prometheus']},
              {'key': 'prometheus', 'operator': 'In', 'values': [metadata.name]}]}})),
          ?'priorityClassName': spec.?priorityClassName,
          ?'schedulerName': spec.?schedulerName, ?'hostNetwork': spec.?hostNetwork,
          'containers': [{'name': 'config-reloader',
            'resources': {'requests': {'cpu': '10m', 'memory': '50Mi'}, 'limits': {'cpu': '10m', 'memory': '50Mi'}}}],
          'volumes': spec.?volumes.orValue([]) + [?spec.?storage.ephemeral.or(
            spec.?storage.emptyDir.hasValue() ? optional.none() : spec.?storage.volumeClaimTemplate.spec.optMap(claim, {'volumeClaimTemplate': {'spec': claim}})
          ).optMap(source, {'name': 'db', 'ephemeral': source})]}}
      patches:
      - >-
        {'spec': {'containers': [{'name': 'prometheus', ?'resources': spec.?resources}] +
          [?spec.?thanos.optMap(thanos, {'name': 'thanos-sidecar', ?'resources': thanos.?resources})]}}
      - &ownContainers "{'spec': {?'containers': spec.?containers, ?'initContainers': spec.?initContainers}}"
      additions:
      - &monitoringLabels >-
        {'metadata': {'labels': {'app.kubernetes.io/managed-by': 'prometheus-operator',
          ?'app.kubernetes.io/version': spec.?podMetadata.labels[?'app.kubernetes.io/version'].or(spec.?version.optMap(v, v.startsWith('v') ? v.substring(1) : v))}}}
      - &ownAccount "spec.?serviceAccountName.optMap(name, {'spec': {'serviceAccountName': name}})"
      - "{'metadata': {'labels': {'operator.prometheus.io/name': metadata.name}}}"
      - >-
        !spec.?hostNetwork.orValue(false) || spec.?listenLocal.orValue(false) ? {} :
          {'spec': {'containers': [{'name': 'prometheus', 'ports': [{'containerPort': 9090}]}]}}
      # Without a claim, its data is on the node.
      - >-
        spec.?storage.emptyDir.hasValue() || !spec.?storage.ephemeral.hasValue() && !spec.?storage.volumeClaimTemplate.spec.hasValue() ?
          {'spec': {'volumes': [{'name': 'prometheus-' + metadata.name + '-db', 'emptyDir': spec.?storage.emptyDir.orValue({})}]}} : {}
      labels: "{'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/instance': metadata.name, 'prometheus': metadata.name}"

- metadata: {name: alertmanagers.monitoring.coreos.com}
  spec:
    group: monitoring.coreos.com
    kind: Alertmanager
    scale: spec.?replicas
    suspended: *pausedBeforeStart
    podSets:
    - template: *monitoringPod
      patches:
      - "{'spec': {'containers': [{'name': 'alertmanager', 'resources': {'requests': {'memory': '200Mi'}}}]}}"
      - "{'spec': {'containers': [{'name': 'alertmanager', ?'resources': spec.?resources}]}}"
      - *ownContainers
      additions:
      - *monitoringLabels
      - *ownAccount
      - "!spec.?hostNetwork.orValue(false) ? {} : {'spec': {'containers': [{'name': 'alertmanager', 'ports': [{'containerPort': 9094}]}]}}"
      - >-
        spec.?storage.emptyDir.hasValue() || !spec.?storage.ephemeral.hasValue() && !spec.?storage.volumeClaimTemplate.spec.hasValue() ?
          {'spec': {'volumes': [{'name': 'alertmanager-' + metadata.name + '-db', 'emptyDir': spec.?storage.emptyDir.orValue({})}]}} : {}
      labels: "{'app.kubernetes.io/name': 'alertmanager', 'app.kubernetes.io/instance': metadata.name, 'alertmanager': metadata.name}"

- metadata: {name: scaledjobs.keda.sh}
  spec:
    group: keda.sh
    kind: ScaledJob
    # One that is paused starts no Job, and leaves those that run.
    scale: >-
      metadata.?annotations[?'autoscaling.keda.sh/paused'].orValue('false').lowerAscii() in ['false', 'f', '0'] ?
        math.least(spec.?minReplicaCount.orValue(0), spec.?maxReplicaCount.orValue(2147483647)) : 0
    maxScale: >-
      metadata.?annotations[?'autoscaling.keda.sh/paused'].orValue('false').lowerAscii() in ['false', 'f', '0'] ?
        spec.?maxReplicaCount.orValue(100 + spec.?minReplicaCount.orValue(0)) : 0
    unsupported: "spec.jobTargetRef.?suspend.orValue(false) ? 'suspended Jobs' : ''"
    podSets:
    - count: math.least(spec.jobTargetRef.?parallelism.orValue(1), spec.jobTargetRef.?completions.orValue(2147483647))
      template: spec.jobTargetRef.template
      labels: "{'scaledjob.keda.sh/name': metadata.name}"
      rollingUpdate: >-
        spec.?rolloutStrategy.or(spec.?rollout.strategy).orValue('') == 'gradual' ? optional.none() :
          optional.of({'maxSurge': 0, 'maxUnavailable': '100%'})
      keepsSurplus: "true"
      replacesFinished: "true"

- metadata: {name: clusters.postgresql.cnpg.io}
  spec:
    group: postgresql.cnpg.io
    kind: Cluster
    scale: spec.?instances
    suspended: metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on'
    unsupported: >-
      metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on' || size(status.?danglingPVC.orValue([])) > 0 ? 'the volumes of stopped instances' :
        metadata.?annotations[?'cnpg.io/podPatch'].hasValue() ? 'a podPatch' :
        spec.?plugins.orValue([]).exists(plugin, plugin.?enabled.orValue(true)) ? 'a plugin' : ''
    podSets:
    - name: "'instance'"
      # The one item is the anti-affinity that the operator writes.
      forEach: >-
        [{'type': spec.?affinity.enablePodAntiAffinity.orValue(true) ? spec.?affinity.podAntiAffinityType.orValue('') : 'none', 'term': {
          'topologyKey': spec.?affinity.topologyKey.orValue('') == '' ? 'kubernetes.io/hostname' : spec.affinity.topologyKey,
          'labelSelector': {'matchLabels': {'cnpg.io/cluster': metadata.name, 'cnpg.io/podRole': 'instance'}}}}]
      template: >-
        {'metadata': {?'labels': spec.?inheritedMetadata.labels, ?'annotations': spec.?inheritedMetadata.annotations}, 'spec': {
          ?'nodeSelector': spec.?affinity.nodeSelector, ?'tolerations': spec.?affinity.tolerations,
          ?'topologySpreadConstraints': spec.?topologySpreadConstraints, ?'priorityClassName': spec.?priorityClassName, ?'schedulerName': spec.?schedulerName,
          'affinity': {?'nodeAffinity': spec.?affinity.nodeAffinity, ?'podAffinity': spec.?affinity.additionalPodAffinity, 'podAntiAffinity': {
            'requiredDuringSchedulingIgnoredDuringExecution': (item.type == 'required' ? [item.term] : []) +
              spec.?affinity.additionalPodAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.orValue([]),
            'preferredDuringSchedulingIgnoredDuringExecution': (item.type in ['', 'preferred'] ? [{'weight': 100, 'podAffinityTerm': item.term}] : []) +
              spec.?affinity.additionalPodAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.orValue([])}},
          'containers': [{'name': 'postgres', ?'resources': spec.?resources}]}}
      patches:
      - "metadata.?annotations[?'cnpg.io/podPatch'].optMap(patch, {'metadata': {'annotations': {'cnpg.io/podPatch': patch}}})"
      additions:
      - >-
        {'metadata': {'labels': {'cnpg.io/instanceRole': 'replica', 'role': 'replica', 'app.kubernetes.io/name': 'postgresql',
          'app.kubernetes.io/instance': metadata.name, 'app.kubernetes.io/component': 'database', 'app.kubernetes.io/managed-by': 'cloudnative-pg'}}}
      - *ownAccount
      # A larger size, or another class, moves no instance that runs.
      - >-
        {'spec': {'volumes': [spec.?ephemeralVolumeSource.optMap(source, {'name': 'scratch-data', 'ephemeral': source}).orValue(
          {'name': 'scratch-data', 'emptyDir': {}})] + (
          [{'name': 'pgdata', 'storage': spec.?storage.orValue({})}] + [?spec.?walStorage.optMap(wal, {'name': 'pg-wal', 'storage': wal})] +
          spec.?tablespaces.orValue([]).map(space, {'name': 'tbs-' + space.name.lowerAscii().replace('_', '-').replace('$', '-'), 'storage': space.storage})
        ).map(v, {'name': v.name, 'ephemeral': {'volumeClaimTemplate': {'spec': {
          'accessModes': v.storage.?pvcTemplate.accessModes.orValue(['ReadWriteOnce']), ?'selector': v.storage.?pvcTemplate.selector,
          ?'storageClassName': v.storage.?storageClass.or(v.storage.?pvcTemplate.storageClassName),
          'resources': {'requests': {?'storage': v.storage.?size.or(v.storage.?pvcTemplate.resources.requests.storage)}}}}}})}}
      labels: "{'cnpg.io/cluster': metadata.name, 'cnpg.io/podRole': 'instance'}"
      replacesFinished: "true"
