package scheduler

import (
	"iter"
	"slices"

	v1 "k8s.io/api/core/v1"
)

// Nodes yields each node with the pods on it, in the order in which Schedule numbers them. Both are read-only.
func (s *Snapshot) Nodes() iter.Seq2[*v1.Node, []*v1.Pod] {
	return func(yield func(*v1.Node, []*v1.Pod) bool) {
		for index, n := range s.nodes {
			object := n.object
			if n.template != nil {
				object = n.template.node(n.template.copyName(index))
			}
			if !yield(object, s.PodsOn(index)) {
				return
			}
		}
	}
}

// OwnNodes yields the nodes that were not added from a template, each with a Stamp.
func (s *Snapshot) OwnNodes() iter.Seq2[*v1.Node, Stamp] {
	return func(yield func(*v1.Node, Stamp) bool) {
		for _, n := range s.nodes[:s.ownNodes()] {
			var stamp Stamp
			if n.newest == 0 {
				stamp.info = n.info
			}
			if !yield(n.object, stamp) {
				return
			}
		}
	}
}

// PodsOn takes a node's number. The list is read-only.
func (s *Snapshot) PodsOn(node int) []*v1.Pod {
	return append(slices.Clip(s.nodes[node].pods), s.placedSince(node, 0)...)
}

// Stamp stands for a node and its pods in one snapshot.
type Stamp struct {
	// info is made anew with each change. It is nil for a node on which a pod has been placed.
	info *lazyInfo
}

// Repeats is true only if neither the node nor its pods have changed since the earlier snapshot.
func (s Stamp) Repeats(earlier Stamp) bool { return s.info != nil && s == earlier }
