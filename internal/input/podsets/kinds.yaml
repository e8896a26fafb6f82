# The built-in WorkloadKinds. Each is named as its CustomResourceDefinition is.
- metadata: {name: rollouts.argoproj.io}
  spec:
    group: argoproj.io
    kind: Rollout
    scale: spec.?replicas
    podSets:
    - template: spec.?template
      templateFrom: spec.?workloadRef
      rollingUpdate: >-
        spec.?paused.orValue(false) ? optional.none() :
          optional.of({?'maxSurge': spec.?strategy.canary.maxSurge, ?'maxUnavailable': spec.?strategy.canary.maxUnavailable})
      # A canary behind a traffic router keeps its old pods in the same way.
      blueGreen: >-
        spec.?strategy.blueGreen.hasValue() ||
          spec.?strategy.canary.trafficRouting.hasValue() && !spec.?strategy.canary.dynamicStableScale.orValue(false)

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
      labels: "{'ray.io/cluster': status.?rayClusterName.orValue(metadata.name), 'ray.io/node-type': 'head'}"
    - &rayWorkers
      forEach: spec.?workerGroupSpecs
      name: item.groupName
      count: >-
        item.?suspend.orValue(false) ? 0 : item.?numOfHosts.orValue(1) *
          math.least(math.greatest(item.?replicas.orValue(0), item.?minReplicas.orValue(0)), item.?maxReplicas.orValue(2147483647))
      template: item.template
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
    podSets:
    - count: spec.?replicas
      template: &monitoringPod >-
        {'metadata': {?'labels': spec.?podMetadata.labels, ?'annotations': spec.?podMetadata.annotations}, 'spec': {
          ?'nodeSelector': spec.?nodeSelector, ?'affinity': spec.?affinity, ?'tolerations': spec.?tolerations,
          ?'topologySpreadConstraints': spec.?topologySpreadConstraints, ?'priorityClassName': spec.?priorityClassName,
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
      labels: "{'app.kubernetes.io/name': 'alertmanager', 'app.kubernetes.io/instance': metadata.name, 'alertmanager': metadata.name}"
