package cloudfiles

// The names are those of GKE's API, and of the docs of Terraform's provider for Google Cloud.

var gkePoolFields = &table{
	read: "name cluster location locations node_locations instanceGroupUrls initialNodeCount node_count max_pods_per_node maxPodsConstraint",
	harmless: `autopilotConfig bestEffortProvisioning conditions etag kubeletCertInfo maintenancePolicy management nodeDrainConfig podIpv4CidrSize selfLink
		statusMessage updateInfo upgradeSettings version deletion_policy id ignore_node_count_changes managed_instance_group_urls name_prefix
		operation project timeouts`,
	unsimulated: []unsimulated{
		{names: "status", bearing: OnGrowth, unless: "RUNNING RUNNING_WITH_ERROR PROVISIONING RECONCILING"},
		{names: "placementPolicy queuedProvisioning", bearing: OnGrowth},
	},
	blocks: map[string]*table{
		"config node_config": gkeNodeFields,
		"autoscaling":        {read: "enabled autoprovisioned minNodeCount maxNodeCount totalMinNodeCount totalMaxNodeCount locationPolicy"},
		"networkConfig": {
			read: "datapathProvider",
			harmless: `createPodRange enablePrivateNodes network networkPerformanceConfig networkTierConfig podCidrOverprovisionConfig
				podIpv4CidrBlock podIpv4RangeUtilization podRange subnetwork`,
			unsimulated: []unsimulated{{names: "acceleratorNetworkProfile additionalNodeNetworkConfigs additionalPodNetworkConfigs", bearing: OnNode}},
		},
	},
}

var gkeNodeFields = &table{
	read: `machineType imageType diskSizeGb bootDisk spot preemptible labels taints taint effective_taints workloadMetadataConfig sandboxConfig
		gcfsConfig localSsdCount localNvmeSsdBlockConfig`,
	harmless: `bootDiskKmsKey confidentialNodes containerdConfig diskType effectiveCgroupMode enableConfidentialStorage fastSocket
		gpuDirectConfig gvnic hostMaintenancePolicy localSsdEncryptionMode loggingConfig metadata minCpuPlatform nodeImageConfig oauthScopes
		resourceLabels resourceManagerTags secondaryBootDisks secondaryBootDiskUpdateStrategy serviceAccount shieldedInstanceConfig storagePools
		tags windowsNodeConfig gpudirect_strategy logging_variant network_performance_config`,
	unsimulated: []unsimulated{
		{names: "flexStart maxRunDuration nodeGroup soleTenantConfig", bearing: OnGrowth},
		{names: "consolidationDelay", bearing: OnScaleDown},
	},
	blocks: map[string]*table{
		"kubeletConfig": managedKubeletFields,
		"taintConfig":   {read: "architectureTaintBehavior"},
		"accelerators guest_accelerator": {
			read:        "acceleratorType type acceleratorCount count gpuPartitionSize gpuSharingConfig",
			harmless:    "gpuDriverInstallationConfig",
			unsimulated: []unsimulated{{names: "maxTimeSharedClientsPerGpu", bearing: OnNode}},
		},
		"ephemeralStorageLocalSsdConfig ephemeralStorageConfig": {
			read:        "localSsdCount",
			unsimulated: []unsimulated{{names: "dataCacheCount ephemeralCapacityGb", bearing: OnNode}},
		},
		"advancedMachineFeatures": {
			harmless:    "enableNestedVirtualization performanceMonitoringUnit",
			unsimulated: []unsimulated{{names: "threadsPerCore", bearing: OnNode, unless: "2"}},
		},
		"linuxNodeConfig": {
			harmless: `accurateTimeConfig additionalEtcHosts additionalEtcResolvConf additionalEtcSystemdResolvedConf cgroupMode customNodeInit
				diskIoScheduler kernelOverrides nodeKernelModuleLoading nodeVfioConfig sysctls timeZone transparentHugepageDefrag
				transparentHugepageEnabled`,
			unsimulated: []unsimulated{{names: "hugepages hugepages_config swapConfig", bearing: OnNode}},
		},
		"reservationAffinity": {
			harmless:    "key values",
			unsimulated: []unsimulated{{names: "consumeReservationType", bearing: OnGrowth, unless: "UNSPECIFIED NO_RESERVATION ANY_RESERVATION"}},
		},
	},
}

var gkeAutoscalerFields = &table{
	read: "enableNodeAutoprovisioning enabled resourceLimits",
	harmless: `autopilotGeneralProfile autoprovisioningLocations autoprovisioningNodePoolDefaults autoprovisioningRestrictionConfig
		auto_provisioning_defaults`,
	unsimulated: []unsimulated{
		{names: "autoscalingProfile", bearing: OnScaleDown, unless: "BALANCED PROFILE_UNSPECIFIED"},
		{names: "defaultComputeClassConfig default_compute_class_enabled", bearing: OnGrowth},
	},
}
