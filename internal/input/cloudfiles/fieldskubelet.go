package cloudfiles

// kubeletFields are those of Kubernetes' KubeletConfiguration, and of kOps' version of it.
var kubeletFields = &table{
	read: "maxPods kubeReserved systemReserved evictionHard nodeLabels taints registerWithTaints",
	harmless: `address allowedUnsafeSysctls allowPrivileged anonymousAuth apiServers apiVersion authentication authenticationTokenWebhook
		authenticationTokenWebhookCacheTtl authorization authorizationMode babysitDaemons bootstrapKubeconfig cgroupDriver cgroupRoot
		cgroupsPerQOS clientCaFile cloudProvider clusterDNS clusterDomain configMapAndSecretChangeDetectionStrategy configureCbr0
		containerLogMaxFiles containerLogMaxSize containerLogMaxWorkers containerLogMonitorInterval containerRuntimeEndpoint contentType
		cpucfsQuota cpucfsQuotaPeriod cpuManagerPolicy cpuManagerReconcilePeriod crashLoopBackOff crashLoopBackOffMaxContainerRestartPeriod
		defaultPodSysctls dockerDisableSharedPID enableCadvisorJsonEndpoints enableContentionProfiling enableControllerAttachDetach
		enableCustomMetrics enableDebugFlagsHandler enableDebuggingHandlers enableProfilingHandler enableServer enableSystemLogHandler
		enableSystemLogQuery enforceNodeAllocatable eventBurst eventQPS eventRecordQPS evictionMaxPodGracePeriod evictionMinimumReclaim
		evictionPressureTransitionPeriod evictionSoft evictionSoftGracePeriod experimentalAllowedUnsafeSysctls failCgroupV1 failSwapOn
		featureGates fileCheckFrequency hairpinMode healthzBindAddress healthzPort hostnameOverride housekeepingInterval httpCheckFrequency
		imageGCHighThresholdPercent imageGCLowThresholdPercent imageMaximumGCAge imageMinimumGCAge imagePullCredentialsVerificationPolicy
		imagePullProgressDeadline imageServiceEndpoint ipTablesDropBit ipTablesMasqueradeBit kernelMemcgNotification kind kubeAPIBurst
		kubeAPIQPS kubeconfigPath kubeletCgroups kubeReservedCgroup logFormat logging logLevel makeIPTablesUtilChains maxOpenFiles
		maxParallelImagePulls memoryReservationPolicy memorySwap memorySwapBehavior memoryThrottlingFactor mergeDefaultEvictionSettings
		networkPluginMTU networkPluginName nodeLeaseDurationSeconds nodeStatusMaxImages nodeStatusReportFrequency nodeStatusUpdateFrequency
		nonMasqueradeCIDR oomScoreAdj podCIDR podInfraContainerImage podLogsDir podManifestPath podPidsLimit port
		preloadedImagesVerificationAllowlist protectKernelDefaults providerID qosReserved readOnlyPort reconcileCIDR registerNode
		registerSchedulable registryBurst registryPullQPS requireKubeconfig resolvConf resolverConfig rotateCertificates runOnce runtimeCgroups
		runtimeRequestTimeout seccompDefault seccompProfileRoot serializeImagePulls serverTLSBootstrap showHiddenMetricsForVersion
		shutdownGracePeriod shutdownGracePeriodByPodPriority shutdownGracePeriodCriticalPods singleProcessOOMKill staticPodPath staticPodURL
		staticPodURLHeader streamingConnectionIdleTimeout syncFrequency systemCgroups systemReservedCgroup tlsCertFile tlsCipherSuites
		tlsCurvePreferences tlsMinVersion tlsPrivateKeyFile topologyManagerPolicyOptions topologyManagerScope tracing userNamespaces
		volumePluginDir volumePluginDirectory volumeStatsAggPeriod`,
	unsimulated: []unsimulated{
		{names: "experimentalAllocatableIgnoreEviction nvidiaGPUs podsPerCore reservedMemory reservedSystemCPUs rootDir", bearing: OnNode},
		{names: "cpuManagerPolicyOptions", bearing: OnGrowth},
		{names: "localStorageCapacityIsolation", bearing: OnNode, unless: "true"},
		{names: "memoryManagerPolicy", bearing: OnGrowth, unless: "None"},
		{names: "topologyManagerPolicy", bearing: OnGrowth, unless: "none best-effort"},
	},
}

// managedKubeletFields are the few that GKE and AKS let a pool set.
var managedKubeletFields = &table{
	harmless: `allowedUnsafeSysctls containerLogMaxFiles containerLogMaxSize containerLogMaxSizeMb containerLogMaxWorkers
		containerLogMonitorInterval cpuCfsQuota cpuCfsQuotaPeriod
		cpuManagerPolicy crashLoopBackOff evictionMaxPodGracePeriodSeconds evictionMinimumReclaim evictionSoft evictionSoftGracePeriod failSwapOn
		imageGcHighThreshold imageGcHighThresholdPercent imageGcLowThreshold imageGcLowThresholdPercent imageMaximumGcAge imageMinimumGcAge
		insecureKubeletReadonlyPortEnabled maxParallelImagePulls podMaxPids podPidsLimit seccompDefault shutdownGracePeriodCriticalPodsSeconds
		shutdownGracePeriodSeconds singleProcessOomKill container_log_max_line cpu_cfs_quota_enabled pod_max_pid`,
	unsimulated: []unsimulated{
		{names: "reservedSystemCpus", bearing: OnNode},
		{names: "topologyManagerPolicy", bearing: OnGrowth, unless: "none best-effort"},
	},
	blocks: map[string]*table{
		"reservedResourcesConfig": {
			harmless:    "effectiveCpuReservedMillicore effectiveMemoryReservedMib",
			unsimulated: []unsimulated{{names: "cpuReservedMillicore memoryReservedMib", bearing: OnNode}},
		},
		"memoryManager": {unsimulated: []unsimulated{{names: "policy", bearing: OnGrowth, unless: "None"}}},
		"topologyManager": {
			harmless:    "scope",
			unsimulated: []unsimulated{{names: "policy", bearing: OnGrowth, unless: "none best-effort"}},
		},
	},
}
