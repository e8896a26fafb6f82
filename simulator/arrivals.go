package simulator

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// arrivals is a cluster that has grown since its base was made. As in a Binder, the pods that came since are placements.
type arrivals struct {
	// start is what Restart copies. It never changes.
	start   *Snapshot
	objects *objectStore
	counts  *startCounts

	mu sync.Mutex
	// ruledOut counts, by class id, the leading nodes of start that are too full or of the wrong kind.
	ruledOut []int
}

// WithArrivals is Restart for a later time, when the cluster has these nodes, CSINodes and pods as well. The nodes and
// CSINodes must have names that no earlier object has used. While few pods have arrived, it is much quicker than NewSnapshot.
func (s *Snapshot) WithArrivals(nodes []*v1.Node, csiNodes []*storagev1.CSINode, pods []*v1.Pod) *Snapshot {
	b, next := s.base, &arrivals{start: s.Restart(), objects: s.objects()}
	if earlier := s.arrivals; earlier != nil {
		earlier.mu.Lock()
		next.ruledOut = slices.Clone(earlier.ruledOut) // A cluster that only grows keeps them ruled out.
		earlier.mu.Unlock()
	}
	if len(csiNodes) > 0 {
		next.objects = newObjectStore(next.objects.Cluster)
		next.objects.CSINodes = slices.Concat(next.objects.CSINodes, csiNodes)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	start := next.start
	start.arrivals, next.counts = next, newStartCounts(func() *Snapshot { return start })
	for _, object := range nodes {
		start.addNode(b.emptyNode(object))
	}
	indexes := start.indexesOfNodesOf(pods)
	for _, pod := range pods {
		if index, exists := indexes[kube.NodeOf(pod)]; exists && !kube.Finished(pod) {
			class := b.classOfBound(pod)
			start.free.widen(b.columns, start.nodes)
			start.addPod(class, pod, index)
		}
	}
	return start.fork(0)
}

// indexesOfNodesOf searches from the newest node, where most pods arrive.
func (s *Snapshot) indexesOfNodesOf(pods []*v1.Pod) map[string]int {
	wanted, indexes := map[string]bool{}, map[string]int{}
	for _, pod := range pods {
		wanted[kube.NodeOf(pod)] = true
	}
	for index := len(s.nodes) - 1; index >= 0 && len(indexes) < len(wanted); index-- {
		if name := s.nodeName(index); wanted[name] {
			indexes[name] = index
		}
	}
	return indexes
}

// ownNodes counts those of the cluster, which come before any copy of a template.
func (s *Snapshot) ownNodes() int {
	if s.arrivals == nil {
		return len(s.base.existing)
	}
	return len(s.arrivals.start.nodes)
}

func (s *Snapshot) objects() *objectStore {
	if s.arrivals == nil {
		return s.base.cluster
	}
	return s.arrivals.objects
}

// firstPossible gives each batch a node before which it fits none. Pods that wait for many loops so try each node once.
func (s *session) firstPossible(batches []*batch) []int {
	first, a := make([]int, len(batches)), s.arrivals
	if a == nil || len(s.placements) > len(a.start.placements) {
		return first
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, batch := range batches {
		if batch == nil || batch.class.opaque {
			continue
		}
		c := batch.class
		a.ruledOut = withIndex(a.ruledOut, c.id)
		node := a.ruledOut[c.id]
		for node < len(a.start.nodes) && (!s.free.has(node, c.needs) || !s.meets(c.constraints, node)) {
			node++
		}
		a.ruledOut[c.id], first[i] = node, node
	}
	return first
}
