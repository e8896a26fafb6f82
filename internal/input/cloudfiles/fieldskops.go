package cloudfiles

// The names are those of kOps' API types.

var kopsGroupFields = &table{
	read: `role manager machineType minSize maxSize autoscale autoscalePriority subnets zones rootVolumeSize rootVolume maxPrice nodeLabels
		cloudLabels taints suspendProcesses guestAccelerators gcpProvisioningModel`,
	harmless: `additionalSecurityGroups associatePublicIp capacityRebalance compressUserData containerd cpuCredits detailedInstanceMonitoring
		externalLoadBalancers fileAssets iam image instanceInterruptionBehavior instanceMetadata instanceProtection maxInstanceLifetime packages
		rollingUpdate rootVolumeDeleteOnTermination rootVolumeEncryption rootVolumeEncryptionKey rootVolumeIops rootVolumeOptimization
		rootVolumeThroughput rootVolumeType securityGroupOverride spotDurationInMinutes sysctlParameters tenancy updatePolicy volumes warmPool`,
	unsimulated: []unsimulated{
		{names: "volumeMounts", bearing: OnNode},
		{names: "additionalUserData hooks", bearing: OnNode, script: true},
	},
	blocks: map[string]*table{
		"kubelet": kubeletFields,
		"mixedInstancesPolicy": {
			read:     "instances instanceRequirements onDemandBase onDemandAboveBase",
			harmless: "onDemandAllocationStrategy spotAllocationStrategy spotInstancePools",
		},
	},
}

var kopsAutoscalerFields = &table{
	read:     "enabled createPriorityExpanderConfig customPriorityExpanderConfig",
	harmless: "awsUseStaticInstanceList cpuRequest emitPerNodegroupMetrics image maxNodeProvisionTime memoryRequest podAnnotations",
	flags: map[string]string{
		"balanceSimilarNodeGroups":          "balance-similar-node-groups",
		"cordonNodeBeforeTerminating":       "cordon-node-before-terminating",
		"expander":                          "expander",
		"ignoreDaemonSetsUtilization":       "ignore-daemonsets-utilization",
		"newPodScaleUpDelay":                "new-pod-scale-up-delay",
		"scaleDownDelayAfterAdd":            "scale-down-delay-after-add",
		"scaleDownUnneededTime":             "scale-down-unneeded-time",
		"scaleDownUnreadyTime":              "scale-down-unready-time",
		"scaleDownUtilizationThreshold":     "scale-down-utilization-threshold",
		"skipNodesWithCustomControllerPods": "skip-nodes-with-custom-controller-pods",
		"skipNodesWithLocalStorage":         "skip-nodes-with-local-storage",
		"skipNodesWithSystemPods":           "skip-nodes-with-system-pods",
	},
}
