package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
)

// bindNodes is how a Binder's snapshot follows its Cache in place. A node keeps its number, and one that goes leaves a gap.
type bindNodes struct {
	present nodeSet
	// hashes has one of each node's name, to break ties.
	hashes []uint64
	// versions grows, for each node, with every change to it.
	versions []int32
	// changed has every change to a node or its pods, and replaced only those to the node's own object.
	changed, replaced nodeLog
}

func (s *bindState) readNodes() {
	s.present = s.present.grown(len(s.nodes))
	s.versions = make([]int32, len(s.nodes))
	for index, n := range s.nodes {
		s.present.add(index)
		s.hashes = append(s.hashes, hashOf(n.object.Name))
	}
	s.indexOf("") // From here on, followNode keeps the index.
}

// followNode takes a node that came, went or changed. The Cache may be further on, so it goes by what that has.
func (s *bindState) followNode(name string) {
	n := s.cache.nodesByName[name]
	if index := s.indexOf(name); index >= 0 && n.index != index {
		delete(s.indexes, name)
		s.present.remove(index)
		s.setNode(index, &baseNode{object: &v1.Node{}, index: absent})
	}
	if n.object != nil && n.index == absent {
		s.appendNode(n)
	}
	if n.object != nil {
		s.setNode(n.index, n)
	}
}

func (s *bindState) appendNode(n *baseNode) {
	s.cache.describe(n)
	index := s.addNode(n)
	s.start.nodes = append(s.start.nodes, n)
	s.cache.setIndex(n, index)
	s.indexes[n.object.Name] = index
	s.indexesSeen = len(s.nodes)
	s.present = s.present.grown(len(s.nodes))
	s.present.add(index)
	s.versions = append(s.versions, 0)
	s.hashes = append(s.hashes, hashOf(n.object.Name))
}

func (s *bindState) setNode(index int, n *baseNode) {
	s.nodes[index].baseNode = n
	s.start.nodes[index] = n
	s.replaced = append(s.replaced, int32(index))
	s.rereadNode(index)
	if !s.cache.fast {
		return
	}
	s.requested.forget(index)
	for _, topology := range s.counts.topologies {
		topology.setNode(index, n)
	}
}

// rereadNode takes a node whose pods, devices or volume limits have changed.
func (s *bindState) rereadNode(index int) {
	n := &s.nodes[index]
	s.cache.describe(n.baseNode)
	n.view = nil
	s.free.setNode(index, n.baseNode)
	s.forgetInfos()
	s.versions[index]++
	s.changed = append(s.changed, int32(index))
}

// followPod takes 1 for a bound pod that came, and -1 for one that went.
func (s *bindState) followPod(pod *v1.Pod, change int64) {
	s.claimsChanged(claimsOf(pod)...)
	index := s.indexOf(pod.Spec.NodeName)
	if index < 0 || s.nodes[index].index != index { // The node may have gone since.
		return
	}
	s.requested.add(s.cache, index, pod, change)
	s.rereadNode(index)
	if change < 0 {
		s.reopen(pod.Spec.NodeName)
	}
}

// followDevices takes a node whose devices or volume limits have changed. It ignores one that is not there.
func (s *bindState) followDevices(nodeName string) {
	if index := s.indexOf(nodeName); index >= 0 && s.nodes[index].index == index {
		s.rereadNode(index)
		s.reopen(nodeName)
	}
}

// reopen has the pods that failed on a node try it again.
func (s *bindState) reopen(nodeName string) {
	s.queues.hint(nodeName)
	if s.queues != nil {
		s.queues.reopened = append(s.queues.reopened, nodeName)
	}
}

// hintMoreRoom wakes the queues that one of the reopened nodes may take. That is asked of the plugins, so it waits for a pass.
func (s *bindState) hintMoreRoom() {
	set := s.queues
	if len(set.reopened) == 0 {
		return
	}
	var nodes []int
	for _, name := range slices.Compact(set.reopened) {
		if node := s.indexOf(name); node >= 0 {
			nodes = append(nodes, node)
		}
	}
	set.reopened = set.reopened[:0]
	set.hintSome(moreRoom{}, func(q *podQueue) bool {
		f := q.filter
		helps := s.mayHelp(nodes, f)
		if !helps && f.noFit != nil { // Its next search need not look at these changes again.
			f.noFit.changes = len(s.changed)
		}
		return helps
	})
}

// mayHelp is true for pods with claims, since what a node gives up may serve them on another.
func (s *bindState) mayHelp(nodes []int, f *queueFilter) bool {
	if f.class.volumes || f.class.claims {
		return true
	}
	preempts := s.mayFindVictims(f)
	return slices.ContainsFunc(nodes, func(node int) bool {
		return (preempts || s.free.has(node, f.class.needs)) && s.meets(f.class.constraints, node)
	})
}
