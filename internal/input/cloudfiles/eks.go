package cloudfiles

import (
	"cmp"
	"strings"
)

const (
	// EKSPoolLabel names a node's managed node group.
	EKSPoolLabel = "eks.amazonaws.com/nodegroup"
	// CapacityTypeLabel tells whether its nodes are spot instances.
	CapacityTypeLabel = "eks.amazonaws.com/capacityType"
)

// describedNodeGroup is aws eks describe-nodegroup.
type describedNodeGroup struct{ Nodegroup block[eksNodeGroup] }

func (d *describedNodeGroup) addTo(file *File, _ []byte) {
	d.Nodegroup.value.addTo(file, d.Nodegroup.text)
}

// eksNodeGroup is also Terraform's aws_eks_node_group.
type eksNodeGroup struct {
	NodegroupName, ClusterName string
	NodegroupARN, ARN          string
	Region                     string
	AMIType, CapacityType      string
	InstanceTypes              []string
	Subnets, SubnetIDs         []string
	DiskSize                   int32
	LaunchTemplate             block[launchReference]
	Labels, Tags               scalars
	Taints, Taint              taintList
	ScalingConfig              block[struct {
		MinSize              int32
		MaxSize, DesiredSize *int32
	}]
	Resources block[struct{ AutoScalingGroups []struct{ Name string } }]
}

func (g *eksNodeGroup) addTo(file *File, text []byte) {
	sizes := g.ScalingConfig.value
	pool := Pool{
		Platform: EKS, Cluster: g.ClusterName, Region: g.Region, Name: g.NodegroupName, ID: first(g.Resources.value.AutoScalingGroups).Name,
		MinSize: sizes.MinSize, MaxSize: sizes.MaxSize, TargetSize: sizes.DesiredSize, Subnets: either(g.Subnets, g.SubnetIDs),
		InstanceTypes: g.InstanceTypes, LaunchTemplate: g.LaunchTemplate.value.template(), Spot: g.CapacityType == "SPOT", Windows: isWindows(g.AMIType),
		DiskGiB: g.DiskSize, Labels: g.Labels.texts(), Taints: either(g.Taints, g.Taint), Unsimulated: eksNodeGroupFields.survey(text).settings,
		Tags: withPrefix(g.Tags.texts(), TemplateTag+"resources/"), // The autoscaler reads no other tag of a managed group.
	}
	if parts := strings.Split(cmp.Or(g.NodegroupARN, g.ARN), ":"); len(parts) > 3 {
		pool.Region = parts[3]
	}
	file.Pools = append(file.Pools, pool)
}

// CapacityType is the value of CapacityTypeLabel.
func (p Pool) CapacityType() string {
	if p.Spot {
		return "SPOT"
	}
	return "ON_DEMAND"
}
