package decision

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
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

// nodeStates is the state of the cluster's real nodes.
type nodeStates struct {
	all       []*v1.Node
	byName    map[string]*v1.Node
	readiness map[*v1.Node]readiness
	slices    map[string][]*resourceapi.ResourceSlice
	csiNodes  map[string]*storagev1.CSINode
	removing  map[string]bool
	// awaiting names the members that lack devices or CSI drivers of their group.
	awaiting sets.Set[string]
	// schedulable counts the nodes that are ready and not cordoned.
	schedulable, unready int
	// kept are the nodes that upcoming ones do not replace.
	kept []*v1.Node
}

// readNodes goes on from the states of the input's first nodes, if those have been read before.
func (a *Autoscaler) readNodes(known nodeStates) nodeStates {
	c := known
	unread := a.input.Cluster.Nodes[len(known.all):]
	c.all = a.input.Cluster.Nodes
	c.csiNodes = a.csiNodesByName()
	c.byName = withRoom(c.byName, len(unread))
	c.readiness = withRoom(c.readiness, 0)
	c.removing = withRoom(c.removing, 0)
	c.slices = map[string][]*resourceapi.ResourceSlice{}
	for _, slice := range a.input.Cluster.ResourceSlices {
		if name := slice.Spec.NodeName; name != nil {
			c.slices[*name] = append(c.slices[*name], slice)
		}
	}
	for _, node := range unread {
		c.byName[node.Name] = node
		if kube.BeingRemoved(node) {
			c.removing[node.Name] = true
		}
	}
	c.awaiting = sets.New[string]()
	a.findAwaitingDevices(&c)
	a.findAwaitingDrivers(&c)
	for _, node := range unread {
		switch {
		case a.isUsable(node, len(c.slices[node.Name]) > 0) && !c.awaiting.Has(node.Name):
			if !node.Spec.Unschedulable {
				c.schedulable++
			}
		case kube.Suspended(node) && a.release.Has(releases.SuspendedNodes):
			c.readiness[node] = suspended
		case a.isNew(node):
			c.readiness[node] = starting
		default:
			c.readiness[node] = unready
			c.unready++
		}
	}
	return c
}

// withRoom returns a copy that may be written to.
func withRoom[K comparable, V any](m map[K]V, more int) map[K]V {
	if m == nil {
		return make(map[K]V, more)
	}
	return maps.Clone(m)
}

func (c *nodeStates) anyStarting() bool {
	return slices.Contains(slices.Collect(maps.Values(c.readiness)), starting)
}

// isNew reports whether the node may still be starting. It is false for nil.
func (a *Autoscaler) isNew(node *v1.Node) bool {
	return node != nil && a.isYounger(node.CreationTimestamp.Time, *a.options.MaxNodeStartupTime)
}

// isUsable is stricter than the Ready condition: the node's start-up taints must be gone, and its GPUs there.
func (a *Autoscaler) isUsable(node *v1.Node, hasDevices bool) bool {
	isReady, _ := kube.Ready(node)
	return isReady && !a.gpus.awaited(node, hasDevices) && !slices.ContainsFunc(node.Spec.Taints, a.options.isStartupTaint)
}

// keepUnlessReplaced drops the starting nodes for which upcoming nodes stand in.
func (c *nodeStates) keepUnlessReplaced(groups []*givenGroup) {
	replaced := map[*v1.Node]bool{}
	for _, group := range groups {
		for _, member := range group.Members {
			if c.readiness[member] == starting && group.Upcoming(group.InputSize) > 0 {
				replaced[member] = true
			}
		}
	}
	c.kept = slices.DeleteFunc(slices.Clone(c.all), func(node *v1.Node) bool { return replaced[node] })
}

// conditionTaints come and go with a node's condition, so a template leaves them out.
var conditionTaints = []string{
	v1.TaintNodeNotReady, v1.TaintNodeUnreachable, v1.TaintNodeUnschedulable, v1.TaintNodeNetworkUnavailable,
	v1.TaintNodeMemoryPressure, v1.TaintNodeDiskPressure, v1.TaintNodePIDPressure,
	"node.cloudprovider.kubernetes.io/uninitialized", "node.cloudprovider.kubernetes.io/shutdown",
	"cloud.google.com/impending-node-termination", "NodeWithImpairedVolumes",
	kube.ToBeDeletedTaint, "DeletionCandidateOfClusterAutoscaler",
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
