package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
)

// Snapshot is a cluster, with the nodes added and the pods placed so far.
// Check and Estimate leave it as it is, and may run concurrently with each
// other; AddNodes and Schedule change it.
//
// It stores little more than two lists, of nodes and of placements. The
// scheduler's view of a node, and the fast engine's counts, are worked out from
// those when something asks for them.
type Snapshot struct {
	cache      *Cache
	start      *start
	nodes      []node
	placements []placement
	// cursor is the node that the last round-robin search found; the next starts after it.
	cursor  int
	free    freeResources
	devices deviceAllocations
	counts  snapshotCounts

	// parent is set on a scratch copy that has only new nodes, and takes the counts of the others from it.
	parent *Snapshot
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

// AddNodes appends empty copies of a template.
func (s *Snapshot) AddNodes(template *Template, count int) {
	from := s.cache.baseNodeOf(template)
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

// removePod takes a pod off a node. class must be the pod's classOfBound.
func (s *Snapshot) removePod(class *class, index int) {
	n := &s.nodes[index]
	remaining := slices.Concat(n.pods, s.placedSince(index, 0))
	remaining = slices.DeleteFunc(remaining, func(pod *v1.Pod) bool { return pod == class.pod })

	class.removal = true
	for i := range class.holds {
		class.holds[i].value *= -1
	}
	s.addPod(class, class.pod, index)
	s.resetNode(index, n.object, remaining)
}

// resetNode starts the scheduler's view of a node afresh, since that can drop only pods that have a UID.
func (s *Snapshot) resetNode(index int, object *v1.Node, pods []*v1.Pod) {
	n := &s.nodes[index]
	n.restartFrom(s.cache.copyWith(n.baseNode, object, pods))
}

func (n *node) restartFrom(base *baseNode) {
	n.baseNode = base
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
	spare, reused := s.cache.spareForks.Get().(*Snapshot)
	if !reused {
		spare = &Snapshot{}
	}
	return &Snapshot{
		cache:      s.cache,
		start:      s.start,
		nodes:      copyInto(spare.nodes, s.nodes, spareNodes),
		placements: copyInto(spare.placements, s.placements, morePods),
		cursor:     s.cursor,
		free:       s.free.copyInto(spare.free.byColumn),
		devices:    s.devices.clone(),
	}
}

// release gives a scratch copy's memory to the next fork. A loop forks the whole cluster for each node group, several times.
func (s *Snapshot) release() {
	if s.parent == nil {
		s.cache.spareForks.Put(&Snapshot{nodes: s.nodes, placements: s.placements, free: s.free})
	}
}

// withIndex pads a list with zero values until it has this index.
func withIndex[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return slices.Grow(list, index+1-len(list))[:index+1]
}

// spareNodes is space for the first few that a snapshot adds.
const spareNodes = 16

// copyInto reuses the memory of another list, if that has space for some more.
func copyInto[T any](memory, list []T, more int) []T {
	return append(slices.Grow(memory[:0], len(list)+more), list...)
}
