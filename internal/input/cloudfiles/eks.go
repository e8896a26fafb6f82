package cloudfiles

import (
	"cmp"
	"strings"

	"k8s.io/utils/ptr"
)

// EKSPoolLabel names a node's managed node group.
const EKSPoolLabel = "eks.amazonaws.com/nodegroup"

// describedNodeGroup is aws eks describe-nodegroup.
type describedNodeGroup struct{ Nodegroup eksNodeGroup }

func (d *describedNodeGroup) addTo(file *File) { d.Nodegroup.addTo(file) }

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

func (g *eksNodeGroup) addTo(file *File) {
	sizes := g.ScalingConfig.value
	pool := Pool{
		Platform: EKS, Cluster: g.ClusterName, Region: g.Region, Name: g.NodegroupName, ID: first(g.Resources.value.AutoScalingGroups).Name,
		MinSize: sizes.MinSize, MaxSize: sizes.MaxSize, TargetSize: sizes.DesiredSize, Subnets: either(g.Subnets, g.SubnetIDs),
		InstanceTypes: g.InstanceTypes, LaunchTemplate: g.LaunchTemplate.value.template(), Spot: g.CapacityType == "SPOT", Windows: isWindows(g.AMIType),
		DiskGiB: g.DiskSize, Labels: g.Labels.texts(), Taints: either(g.Taints, g.Taint),
		Tags: withPrefix(g.Tags.texts(), TemplateTag+"resources/"), // The autoscaler reads no other tag of a managed group.
	}
	if parts := strings.Split(cmp.Or(g.NodegroupARN, g.ARN), ":"); len(parts) > 3 {
		pool.Region = parts[3]
	}
	file.Pools = append(file.Pools, pool)
}

type eksctlConfig struct {
	Metadata                      struct{ Name, Region string }
	AvailabilityZones             []string
	ManagedNodeGroups, NodeGroups []eksctlGroup
}

type eksctlGroup struct {
	Name, InstanceType, AMIFamily     string
	InstanceTypes                     []string
	InstanceSelector                  map[string]any
	MinSize, MaxSize, DesiredCapacity *int32
	AvailabilityZones, Subnets        []string
	VolumeSize, MaxPodsPerNode        int32
	Spot, PropagateASGTags            bool
	LaunchTemplate                    launchReference
	Labels, Tags                      scalars
	Taints                            taintList
	KubeletExtraConfig                kubeletConfig
	InstancesDistribution             struct {
		distribution
		InstanceTypes []string
	}
}

type kubeletConfig struct {
	MaxPods                      int32
	KubeReserved, SystemReserved scalars
}

func (c *eksctlConfig) addTo(file *File) {
	for _, group := range c.ManagedNodeGroups {
		file.Pools = append(file.Pools, group.pool(EKS, c))
	}
	for _, group := range c.NodeGroups {
		file.Pools = append(file.Pools, group.pool(Eksctl, c))
	}
}

func (g *eksctlGroup) pool(platform Platform, c *eksctlConfig) Pool {
	pool := Pool{
		Platform: platform, Tool: ClusterFile, Cluster: c.Metadata.Name, Name: g.Name, Region: c.Metadata.Region, Zones: g.AvailabilityZones, Subnets: g.Subnets,
		MinSize:       *cmp.Or(g.MinSize, g.DesiredCapacity, new(min(2, ptr.Deref(g.MaxSize, 2)))),
		InstanceTypes: either(g.InstancesDistribution.InstanceTypes, g.InstanceTypes, listOf(g.InstanceType)), LaunchTemplate: g.LaunchTemplate.template(),
		Spot: g.Spot || g.InstancesDistribution.isSpot(), Windows: isWindows(g.AMIFamily), DiskGiB: g.VolumeSize,
		MaxPods: cmp.Or(g.MaxPodsPerNode, g.KubeletExtraConfig.MaxPods), KubeReserved: g.KubeletExtraConfig.KubeReserved.texts(),
		SystemReserved: g.KubeletExtraConfig.SystemReserved.texts(), Labels: g.Labels.texts(), Taints: g.Taints, Tags: withPrefix(g.Tags.texts(), TemplateTag),
	}
	pool.InitialSize = ptr.Deref(g.DesiredCapacity, pool.MinSize)
	pool.MaxSize = cmp.Or(g.MaxSize, new(max(pool.InitialSize, pool.MinSize)))
	if len(g.Subnets) == 0 {
		pool.Zones = either(pool.Zones, c.AvailabilityZones)
	}
	if pool.LaunchTemplate == (LaunchTemplate{}) {
		pool.DiskGiB = cmp.Or(pool.DiskGiB, 80)
		if len(g.InstanceSelector) == 0 {
			pool.InstanceTypes = either(pool.InstanceTypes, listOf("m5.large"))
		}
	}
	pool.label("alpha.eksctl.io/cluster-name", pool.Cluster)
	pool.label("alpha.eksctl.io/nodegroup-name", pool.Name)
	switch {
	case platform == EKS && !g.PropagateASGTags:
		pool.Tags = withPrefix(pool.Tags, TemplateTag+"resources/")
	case platform == Eksctl && g.PropagateASGTags:
		for key, value := range pool.Labels {
			pool.Tags = with(pool.Tags, TemplateTag+"label/"+key, value)
		}
		for _, t := range pool.Taints { // eksctl leaves out the effect.
			pool.Tags = with(pool.Tags, TemplateTag+"taint/"+t.Key, cmp.Or(pool.Tags[TemplateTag+"taint/"+t.Key], t.Value))
		}
	}
	return pool
}
