package cloudfiles

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

type kopsCluster struct {
	Metadata struct{ Name string }
	Spec     struct {
		// CloudProvider is a name, and in later versions of the API an object.
		CloudProvider     any
		Subnets           []kopsSubnet
		CloudLabels       scalars
		Kubelet           block[kubeletConfig]
		ClusterAutoscaler block[kopsAutoscaler]
		Networking        struct {
			Subnets   []kopsSubnet
			AmazonVPC *struct{}
			Cilium    struct{ IPAM string }
		}
	}
}

type kopsSubnet struct{ Name, Zone string }

type kopsAutoscaler struct {
	Enabled                      bool
	CreatePriorityExpanderConfig *bool
	CustomPriorityExpanderConfig map[int32][]string
}

func (c *kopsCluster) addTo(file *File, _ []byte) {
	spec := &c.Spec
	for _, s := range either(spec.Subnets, spec.Networking.Subnets) {
		file.SubnetZones = with(file.SubnetZones, s.Name, s.Zone)
	}

	defaults := spec.Kubelet.value.pool()
	defaults.Platform = Kops
	defaults.Cluster = c.Metadata.Name
	defaults.PodsByInterfaces = spec.Networking.AmazonVPC != nil || spec.Networking.Cilium.IPAM == "eni"
	defaults.Tags = shareableTags(spec.CloudLabels.texts())
	for _, setting := range kubeletFields.survey(spec.Kubelet.text).settings {
		setting.Field = "the Cluster's kubelet." + setting.Field
		defaults.Unsimulated = append(defaults.Unsimulated, setting)
	}
	file.ClusterDefaults = append(file.ClusterDefaults, defaults)

	if spec.ClusterAutoscaler.value.Enabled {
		file.Autoscaler = c.autoscaler()
	}
}

func (c *kopsCluster) autoscaler() *Autoscaler {
	given := c.Spec.ClusterAutoscaler
	own := newAutoscaler(kopsAutoscalerFields, given.text, "--expander=random", "--cordon-node-before-terminating=true")
	provider, _ := c.Spec.CloudProvider.(string)
	own.set("cloud-provider", provider)
	if slices.Contains(own.Flags, "--expander=priority") && ptr.Deref(given.value.CreatePriorityExpanderConfig, true) {
		own.Priorities = given.value.CustomPriorityExpanderConfig
		own.RanksPools = len(own.Priorities) == 0
	}
	return own
}

type kopsGroup struct {
	Metadata struct {
		Name   string
		Labels scalars
	}
	Spec block[kopsGroupSpec]
}

type kopsGroupSpec struct {
	Role, Manager, MachineType string
	MinSize, MaxSize           *int32
	Autoscale                  *bool
	AutoscalePriority          int32
	Subnets, Zones             []string
	RootVolumeSize             int32
	RootVolume                 struct{ Size int32 }
	MaxPrice                   scalar
	GCPProvisioningModel       string
	NodeLabels, CloudLabels    scalars
	Taints                     taintList
	Kubelet                    kubeletConfig
	SuspendProcesses           []process
	GuestAccelerators          []struct{ AcceleratorCount int32 }
	MixedInstancesPolicy       struct {
		Instances            []string
		InstanceRequirements struct{ CPU, Memory struct{ Min, Max scalar } }
		OnDemandBase         int32
		OnDemandAboveBase    *int32
	}
}

// kOps names a subnet after its zone, unless it is told otherwise.
var awsZone = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d[a-z]$`)

func (g *kopsGroup) addTo(file *File, _ []byte) {
	spec := &g.Spec.value
	if !strings.EqualFold(spec.Role, "Node") {
		return
	}
	pool := Pool{
		Platform: Kops, Tool: ClusterFile, Cluster: string(g.Metadata.Labels["kops.k8s.io/cluster"]), Name: g.Metadata.Name,
		Zones: spec.Zones, Subnets: spec.Subnets, Spot: spec.MaxPrice != "" || spec.GCPProvisioningModel == "SPOT",
		DiskGiB: cmp.Or(spec.RootVolumeSize, spec.RootVolume.Size, 128), GPUs: first(spec.GuestAccelerators).AcceleratorCount,
		Labels: with(spec.NodeLabels.texts(), "node-role.kubernetes.io/node", ""), Taints: spec.Taints, Tags: withPrefix(spec.CloudLabels.texts(), TemplateTag),
		Unsimulated: kopsGroupFields.survey(g.Spec.text).settings,
	}
	pool.label("kops.k8s.io/instancegroup", pool.Name)
	pool.inherit(spec.Kubelet.pool())
	pool.suspend(spec.SuspendProcesses)
	spec.setTypes(&pool)
	spec.setSizes(&pool)

	if instances.CloudOf(first(pool.InstanceTypes)) == instances.GCE {
		file.Pools = append(file.Pools, pool.sharedByZone()...)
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

func (s *kopsGroupSpec) setTypes(pool *Pool) {
	mixed := s.MixedInstancesPolicy
	pool.distribute(distribution{mixed.OnDemandBase, mixed.OnDemandAboveBase})
	least := Requirements{CPUs: amountIn(mixed.InstanceRequirements.CPU.Min, 1), MemoryMiB: amountIn(mixed.InstanceRequirements.Memory.Min, 1<<20)}
	least.MostCPUs = amountIn(mixed.InstanceRequirements.CPU.Max, 1)
	least.MostMemoryMiB = amountIn(mixed.InstanceRequirements.Memory.Max, 1e6) // kOps sends megabytes as MiB.
	pool.Requirements = least.orNil()
	if pool.Requirements == nil {
		pool.InstanceTypes = either(mixed.Instances, listOf(strings.ReplaceAll(s.MachineType, ",", " ")))
	}
}

// An exponent could make a quantity take very long to parse.
var plainQuantity = regexp.MustCompile(`^[\d.]{1,15}[A-Za-z]{0,2}$`)

// amountIn is 0 for what is not a quantity.
func amountIn(text scalar, unit int64) int32 {
	amount, _ := resource.ParseQuantity(plainQuantity.FindString(string(text)))
	return int32(min(amount.Value()/unit, math.MaxInt32))
}

func (s *kopsGroupSpec) setSizes(pool *Pool) {
	pool.MinSize = ptr.Deref(s.MinSize, min(2, ptr.Deref(s.MaxSize, 2)))
	pool.MaxSize = cmp.Or(s.MaxSize, new(max(2, pool.MinSize)))
	pool.InitialSize = pool.MinSize
	pool.Fixed = !ptr.Deref(s.Autoscale, true) || s.Manager == Karpenter
	if s.Autoscale != nil {
		pool.Priority = &s.AutoscalePriority
	}
	if s.Manager == Karpenter && s.MinSize == nil { // With a minSize, Karpenter keeps just so many nodes.
		pool.Provisioner = Karpenter
	}
}

// sharedByZone gives each zone an even share of the sizes, as kOps does on Google Cloud.
func (p Pool) sharedByZone() []Pool {
	pools := p.byZone()
	for i := range pools {
		pools[i].MinSize = share(p.MinSize, i, len(pools))
		pools[i].MaxSize = new(share(*p.MaxSize, i, len(pools)))
		pools[i].InitialSize = pools[i].MinSize
	}
	return pools
}
