package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// batch is what a PodGroup's pods have in common, read from them once for all
// node groups. A Pod is over a kilobyte, so the hot loops never look inside one.
type batch struct {
	sample           *v1.Pod
	class            *class
	milliCPU, memory int64
	spreadsOverHosts bool
	reach            reach
}

// batchesOf is nil for an empty group. It also makes the snapshot ready to count these pods.
func (s *Snapshot) batchesOf(groups []*equivalence.PodGroup) []*batch {
	batches, all := s.cache.batchesOf(groups)
	s.free.widen(all, s.nodes)
	return batches
}

// batchesOf also returns the columns that these pods need.
func (c *Cache) batchesOf(groups []*equivalence.PodGroup) ([]*batch, columns) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isOf := func(known *batch, group *equivalence.PodGroup) bool {
		return known == nil && len(group.Pods) == 0 || known != nil && len(group.Pods) > 0 && known.sample == group.Pods[0]
	}
	if !slices.EqualFunc(c.lastBatches, groups, isOf) { // Node group after node group is asked about the same pods.
		c.lastBatches = make([]*batch, len(groups))
		for i, group := range groups {
			if len(group.Pods) > 0 {
				c.lastBatches[i] = c.batchOf(group.Pods[0])
			}
		}
	}
	return c.lastBatches, c.columns
}

// batchOf needs c.mu.
func (c *Cache) batchOf(sample *v1.Pod) *batch {
	found := c.batches[sample]
	if found == nil {
		requests := kube.Requests(sample)
		cpu := requests[v1.ResourceCPU]
		memory := requests[v1.ResourceMemory]
		found = &batch{sample: sample, class: c.classOf(sample), milliCPU: cpu.MilliValue(), memory: memory.Value(), spreadsOverHosts: spreadsOverHosts(sample)}
		found.reach = found.ownReach()
		c.batches[sample] = found
	}
	return found
}

func spreadsOverHosts(pod *v1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(c v1.TopologySpreadConstraint) bool {
		return c.TopologyKey == v1.LabelHostname
	})
}
