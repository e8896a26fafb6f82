package flags

// cloudLabels are those in which, under each --cloud-provider, groups may differ and still be balanced.
var cloudLabels = map[string][]string{
	"aws": {
		"alpha.eksctl.io/instance-id", "alpha.eksctl.io/nodegroup-name", "eks.amazonaws.com/nodegroup",
		"k8s.amazonaws.com/eniConfig", "lifecycle", "topology.ebs.csi.aws.com/zone", "topology.k8s.aws/zone-id",
	},
	"azure": {
		"agentpool", "aksEngineVersion", "creationSource", "kubernetes.azure.com/agentpool", "kubernetes.azure.com/consolidated-additional-properties",
		"kubernetes.azure.com/node-image-version", "poolName", "resourceNameSuffix", "topology.disk.csi.azure.com/zone",
	},
	"gce": {"topology.gke.io/zone"},
}
