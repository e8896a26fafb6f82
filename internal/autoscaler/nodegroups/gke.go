package nodegroups

import (
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// A GKE pool has an instance group in each of its zones, named gke-CLUSTER-POOL-HASH-grp.
const gkePoolLabel = cloudfiles.GKEPoolLabel

var instanceGroupURL = regexp.MustCompile(`(?:^|/)zones/([^/]+)/instanceGroup(?:Manager)?s/([^/]+)$`)

// gkePool is gke-CLUSTER-POOL, which a pool's groups share. It is empty outside GKE.
func (id parsedID) gkePool() string {
	if name := withoutHash(id.nodePrefix); strings.HasPrefix(name, "gke-") {
		return name
	}
	return ""
}

// gkeGroups lists a pool's groups. Nothing marks where the cluster's name ends and the pool's begins,
// so a node that has GKE's own name must agree, and otherwise the shortest name that fits is taken.
func gkeGroups(groups []*Group, pool, nodeName string) []*Group {
	shortest := ""
	for _, group := range groups {
		name := withoutHash(group.parsed.nodePrefix)
		fits := strings.HasSuffix(name, "-"+pool) && (!strings.HasPrefix(nodeName, "gke-") || strings.HasPrefix(nodeName, name+"-"))
		if fits && (shortest == "" || len(name) < len(shortest)) {
			shortest = name
		}
	}
	return filter(groups, func(group *Group) bool { return shortest != "" && withoutHash(group.parsed.nodePrefix) == shortest })
}

// splitByZone makes a group named POOL/ZONE for each zone of a GKE pool. Any other pool is one group.
func splitByZone(pool string, nodes []*v1.Node) (groups []*Group) {
	zones := zonesOf(nodes)
	if len(zones) < 2 || nodes[0].Labels[gkePoolLabel] != pool {
		return []*Group{{ID: pool, Members: nodes}}
	}
	for i, zone := range zones {
		members := filter(nodes, func(node *v1.Node) bool { return zoneOf(node) == zone || zoneOf(node) == "" && i == 0 })
		groups = append(groups, &Group{ID: pool + "/" + zone, Members: members})
	}
	return groups
}

// zonalName is what splitByZone would call a node's group. It is empty outside GKE.
func zonalName(node *v1.Node) string {
	if pool := node.Labels[gkePoolLabel]; pool != "" {
		return pool + "/" + zoneOf(node)
	}
	return ""
}

// copyTemplatesAcrossZones gives an empty zone of a GKE pool the node of another zone, since a pool has one machine type.
func (f *finder) copyTemplatesAcrossZones() {
	examples := map[string]*v1.Node{}
	for _, group := range f.groups {
		if at := slices.IndexFunc(group.Members, isUsable); at >= 0 && group.parsed.gkePool() != "" {
			examples[group.parsed.gkePool()] = group.Members[at]
		}
	}
	var copied []string
	for _, group := range f.groups {
		if example := examples[group.parsed.gkePool()]; example != nil && len(group.Members) == 0 && group.Info.Template == nil {
			group.Info.Template = f.templateInZone(group.parsed.zone, example)
			copied = append(copied, group.ID)
			group.example = group.Info.Template.Node
			group.setPrice(f.Prices.Of(example, false))
		}
	}
	f.warnOf(diag.Simulated, copied, "new nodes are assumed to be like those of the same pool in another zone for %s")
}

// joinZonesOfPools is for GKE's own autoscaler, which always balances the zones of a pool.
func (f *finder) joinZonesOfPools() {
	var anyZone []string
	for _, group := range f.groups {
		name := f.gkePoolOf(group)
		if name == "" {
			continue
		}
		group.Info.Pool = name
		if pool := group.pool; pool != nil {
			group.Info.PoolSizes = pool.TotalSizes && !group.sizedByFlag
			if pool.AnyZone && pool.Zonal && !pool.Fixed && !slices.Contains(anyZone, name) {
				anyZone = append(anyZone, name)
			}
		}
	}

	f.warnOf(diag.Simulated, anyZone, "new nodes are shared evenly among the zones of %s, though under the location policy ANY they go where the cloud has capacity")
}

// gkePoolOf is empty unless GKE's own autoscaler resizes the group.
func (f *finder) gkePoolOf(group *Group) string {
	switch {
	case f.managerOf(group) != cloudfiles.GKE:
		return ""
	case group.pool != nil:
		return group.pool.Name
	}
	return group.example.Labels[gkePoolLabel]
}

func isUsable(node *v1.Node) bool { return isReady(node) && !node.Spec.Unschedulable }

func (f *finder) templateInZone(zone string, example *v1.Node) *scheduler.Template {
	node := example.DeepCopy()
	for key, value := range example.Labels {
		if value == zoneOf(example) {
			node.Labels[key] = zone
		}
	}
	isStatic := func(pod *v1.Pod) bool { return pod.Spec.NodeName == example.Name && kube.IsMirror(pod) }
	return &scheduler.Template{Node: node, Pods: filter(f.cluster.Pods, isStatic)}
}
