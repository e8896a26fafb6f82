package cloudfiles

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
)

// gkeClusters is the API's own list.
type gkeClusters struct{ Clusters []gkeCluster }

func (l *gkeClusters) addTo(file *File) {
	for _, cluster := range l.Clusters {
		cluster.addTo(file)
	}
}

// gkeCluster is gcloud container clusters describe, and Terraform's google_container_cluster.
type gkeCluster struct {
	Name, Location           string
	Locations, NodeLocations []string
	NodePools, NodePool      []gkePool
	DefaultMaxPodsConstraint struct{ MaxPodsPerNode number }
	RemoveDefaultNodePool    bool
	InitialNodeCount         int32
	NodeConfig               block[gkeNodeConfig]
}

func (c *gkeCluster) addTo(file *File) {
	var planned []gkePool
	if c.NodeConfig.given { // A plan does not list the pool that comes with the cluster.
		planned = []gkePool{{Name: "default-pool", InitialNodeCount: c.InitialNodeCount, NodeConfig: c.NodeConfig}}
	}
	for _, pool := range either(c.NodePools, c.NodePool, planned) {
		if c.RemoveDefaultNodePool && pool.Name == "default-pool" {
			continue
		}
		pool.Cluster = c.Name
		pool.Location = c.Location
		pool.Locations = either(pool.Locations, pool.NodeLocations, c.Locations, c.NodeLocations)
		pool.MaxPodsPerNode = cmp.Or(pool.MaxPodsPerNode, c.DefaultMaxPodsConstraint.MaxPodsPerNode)
		pool.addTo(file)
	}
}

// gkePool is an item of gcloud container node-pools list, and Terraform's google_container_node_pool.
type gkePool struct {
	Name, Cluster, Location  string
	Locations, NodeLocations []string
	InstanceGroupURLs        []string
	InitialNodeCount         int32
	NodeCount                int32
	MaxPodsPerNode           number
	MaxPodsConstraint        struct{ MaxPodsPerNode number }
	Config, NodeConfig       block[gkeNodeConfig]
	Autoscaling              block[struct {
		Enabled                              *bool
		MinNodeCount, MaxNodeCount           int32
		TotalMinNodeCount, TotalMaxNodeCount int32
	}]
}

type gkeNodeConfig struct {
	MachineType, ImageType         string
	DiskSizeGB                     int32
	Spot, Preemptible              bool
	Labels                         scalars
	Taints, Taint                  taintList
	Accelerators, GuestAccelerator []struct {
		AcceleratorType, Type   string
		AcceleratorCount, Count number
	}
}

var (
	zoneInURL = regexp.MustCompile(`/zones/([^/]+)/`)
	gceZone   = regexp.MustCompile(`\d-[a-z]$`)
)

func (g *gkePool) addTo(file *File) {
	config := g.Config.value
	sizes := g.Autoscaling.value
	if g.NodeConfig.given {
		config = g.NodeConfig.value
	}
	pool := Pool{
		Platform: GKE, Cluster: g.Cluster[strings.LastIndexByte(g.Cluster, '/')+1:], Name: g.Name, Zones: either(g.Locations, g.NodeLocations),
		MinSize: sizes.MinNodeCount, MaxSize: &sizes.MaxNodeCount, Fixed: !ptr.Deref(sizes.Enabled, sizes.MaxNodeCount+sizes.TotalMaxNodeCount > 0),
		InstanceTypes: listOf(config.MachineType), Spot: config.Spot || config.Preemptible, Windows: isWindows(config.ImageType), DiskGiB: config.DiskSizeGB,
		MaxPods: int32(cmp.Or(g.MaxPodsConstraint.MaxPodsPerNode, g.MaxPodsPerNode)), Labels: config.Labels.texts(), Taints: either(config.Taints, config.Taint),
	}
	if sizes.TotalMaxNodeCount > 0 {
		pool.MinSize = sizes.TotalMinNodeCount
		pool.MaxSize = &sizes.TotalMaxNodeCount
	}
	pool.InitialSize = pool.MinSize
	if pool.Fixed {
		pool.InitialSize = cmp.Or(g.NodeCount, g.InitialNodeCount)
	}
	pool.label("cloud.google.com/gke-nodepool", g.Name)
	for label, is := range map[string]bool{"cloud.google.com/gke-spot": config.Spot, "cloud.google.com/gke-preemptible": config.Preemptible} {
		if is {
			pool.label(label, "true")
		}
	}
	for _, accelerator := range either(config.Accelerators, config.GuestAccelerator) {
		if count := cmp.Or(accelerator.AcceleratorCount, accelerator.Count); count > 0 {
			pool.GPUs += int32(count)
			pool.label("cloud.google.com/gke-accelerator", cmp.Or(accelerator.AcceleratorType, accelerator.Type))
		}
	}
	if pool.GPUs > 0 {
		pool.taint("nvidia.com/gpu=present:NoSchedule")
	}
	ids := map[string]string{}
	var zones []string
	for _, url := range g.InstanceGroupURLs {
		if zone := zoneInURL.FindStringSubmatch(url); zone != nil && ids[zone[1]] == "" {
			ids[zone[1]] = strings.Replace(url, "/instanceGroupManagers/", "/instanceGroups/", 1)
			zones = append(zones, zone[1])
		}
	}
	pool.Zones = either(pool.Zones, zones)
	if gceZone.MatchString(g.Location) {
		pool.Zones = either(pool.Zones, listOf(g.Location))
	} else {
		pool.Region = g.Location
	}
	for _, zonal := range pool.byZone(sizes.TotalMaxNodeCount > 0 && !pool.Fixed) {
		zonal.ID = ids[first(zonal.Zones)]
		file.Pools = append(file.Pools, zonal)
	}
}

// byZone makes a pool of each zone. If the sizes are totals, each gets an even share.
func (p Pool) byZone(totals bool) (pools []Pool) {
	zones := int32(len(p.Zones))
	if zones < 2 {
		return []Pool{p}
	}
	for i := range zones {
		zonal := p
		zonal.Zonal = true
		zonal.Zones = p.Zones[i : i+1]
		zonal.SharedLimit = totals && p.Platform == GKE
		if totals {
			share := func(total int32) int32 { return int32((int64(total) + int64(zones-1-i)) / int64(zones)) }
			zonal.MinSize = share(p.MinSize)
			zonal.MaxSize = new(share(*p.MaxSize))
			zonal.InitialSize = share(p.InitialSize)
		}
		pools = append(pools, zonal)
	}
	return pools
}

// gceMachineType is an item of gcloud compute machine-types list.
type gceMachineType struct {
	Name, Architecture  string
	GuestCPUs, MemoryMB int32
	Accelerators        []struct {
		GuestAcceleratorType  string
		GuestAcceleratorCount int32
	}
}

// Older lists have no architecture.
var gceArmFamily = regexp.MustCompile(`^([a-z]\da|a4x)-`)

func (m *gceMachineType) addTo(file *File) {
	t := instances.Type{
		Cloud: instances.GCE, Name: m.Name, CPUs: int64(m.GuestCPUs), MemoryMiB: int64(m.MemoryMB), Arm: m.Architecture == "ARM64" || gceArmFamily.MatchString(m.Name),
	}
	if gpu := first(m.Accelerators); strings.HasPrefix(gpu.GuestAcceleratorType, "nvidia-") {
		t.GPUs = int64(gpu.GuestAcceleratorCount)
		t.GPUType = gpu.GuestAcceleratorType
	}
	file.Types = append(file.Types, t)
}
