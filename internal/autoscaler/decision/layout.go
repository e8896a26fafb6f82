package decision

import (
	"iter"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Layout says which node each placed pod has.
type Layout struct {
	Nodes      []Node
	Placements []Placement
}

// Node is one that a pod can be placed on.
type Node struct {
	// Name is set for an existing node, and NodeGroup for any other.
	Name, NodeGroup string
	// Added tells a node that this simulation asked for from one that was there or on its way.
	Added bool
	// ZoneIsSure means that the cloud has no choice of its zone, though its group spans several.
	ZoneIsSure bool
}

// Placement gives each of some pods a node, as an index into Layout.Nodes.
type Placement struct {
	Pods  []*v1.Pod
	Nodes []int
}

// Layout has the nodes of the Snapshot, and then those that this loop adds. It is made when asked for, as that of most loops never is.
func (r *Record) Layout() Layout {
	nodes := make([]Node, 0, r.NodeCountAfter())
	for node := range r.view.snapshot.OwnNodes() {
		nodes = append(nodes, Node{Name: node.Name})
	}
	return Layout{Nodes: append(nodes, r.newNodes...), Placements: r.Placements}
}

// NodeCountAfter is NodeCount with the nodes that this loop adds.
func (r *Record) NodeCountAfter() int { return r.view.nodes.kept + len(r.newNodes) }

// Placed yields each placed pod with the index of its node, non-triggering pods too.
func (l Layout) Placed() iter.Seq2[*v1.Pod, int] {
	return func(yield func(*v1.Pod, int) bool) {
		for _, placement := range l.Placements {
			for i, pod := range placement.Pods {
				if !yield(pod, placement.Nodes[i]) {
					return
				}
			}
		}
	}
}

// PodsOn lists those that went to the wanted nodes, less the DaemonSets', which come with a node.
func (l Layout) PodsOn(wanted func(Node) bool) (pods []*v1.Pod) {
	if !slices.ContainsFunc(l.Nodes, wanted) {
		return nil
	}
	for pod, node := range l.Placed() {
		if wanted(l.Nodes[node]) && !kube.IsDaemon(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Split divides the placed pods by whether their node was added, and leaves out the excluded ones.
func (l Layout) Split(excluded map[*v1.Pod]bool) (fit, triggered []*v1.Pod) {
	left := 0
	for _, placement := range l.Placements {
		left += len(placement.Pods)
	}
	for pod, node := range l.Placed() { // A list's first pod makes room for all that are left.
		switch {
		case len(excluded) > 0 && excluded[pod]:
		case l.Nodes[node].Added:
			triggered = append(slices.Grow(triggered, left), pod)
		default:
			fit = append(slices.Grow(fit, left), pod)
		}
		left--
	}
	return fit, triggered
}
