package cloudfiles

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
)

// gkeClusters is the API's own list.
type gkeClusters struct{ Clusters []gkeCluster }

func (l *gkeClusters) addTo(file *File, text []byte) {
	for _, cluster := range l.Clusters {
		cluster.addTo(file, text)
	}
}

// gkeCluster is gcloud container clusters describe, and Terraform's google_container_cluster.
type gkeCluster struct {
	Name, Location                  string
	Locations, NodeLocations        []string
	NodePools, NodePool             []block[gkePool]
	DefaultMaxPodsConstraint        struct{ MaxPodsPerNode number }
	DefaultMaxPodsPerNode           number
	RemoveDefaultNodePool           bool
	InitialNodeCount                int32
	NodeConfig                      block[gkeNodeConfig]
	Autoscaling, ClusterAutoscaling block[gkeAutoscaling]
	Autopilot                       switched
	EnableAutopilot                 bool
	WorkloadIdentityConfig          block[struct{ WorkloadPool string }]
	NetworkConfig                   struct{ DatapathProvider string }
	DatapathProvider                string
	NodePoolDefaults                block[struct {
		NodeConfigDefaults block[struct{ GCFSConfig block[switched] }]
	}]
}

// dataplaneV2 runs no kube-proxy.
const dataplaneV2 = "ADVANCED_DATAPATH"

type gkeAutoscaling struct {
	EnableNodeAutoprovisioning, Enabled bool
	ResourceLimits                      []struct {
		ResourceType     string
		Minimum, Maximum scalar
	}
}

func (c *gkeCluster) addTo(file *File, _ []byte) {
	file.ClusterDefaults = append(file.ClusterDefaults, c.defaults())
	c.addAutoscalerTo(file)

	var pools []Pool
	for _, listed := range either(c.NodePools, c.NodePool) {
		pools = append(pools, listed.value.pool(listed.text))
	}
	if len(pools) == 0 && c.NodeConfig.given { // A plan does not list the pool that comes with the cluster.
		planned := gkePool{Name: "default-pool", InitialNodeCount: c.InitialNodeCount, NodeConfig: c.NodeConfig}
		pools = []Pool{planned.pool(fmt.Appendf(nil, `{"node_config": %s}`, c.NodeConfig.text))}
	}
	for _, pool := range pools {
		if !c.RemoveDefaultNodePool || pool.Name != "default-pool" {
			pool.Cluster = c.Name
			file.Pools = append(file.Pools, pool)
		}
	}
}

func (c *gkeCluster) defaults() Pool {
	defaults := Pool{
		Platform: GKE, Cluster: c.Name, Zones: either(c.Locations, c.NodeLocations),
		MaxPods:     int32(cmp.Or(c.DefaultMaxPodsConstraint.MaxPodsPerNode, c.DefaultMaxPodsPerNode)),
		NoKubeProxy: cmp.Or(c.NetworkConfig.DatapathProvider, c.DatapathProvider) == dataplaneV2,
	}
	switch {
	case !gceZone.MatchString(c.Location):
		defaults.Region = c.Location
	case !slices.Contains(defaults.Zones, c.Location): // Terraform's node_locations leave out a zonal cluster's own zone.
		defaults.Zones = slices.Concat([]string{c.Location}, defaults.Zones)
	}

	// These are for the pools that are yet to be made. One that exists has its own values.
	if len(c.NodePools) == 0 && c.WorkloadIdentityConfig.value.WorkloadPool != "" {
		defaults.MetadataServer = new(true)
	}
	if len(c.NodePools) == 0 && c.NodePoolDefaults.value.NodeConfigDefaults.value.GCFSConfig.value.Enabled {
		defaults.ImageStreaming = new(true)
	}
	return defaults
}

var gkeLimitFlags = map[string]string{"cpu": "cores-total", "memory": "memory-total"}

func (c *gkeCluster) addAutoscalerTo(file *File) {
	given := c.Autoscaling
	if c.ClusterAutoscaling.given {
		given = c.ClusterAutoscaling
	}
	provisions := given.value.EnableNodeAutoprovisioning || given.value.Enabled
	file.addProvisioner(AutoProvisioning, provisions || c.Autopilot.Enabled || c.EnableAutopilot)

	own := newAutoscaler(gkeAutoscalerFields, given.text)
	for _, limit := range given.value.ResourceLimits {
		if !provisions || isUnset(string(limit.Maximum)) { // The limits belong to auto-provisioning, and then hold for every pool.
			continue
		}
		bounds := string(cmp.Or(limit.Minimum, "0") + ":" + limit.Maximum)
		if flag := gkeLimitFlags[limit.ResourceType]; flag != "" {
			own.set(flag, bounds)
		} else {
			own.set("gpu-total", limit.ResourceType+":"+bounds)
		}
	}
	if len(own.Flags)+len(own.Unsimulated) > 0 {
		file.Autoscaler = own
	}
}

// gkePool is an item of gcloud container node-pools list, and Terraform's google_container_node_pool.
type gkePool struct {
	Name, Cluster, Location  string
	Locations, NodeLocations []string
	InstanceGroupURLs        []string
	InitialNodeCount         int32
	NodeCount                *int32
	MaxPodsPerNode           number
	MaxPodsConstraint        struct{ MaxPodsPerNode number }
	Config, NodeConfig       block[gkeNodeConfig]
	NetworkConfig            block[struct{ DatapathProvider string }]
	Autoscaling              block[struct {
		Enabled                              *bool
		Autoprovisioned                      bool
		MinNodeCount, MaxNodeCount           int32
		TotalMinNodeCount, TotalMaxNodeCount int32
		LocationPolicy                       string
	}]
}

var (
	zoneInURL = regexp.MustCompile(`/zones/([^/]+)/`)
	gceZone   = regexp.MustCompile(`\d-[a-z]$`)
)

func (g *gkePool) addTo(file *File, text []byte) { file.Pools = append(file.Pools, g.pool(text)) }

func (g *gkePool) pool(text []byte) Pool {
	pool := Pool{
		Platform: GKE, Cluster: lastPart(g.Cluster), Name: g.Name, MaxPods: int32(cmp.Or(g.MaxPodsConstraint.MaxPodsPerNode, g.MaxPodsPerNode)),
		NoKubeProxy: g.NetworkConfig.value.DatapathProvider == dataplaneV2, Unsimulated: gkePoolFields.survey(text).settings,
	}
	config := g.Config.value
	if g.NodeConfig.given {
		config = g.NodeConfig.value
	}
	config.describe(&pool)
	pool.label(GKEPoolLabel, g.Name)
	g.setSizes(&pool)
	g.setZones(&pool)
	return pool
}

func (g *gkePool) setSizes(pool *Pool) {
	sizes := g.Autoscaling.value
	pool.Fixed = !ptr.Deref(sizes.Enabled, sizes.MaxNodeCount+sizes.TotalMaxNodeCount > 0)
	pool.AnyZone = sizes.LocationPolicy == "ANY"
	pool.MinSize = sizes.MinNodeCount
	pool.MaxSize = &sizes.MaxNodeCount
	if sizes.TotalMaxNodeCount > 0 && !pool.Fixed {
		pool.TotalSizes = true
		pool.MinSize = sizes.TotalMinNodeCount
		pool.MaxSize = &sizes.TotalMaxNodeCount
	}

	pool.InitialSize = pool.MinSize
	if pool.Fixed {
		pool.InitialSize = ptr.Deref(g.NodeCount, g.InitialNodeCount)
	}
	if sizes.Autoprovisioned {
		pool.Provisioner = AutoProvisioning
	}
}

func (g *gkePool) setZones(pool *Pool) {
	var zones []string
	for _, url := range g.InstanceGroupURLs {
		if zone := submatch(zoneInURL, url); zone != "" && pool.ZoneIDs[zone] == "" {
			pool.ZoneIDs = with(pool.ZoneIDs, zone, strings.Replace(url, "/instanceGroupManagers/", "/instanceGroups/", 1))
			zones = append(zones, zone)
		}
	}
	pool.Zones = either(g.Locations, g.NodeLocations, zones)
	if gceZone.MatchString(g.Location) {
		pool.ClusterZone = g.Location
	} else {
		pool.Region = g.Location
	}
}
