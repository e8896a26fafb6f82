package cloudfiles

// The names are those of botocore's models of the APIs, and of the docs of Terraform's provider for AWS.

var autoScalingGroupFields = &table{
	read: `AutoScalingGroupName name MinSize MaxSize DesiredCapacity region AvailabilityZones VPCZoneIdentifier Instances Tags tag
		LaunchConfigurationName launch_configuration LaunchTemplate SuspendedProcesses`,
	harmless: `AutoScalingGroupARN arn id name_prefix AvailabilityZoneIds AvailabilityZoneDistribution AvailabilityZoneImpairmentPolicy
		CapacityRebalance Context CreatedTime DefaultCooldown DefaultInstanceWarmup DeletionProtection EnabledMetrics HealthCheckGracePeriod
		HealthCheckType InstanceLifecyclePolicy InstanceMaintenancePolicy LoadBalancerNames MaxInstanceLifetime NewInstancesProtectedFromScaleIn
		Operator PlacementGroup PredictedCapacity ServiceLinkedRoleARN TargetGroupARNs TerminationPolicies TrafficSources WarmPoolConfiguration
		WarmPoolSize force_delete force_delete_warm_pool ignore_failed_scaling_activities initial_lifecycle_hook instance_refresh load_balancers
		metrics_granularity min_elb_capacity protect_from_scale_in timeouts traffic_source wait_for_capacity_timeout wait_for_elb_capacity warm_pool`,
	unsimulated: []unsimulated{
		{names: "DesiredCapacityType", bearing: OnSizes, unless: "units"},
		{names: "Status", bearing: OnGrowth},
	},
	blocks: map[string]*table{
		"CapacityReservationSpecification": capacityReservationFields,
		"MixedInstancesPolicy": {blocks: map[string]*table{
			"InstancesDistribution": {
				read:     "OnDemandBaseCapacity OnDemandPercentageAboveBaseCapacity",
				harmless: "OnDemandAllocationStrategy SpotAllocationStrategy SpotInstancePools SpotMaxPrice",
			},
			"LaunchTemplate": {
				read: "LaunchTemplateSpecification",
				blocks: map[string]*table{"Overrides override": {
					read:     "InstanceType InstanceRequirements",
					harmless: "ImageId",
					unsimulated: []unsimulated{
						{names: "WeightedCapacity", bearing: OnSizes, unless: "1"},
						{names: "LaunchTemplateSpecification", bearing: OnNode},
					},
				}},
			},
		}},
	},
}

var capacityReservationFields = &table{unsimulated: []unsimulated{
	{names: "CapacityReservationPreference", bearing: OnGrowth, unless: "default none open capacity-reservations-first"},
	{names: "CapacityReservationTarget", bearing: OnGrowth},
}}

var marketFields = &table{
	harmless:    "SpotOptions",
	unsimulated: []unsimulated{{names: "MarketType", bearing: OnGrowth, unless: "spot"}},
}

var launchFields = &table{
	read: "id LaunchConfigurationName name InstanceType InstanceRequirements SpotPrice BlockDeviceMappings root_block_device",
	harmless: `AssociatePublicIpAddress ClassicLinkVPCId ClassicLinkVPCSecurityGroups CreatedTime CreditSpecification DisableApiStop
		DisableApiTermination EbsOptimized ElasticGpuSpecifications ElasticInferenceAccelerators HibernationOptions IamInstanceProfile ImageId
		InstanceInitiatedShutdownBehavior InstanceMonitoring KernelId KeyName LaunchConfigurationARN LicenseSpecifications MaintenanceOptions
		MetadataOptions Monitoring NetworkInterfaces NetworkPerformanceOptions Operator Placement PlacementTenancy PrivateDnsNameOptions RamDiskId
		SecondaryInterfaces SecurityGroupIds SecurityGroups TagSpecifications arn default_version description ebs_block_device
		elastic_inference_accelerator enable_monitoring ephemeral_block_device latest_version license_specification name_prefix region
		security_group_names tags tags_all update_default_version vpc_classic_link_id vpc_classic_link_security_groups vpc_security_group_ids`,
	unsimulated: []unsimulated{
		{names: "EnclaveOptions", bearing: OnNode},
		{names: "UserData user_data_base64", bearing: OnNode, script: true},
	},
	blocks: map[string]*table{
		"CapacityReservationSpecification": capacityReservationFields,
		"InstanceMarketOptions":            marketFields,
		"CpuOptions": {
			harmless:    "AmdSevSnp NestedVirtualization",
			unsimulated: []unsimulated{{names: "CoreCount ThreadsPerCore", bearing: OnNode}},
		},
	},
}

var eksNodeGroupFields = &table{
	read: `nodegroupName clusterName nodegroupArn arn region amiType instanceTypes subnets subnet_ids diskSize launchTemplate labels tags
		taints taint resources`,
	harmless: `createdAt modifiedAt health nodeRepairConfig nodeRole releaseVersion remoteAccess updateConfig version warmPoolConfig
		force_update_version id node_group_name_prefix node_role_arn tags_all timeouts`,
	unsimulated: []unsimulated{
		{names: "capacityType", bearing: OnGrowth, unless: "ON_DEMAND SPOT"},
		{names: "status", bearing: OnGrowth, unless: "ACTIVE CREATING UPDATING"},
	},
	blocks: map[string]*table{"scalingConfig": {read: "minSize maxSize desiredSize"}},
}
