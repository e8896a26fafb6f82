package cloudfiles

// The names are those of eksctl's schema.

var eksctlGroupFields = &table{
	read: `name instanceType instanceTypes amiFamily minSize maxSize desiredCapacity availabilityZones localZones subnets volumeSize
		maxPodsPerNode spot propagateASGTags launchTemplate labels tags taints iam asgSuspendProcesses`,
	harmless: `additionalVolumes ami asgMetricsCollection classicLoadBalancerNames clusterDNS containerRuntime cpuCredits disableIMDSv1
		disablePodIMDS ebsOptimized efaEnabled enableDetailedMonitoring instanceName instancePrefix maxInstanceLifetime nodeRepairConfig placement
		privateNetworking releaseVersion securityGroups ssh targetGroupARNs updateConfig volumeEncrypted volumeIOPS volumeKmsKeyID volumeName
		volumeThroughput volumeType`,
	unsimulated: []unsimulated{
		{names: "outpostARN", bearing: OnGrowth},
		{names: "enclaveEnabled", bearing: OnNode},
		{names: "bottlerocket overrideBootstrapCommand preBootstrapCommands", bearing: OnNode, script: true},
	},
	blocks: map[string]*table{
		"capacityReservation":   capacityReservationFields,
		"instanceMarketOptions": marketFields,
		"kubeletExtraConfig":    kubeletFields,
		"instanceSelector":      {read: "vCPUs memory gpus cpuArchitecture", harmless: "allow deny neuron_devices"},
		"instancesDistribution": {
			read:     "instanceTypes onDemandBaseCapacity onDemandPercentageAboveBaseCapacity",
			harmless: "capacityRebalance maxPrice spotAllocationStrategy spotInstancePools",
		},
	},
}
