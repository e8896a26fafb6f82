package cloudfiles

import (
	"cmp"
	"math"
	"regexp"
	"strconv"

	"k8s.io/utils/ptr"
)

type eksctlConfig struct {
	Metadata struct {
		Name, Region string
		Tags         scalars
	}
	AvailabilityZones             []string
	ManagedNodeGroups, NodeGroups []block[eksctlGroup]
	FargateProfiles               []fargateProfile
	Karpenter                     *struct{}
	AutoModeConfig                switched
}

type eksctlGroup struct {
	Name, InstanceType, AMIFamily          string
	InstanceTypes                          []string
	InstanceSelector                       *instanceSelector
	MinSize, MaxSize, DesiredCapacity      *int32
	AvailabilityZones, LocalZones, Subnets []string
	VolumeSize, MaxPodsPerNode             int32
	Spot, PropagateASGTags                 bool
	LaunchTemplate                         launchReference
	Labels, Tags                           scalars
	Taints                                 taintList
	KubeletExtraConfig                     kubeletConfig
	ASGSuspendProcesses                    []process
	IAM                                    struct{ WithAddonPolicies struct{ AutoScaler bool } }
	InstancesDistribution                  struct {
		distribution
		InstanceTypes []string
	}
}

type instanceSelector struct {
	VCPUs, GPUs     number
	Memory          scalar
	CPUArchitecture string
}

var inGiB = regexp.MustCompile(`(?i)^([\d.]+) ?(?:g|gi|gb|gib)?$`)

func (s *instanceSelector) least() *Requirements {
	memory, _ := strconv.ParseFloat(submatch(inGiB, string(s.Memory)), 64) // What is not a number leaves the size open.
	least := Requirements{CPUs: int32(s.VCPUs), MemoryMiB: int32(min(memory*1024, math.MaxInt32)), GPUs: int32(s.GPUs), Arm: s.CPUArchitecture == "arm64"}
	least.X86 = !least.Arm
	return least.orNil()
}

func (c *eksctlConfig) addTo(file *File, _ []byte) {
	for _, group := range c.ManagedNodeGroups {
		file.Pools = append(file.Pools, group.value.pool(EKS, c, group.text))
	}
	for _, group := range c.NodeGroups {
		file.Pools = append(file.Pools, group.value.pool(Eksctl, c, group.text))
	}
	for _, profile := range c.FargateProfiles {
		profile.addTo(file, nil)
	}
	file.addProvisioner(Karpenter, c.Karpenter != nil)
	file.addProvisioner(AutoMode, c.AutoModeConfig.Enabled)
}

func (g *eksctlGroup) pool(platform Platform, c *eksctlConfig, text []byte) Pool {
	pool := Pool{
		Platform: platform, Tool: ClusterFile, Cluster: c.Metadata.Name, Name: g.Name, Region: c.Metadata.Region,
		Zones: either(g.LocalZones, g.AvailabilityZones), Subnets: g.Subnets, LaunchTemplate: g.LaunchTemplate.template(),
		InstanceTypes: either(g.InstancesDistribution.InstanceTypes, g.InstanceTypes, listOf(g.InstanceType)),
		Spot:          g.Spot, Windows: isWindows(g.AMIFamily), DiskGiB: g.VolumeSize, MaxPods: g.MaxPodsPerNode,
		Labels: g.Labels.texts(), Taints: g.Taints, Unsimulated: eksctlGroupFields.survey(text).settings,
	}
	pool.inherit(g.KubeletExtraConfig.pool())
	pool.distribute(g.InstancesDistribution.distribution)
	pool.suspend(g.ASGSuspendProcesses)

	pool.MinSize = *cmp.Or(g.MinSize, g.DesiredCapacity, new(min(2, ptr.Deref(g.MaxSize, 2))))
	pool.InitialSize = ptr.Deref(g.DesiredCapacity, pool.MinSize)
	pool.MaxSize = cmp.Or(g.MaxSize, new(max(pool.InitialSize, pool.MinSize)))
	if len(g.Subnets) == 0 {
		pool.Zones = either(pool.Zones, c.AvailabilityZones)
	}

	ownTemplate := g.LaunchTemplate != launchReference{}
	if !ownTemplate {
		pool.DiskGiB = cmp.Or(pool.DiskGiB, 80)
	}
	switch {
	case len(pool.InstanceTypes) > 0:
	case g.InstanceSelector != nil && *g.InstanceSelector != (instanceSelector{}):
		pool.Requirements = g.InstanceSelector.least()
	case !ownTemplate:
		pool.InstanceTypes = listOf("m5.large")
	}

	pool.label("alpha.eksctl.io/cluster-name", pool.Cluster)
	pool.label("alpha.eksctl.io/nodegroup-name", pool.Name)
	pool.Tags = g.tags(pool, c)
	_, isEnabled := pool.Tags[EnabledTag]
	pool.Untagged = platform == Eksctl && !isEnabled
	return pool
}

// tags are those of the group that the autoscaler reads.
func (g *eksctlGroup) tags(pool Pool, c *eksctlConfig) map[string]string {
	switch {
	case pool.Platform == EKS && g.PropagateASGTags:
		return withPrefix(g.Tags.texts(), TemplateTag)
	case pool.Platform == EKS:
		return withPrefix(g.Tags.texts(), TemplateTag+"resources/")
	}

	tags := laidOver(c.Metadata.Tags.texts(), g.Tags.texts())
	if pool.Cluster != "" {
		tags = with(tags, "kubernetes.io/cluster/"+pool.Cluster, "owned")
		tags = with(tags, "alpha.eksctl.io/cluster-name", pool.Cluster)
	}
	if g.IAM.WithAddonPolicies.AutoScaler {
		tags = with(tags, EnabledTag, "true")
		tags = with(tags, "k8s.io/cluster-autoscaler/"+pool.Cluster, "owned")
	}
	if g.PropagateASGTags {
		for key, value := range pool.Labels {
			tags = with(tags, TemplateTag+"label/"+key, value)
		}
		for _, t := range pool.Taints { // eksctl leaves out the effect.
			tags = with(tags, TemplateTag+"taint/"+t.Key, cmp.Or(tags[TemplateTag+"taint/"+t.Key], t.Value))
		}
	}
	return tags
}
