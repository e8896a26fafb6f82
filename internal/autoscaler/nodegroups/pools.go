package nodegroups

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// labelledPools is the source that makes a group of each pool among the ungrouped nodes, unless the autoscaler is known to have no others.
type labelledPools struct{}

func (labelledPools) list(*finder) error { return nil }

func (labelledPools) regroup(f *finder) {
	pools := map[string][]*v1.Node{}
	for _, node := range f.ungrouped {
		names := f.poolsOf(node)
		// A NodeGroup that selects only part of the pool of its name has left the rest out on purpose.
		if len(names) > 0 && !isControlPlane(node) && !f.isDeclared(names[0]) {
			pools[names[0]] = append(pools[names[0]], node)
		}
	}
	names := slices.Sorted(maps.Keys(pools))
	if f.complete {
		f.warnOf(diag.Simulated, names, "these node pools are not among the autoscaler's groups, so they do not grow: %s")
		return
	}
	for _, name := range names {
		f.groups = append(f.groups, splitByZone(name, pools[name])...)
	}
}

func (f *finder) poolsInLabels(node *v1.Node) (pools []string) {
	for _, label := range f.poolLabels {
		if pool := node.Labels[label]; pool != "" {
			pools = append(pools, pool)
		}
	}
	return pools
}

// poolsOf lists the names that a node's pool goes by, the preferred one first.
func (f *finder) poolsOf(node *v1.Node) []string {
	pools := append(f.poolsInLabels(node), zonalName(node))
	if strings.HasPrefix(ownerKind(node), "Machine") {
		pools = append(pools, node.Annotations[ownerNameAnnotation])
	}
	return slices.DeleteFunc(pools, func(name string) bool { return name == "" })
}

func zoneOf(node *v1.Node) string {
	return cmp.Or(node.Labels[v1.LabelTopologyZone], node.Labels[v1.LabelFailureDomainBetaZone])
}

func zonesOf(nodes []*v1.Node) []string {
	zones := map[string]bool{}
	for _, node := range nodes {
		zones[zoneOf(node)] = true
	}
	delete(zones, "")
	return slices.Sorted(maps.Keys(zones))
}
