package simulator

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
)

// Snapshot is a cluster, with the nodes added and the pods placed so far.
// Check and Estimate leave it as it is, and may run concurrently with each
// other; AddNodes and Schedule change it.
//
// It stores little more than two lists, of nodes and of placements. The
// scheduler's view of a node, and the fast engine's counts, are worked out from
// those when something asks for them.
type Snapshot struct {
	base       *base
	arrivals   *arrivals
	nodes      []node
	placements []placement
	// cursor is the node that the last round-robin search found; the next starts after it.
	cursor  int
	free    freeResources
	devices deviceAllocations
	// newNodesOnly means that the cluster is left out, so counts start from nothing.
	newNodesOnly bool
	// forgetsPods is set on a scratch copy where only the resources that a pod takes bear on the next.
	forgetsPods bool
}

// node is kept small, since every estimate copies the list.
type node struct {
	*baseNode
	view *nodeView
	// newest is the node's last placement, counted from 1.
	newest      int32
	deviceState deviceState
}

type placement struct {
	pod   *v1.Pod
	class *class
	node  int32
	// previous is the placement before this one on the same node, counted from 1.
	previous int32
}

// NewSnapshot holds the cluster's nodes and the pods that occupy them; pending pods are left out.
func (s *Scheduler) NewSnapshot(ctx context.Context, cluster Cluster, engine Engine) (*Snapshot, error) {
	if err := engine.validate(); err != nil {
		return nil, err
	}
	existing, err := existingNodes(&cluster)
	if err != nil {
		return nil, err
	}
	if s.standard { // Only scoring reads these then, and a snapshot does not score.
		cluster.Services = nil
		cluster.ReplicaSets = nil
		cluster.StatefulSets = nil
	}
	b := newBase(s, newObjectStore(cluster), existing, s.standard && engine != Reference, false)
	if err := b.measure(ctx); err != nil {
		return nil, err
	}
	return b.snapshot(), nil
}

// Restart returns a snapshot of the cluster as it was given, arrivals included, which keeps
// what this one has learned about its pods and nodes.
func (s *Snapshot) Restart() *Snapshot {
	if s.arrivals == nil {
		return s.base.snapshot()
	}
	return s.arrivals.start.fork(0)
}

// PackLike makes Estimate follow an older release of the autoscaler, such as 1.32, on
// this snapshot and those that share its cluster. Call it before any of them is in use.
func (s *Snapshot) PackLike(autoscalerVersion string) (err error) {
	s.base.release, err = releases.Parse(autoscalerVersion)
	return err
}

// AddNodes appends empty copies of a template.
func (s *Snapshot) AddNodes(template *Template, count int) {
	from := s.base.baseNodeOf(template)
	for range count {
		s.addNode(from)
	}
}

func (s *Snapshot) addNode(from *baseNode) int {
	s.nodes = append(s.nodes, node{baseNode: from, deviceState: from.deviceState})
	s.free.addNode(from)
	return len(s.nodes) - 1
}

func (s *Snapshot) addPod(class *class, pod *v1.Pod, index int) {
	s.free.take(index, class.holds)
	if s.forgetsPods {
		return
	}
	n := &s.nodes[index]
	s.placements = append(s.placements, placement{pod: pod, class: class, node: int32(index), previous: n.newest})
	n.newest = int32(len(s.placements))
}

// removePod takes a pod off a node, where the remaining ones stay. class must be the pod's classOfBound.
func (s *Snapshot) removePod(class *class, index int, remaining []*v1.Pod) {
	class.removal = true
	for i := range class.holds {
		class.holds[i].value *= -1
	}
	s.addPod(class, class.pod, index)
	// The scheduler's view starts afresh, since it can drop only pods that have a UID.
	n := &s.nodes[index]
	from := *n.baseNode
	from.info = s.base.lazyNodeInfo(from.object, remaining)
	n.baseNode = &from
	n.view = nil
	n.newest = 0
}

// placedSince lists, oldest first, the pods put on a node after the given placement.
func (s *Snapshot) placedSince(index int, since int32) []*v1.Pod {
	var pods []*v1.Pod
	for at := s.nodes[index].newest; at > since; at = s.placements[at-1].previous {
		pods = append(pods, s.placements[at-1].pod)
	}
	slices.Reverse(pods)
	return pods
}

// fork returns a scratch copy with space for more pods. The original must not change while it is in use.
func (s *Snapshot) fork(morePods int) *Snapshot {
	return &Snapshot{
		base:       s.base,
		arrivals:   s.arrivals,
		nodes:      cloneWithSpare(s.nodes),
		placements: slices.Grow(slices.Clip(s.placements), morePods),
		cursor:     s.cursor,
		free:       s.free.clone(),
		devices:    s.devices.clone(),
	}
}

// withIndex pads a list with zero values until it has this index.
func withIndex[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return slices.Grow(list, index+1-len(list))[:index+1]
}

// cloneWithSpare leaves capacity for the first few nodes that a fork adds.
func cloneWithSpare[T any](list []T) []T { return append(make([]T, 0, len(list)+16), list...) }
