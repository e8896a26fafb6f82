package decision

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

type readiness int

const (
	ready readiness = iota
	starting
	unready
	suspended
)

// nodeStates is the state of the cluster's real nodes at one moment.
type nodeStates struct {
	// readiness leaves out the nodes that are ready.
	readiness map[*v1.Node]readiness
	// groupsNotReady are those of the last View that have such a node.
	groupsNotReady map[*givenGroup]bool
	// schedulable counts the nodes that are ready and not cordoned.
	schedulable, unready int
	// replaced names the starting nodes for which upcoming ones stand in.
	replaced map[string]bool
	// kept counts the others, which come first in a loop's Snapshot.
	kept int
}

func (v *View) judgeNodes() {
	awaiting := sets.New[string]()
	v.findAwaitingDevices(awaiting)
	v.findAwaitingDrivers(awaiting)

	c := &v.nodes
	c.readiness = map[*v1.Node]readiness{}
	c.groupsNotReady = map[*givenGroup]bool{}
	for _, n := range v.known.list {
		if n == nil {
			continue
		}
		if n.usable && (len(awaiting) == 0 || !awaiting.Has(n.name)) {
			if !n.cordoned {
				c.schedulable++
			}
			continue
		}

		c.groupsNotReady[n.group] = true
		switch {
		case kube.Suspended(n.object) && v.release.Has(releases.SuspendedNodes):
			c.readiness[n.object] = suspended
		case v.isNew(n.object):
			c.readiness[n.object] = starting
		default:
			c.readiness[n.object] = unready
			c.unready++
		}
	}
}

// isNew reports whether the node may still be starting. It is false for nil.
func (v *View) isNew(node *v1.Node) bool {
	return node != nil && v.isYounger(node.CreationTimestamp.Time, *v.options.MaxNodeStartupTime)
}

func (v *View) findReplacedNodes() {
	c := &v.nodes
	c.replaced = map[string]bool{}
	for _, group := range v.groups {
		if group.Upcoming(group.InputSize) > 0 {
			for _, member := range group.Starting {
				c.replaced[member.Name] = true
			}
		}
	}
	c.kept = len(v.known.byName) - len(c.replaced)
}

// conditionTaints come and go with a node's condition, so a template leaves them out.
var conditionTaints = []string{
	v1.TaintNodeNotReady, v1.TaintNodeUnreachable, v1.TaintNodeUnschedulable, v1.TaintNodeNetworkUnavailable,
	v1.TaintNodeMemoryPressure, v1.TaintNodeDiskPressure, v1.TaintNodePIDPressure,
	"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
	"cloud.google.com/impending-node-termination", "NodeWithImpairedVolumes",
	kube.ToBeDeletedTaint, kube.DeletionCandidateTaint,
}

func (o *Options) isStartupTaint(taint v1.Taint) bool {
	under := func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) }
	return slices.Contains(o.StartupTaints, taint.Key) || slices.ContainsFunc(o.StartupTaintPrefixes, under) ||
		under("startup-taint.cluster-autoscaler.kubernetes.io/") || under("ignore-taint.cluster-autoscaler.kubernetes.io/")
}

func (o *Options) isTransientTaint(taint v1.Taint) bool {
	return slices.Contains(conditionTaints, taint.Key) || o.isStartupTaint(taint) ||
		slices.Contains(o.StatusTaints, taint.Key) || strings.HasPrefix(taint.Key, "status-taint.cluster-autoscaler.kubernetes.io/")
}
