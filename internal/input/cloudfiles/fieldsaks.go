package cloudfiles

// The names are those of AKS's API, and of the docs of Terraform's provider for Azure.

var aksPoolFields = &table{
	read: `name vmSize osType osSku scaleSetPriority priority orchestratorVersion enableAutoScaling auto_scaling_enabled
		only_critical_addons_enabled minCount maxCount count node_count maxPods osDiskSizeGb availabilityZones zones nodeLabels nodeTaints tags
		powerState enableFips fips_enabled kubernetes_cluster_id`,
	harmless: `artifactStreamingProfile capacityReservationGroupId creationData currentOrchestratorVersion enableCustomCaTrust
		enableEncryptionAtHost enableNodePublicIp enableUltraSsd eTag id linuxOsConfig localDnsProfile messageOfTheDay networkProfile
		nodeCustomizationProfile nodeImageVersion nodePublicIpPrefixId osDiskType podIpAllocationMode podSubnetId proximityPlacementGroupId
		resourceGroup scaleSetEvictionPolicy securityProfile spotMaxPrice status systemData type typePropertiesType upgradeSettings
		upgradeSettingsBlueGreen upgradeStrategy virtualMachineNodesStatus vnetSubnetId windowsProfile custom_ca_trust_enabled
		enable_host_encryption eviction_policy host_encryption_enabled node_network_profile node_public_ip_enabled snapshot_id
		temporary_name_for_rotation timeouts ultra_ssd_enabled`,
	unsimulated: []unsimulated{
		{names: "mode", bearing: OnNode, unless: "System User"},
		{names: "gpuInstanceProfile gpu_instance nodeInitializationTaints", bearing: OnNode},
		{names: "gpu_driver", bearing: OnNode, unless: "Install"},
		{names: "kubeletDiskType", bearing: OnNode, unless: "OS"},
		{names: "workloadRuntime", bearing: OnNode, unless: "OCIContainer"},
		{names: "gatewayProfile hostGroupId virtualMachinesProfile", bearing: OnGrowth},
		{names: "provisioningState", bearing: OnGrowth, unless: "Succeeded Creating Scaling Starting Updating Upgrading UpgradingNodeImageVersion"},
		{names: "scaleDownMode", bearing: OnScaleDown, unless: "Delete"},
	},
	blocks: map[string]*table{
		"kubeletConfig": managedKubeletFields,
		"gpuProfile": {
			harmless:    "driverType",
			unsimulated: []unsimulated{{names: "driver", bearing: OnNode, unless: "Install"}},
		},
	},
}

var aksAutoscalerFields = &table{
	harmless: `daemonsetEvictionForEmptyNodes daemonsetEvictionForOccupiedNodes maxGracefulTerminationSec maxNodeProvisionTime
		daemonset_eviction_for_empty_nodes_enabled daemonset_eviction_for_occupied_nodes_enabled max_node_provisioning_time`,
	flags: map[string]string{
		"balanceSimilarNodeGroups": "balance-similar-node-groups",
		"expander":                 "expander",
		"ignoreDaemonsetsUtilization ignore_daemonsets_utilization_enabled": "ignore-daemonsets-utilization",
		"maxEmptyBulkDelete empty_bulk_delete_max":                          "max-scale-down-parallelism",
		"maxTotalUnreadyPercentage max_unready_percentage":                  "max-total-unready-percentage",
		"newPodScaleUpDelay":                        "new-pod-scale-up-delay",
		"okTotalUnreadyCount max_unready_nodes":     "ok-total-unready-count",
		"scaleDownDelayAfterAdd":                    "scale-down-delay-after-add",
		"scaleDownDelayAfterDelete":                 "scale-down-delay-after-delete",
		"scaleDownDelayAfterFailure":                "scale-down-delay-after-failure",
		"scaleDownUnneededTime scale_down_unneeded": "scale-down-unneeded-time",
		"scaleDownUnreadyTime scale_down_unready":   "scale-down-unready-time",
		"scaleDownUtilizationThreshold":             "scale-down-utilization-threshold",
		"scanInterval":                              "scan-interval",
		"skipNodesWithLocalStorage":                 "skip-nodes-with-local-storage",
		"skipNodesWithSystemPods":                   "skip-nodes-with-system-pods",
	},
}
