package cloudfiles

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

type kopsCluster struct {
	Spec struct {
		Subnets    []kopsSubnet
		Networking struct{ Subnets []kopsSubnet }
	}
}

type kopsSubnet struct{ Name, Zone string }

func (c *kopsCluster) addTo(file *File) {
	for _, s := range either(c.Spec.Subnets, c.Spec.Networking.Subnets) {
		file.SubnetZones = with(file.SubnetZones, s.Name, s.Zone)
	}
}

type kopsGroup struct {
	Metadata struct {
		Name   string
		Labels scalars
	}
	Spec struct {
		Role, Manager, MachineType string
		MinSize, MaxSize           *int32
		Autoscale                  *bool
		Subnets, Zones             []string
		RootVolumeSize             int32
		MaxPrice                   scalar
		NodeLabels, CloudLabels    scalars
		Taints                     taintList
		Kubelet                    kubeletConfig
		MixedInstancesPolicy       struct {
			Instances         []string
			OnDemandAboveBase *int32
		}
	}
}

// kOps names a subnet after its zone, unless it is told otherwise.
var awsZone = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d[a-z]$`)

func (g *kopsGroup) addTo(file *File) {
	spec := &g.Spec
	if !strings.EqualFold(spec.Role, "Node") {
		return
	}
	pool := Pool{
		Platform: Kops, Tool: ClusterFile, Cluster: string(g.Metadata.Labels["kops.k8s.io/cluster"]), Name: g.Metadata.Name, MinSize: ptr.Deref(spec.MinSize, min(2, ptr.Deref(spec.MaxSize, 2))),
		Fixed: !ptr.Deref(spec.Autoscale, true) || spec.Manager == "Karpenter", Zones: spec.Zones, Subnets: spec.Subnets,
		InstanceTypes: either(spec.MixedInstancesPolicy.Instances, listOf(strings.ReplaceAll(spec.MachineType, ",", " "))),
		Spot:          spec.MaxPrice != "" || distribution{spec.MixedInstancesPolicy.OnDemandAboveBase}.isSpot(), DiskGiB: cmp.Or(spec.RootVolumeSize, 128),
		MaxPods: spec.Kubelet.MaxPods, KubeReserved: spec.Kubelet.KubeReserved.texts(), SystemReserved: spec.Kubelet.SystemReserved.texts(),
		Labels: with(spec.NodeLabels.texts(), "node-role.kubernetes.io/node", ""), Taints: spec.Taints, Tags: withPrefix(spec.CloudLabels.texts(), TemplateTag),
	}
	pool.InitialSize = pool.MinSize
	pool.MaxSize = cmp.Or(spec.MaxSize, new(max(2, pool.MinSize)))
	pool.label("kops.k8s.io/instancegroup", pool.Name)
	if instances.CloudOf(first(pool.InstanceTypes)) == instances.GCE {
		file.Pools = append(file.Pools, pool.byZone(true)...)
		return
	}
	if pool.Cluster != "" {
		pool.ID = pool.Name + "." + pool.Cluster
	}
	if awsZone.MatchString(first(pool.Subnets)) {
		pool.Zones = either(pool.Zones, pool.Subnets)
	}
	file.Pools = append(file.Pools, pool)
}
