package simulator

import (
	"fmt"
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

// WithArrivals is NewSnapshot of this snapshot's cluster with more nodes, CSINodes and pods, and much quicker while few
// pods have arrived. Like Restart, it has nothing that AddNodes or Schedule added. A pod that was given before its node stays left out.
func (s *Snapshot) WithArrivals(nodes []*v1.Node, csiNodes []*storagev1.CSINode, pods []*v1.Pod) (*Snapshot, error) {
	b := s.base
	next := &arrivals{start: s.Restart(), objects: s.objects()}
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
	start.arrivals = next
	next.counts = newStartCounts(func() *Snapshot { return start })
	for _, object := range nodes {
		start.addNode(b.emptyNode(object))
	}
	indexes, err := start.indexesOf(nodes, pods)
	if err != nil {
		return nil, err
	}
	for _, pod := range pods {
		if index := indexes[kube.NodeOf(pod)]; index != absent && !kube.Finished(pod) {
			class := b.classOfBound(pod)
			start.free.widen(b.columns, start.nodes)
			start.addPod(class, pod, index)
		}
	}
	return start.fork(0), nil
}

// indexesOf finds, by name, these nodes and those of these pods.
func (s *Snapshot) indexesOf(nodes []*v1.Node, pods []*v1.Pod) (map[string]int, error) {
	indexes := map[string]int{}
	for _, node := range nodes {
		indexes[node.Name] = absent
	}
	for _, pod := range pods {
		indexes[kube.NodeOf(pod)] = absent
	}
	for index := range s.nodes {
		name := s.nodeName(index)
		if found, wanted := indexes[name]; wanted && found != absent {
			return nil, fmt.Errorf("node %q is listed twice", name)
		} else if wanted {
			indexes[name] = index
		}
	}
	return indexes, nil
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
	first := make([]int, len(batches))
	a := s.arrivals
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
		a.ruledOut[c.id] = node
		first[i] = node
	}
	return first
}
