package orchestrator

import (
	"context"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// candidate is a node group that may grow, and what it would do for the pending pods.
type candidate struct {
	*nodeGroup
	// podGroups fit its new node, in the loop's order. outcomes has an entry for each.
	podGroups []*equivalence.PodGroup
	outcomes  []outcome
	similar   []*candidate

	// nodeLimit is how many nodes its packing may open.
	nodeLimit           int
	nodeCount, podCount int
	// requested sums the requests of the packed pods.
	requested usage

	scores       map[string]float64
	eliminatedBy string
	tied, chosen bool
}

// outcome is how many of a PodGroup's leading pods were packed. Which node took
// which is not kept, so that memory does not grow with pods times node groups.
type outcome struct {
	packed  int
	limited bool
}

// usage is in millicores, bytes and whole GPUs. It is floating point because it multiplies up.
type usage struct{ milliCPU, memory, gpus float64 }

func (u *usage) add(list v1.ResourceList, times int) {
	cpu, memory := list[v1.ResourceCPU], list[v1.ResourceMemory]
	u.milliCPU += float64(cpu.MilliValue()) * float64(times)
	u.memory += float64(memory.Value()) * float64(times)
	u.gpus += float64(kube.GPUs(list)) * float64(times)
}

func (l *loop) findCandidates(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(l.nodeGroups), func(group *nodeGroup) bool { return l.skipped[group] != nil })
	rejections, err := l.tryOnNewNodes(ctx, l.podGroups, open)
	if err != nil {
		return err
	}
	for i, group := range open {
		c := &candidate{nodeGroup: group, scores: map[string]float64{}}
		for j, rejection := range rejections[i] {
			if rejection == nil {
				c.podGroups = append(c.podGroups, l.podGroups[j])
			}
		}
		if len(c.podGroups) > 0 {
			l.candidates = append(l.candidates, c)
		}
	}
	return nil
}

// tryOnNewNodes checks each PodGroup on a new node of each node group, and writes the verdicts into the PodGroups.
// It also returns them, by node group and then by PodGroup.
func (l *loop) tryOnNewNodes(ctx context.Context, podGroups []*equivalence.PodGroup, nodeGroups []*nodeGroup) ([][]*simulator.Rejection, error) {
	rejections := make([][]*simulator.Rejection, len(nodeGroups))
	err := parallel.Each(ctx, l.options.workers(), len(nodeGroups), func(i int) (err error) {
		rejections[i], err = l.snapshot.Check(ctx, nodeGroups[i].template, podGroups)
		return err
	})
	if err != nil {
		return nil, err
	}
	return rejections, parallel.Each(ctx, l.options.workers(), len(podGroups), func(j int) error {
		podGroup, failed := podGroups[j], 0
		for i, group := range nodeGroups {
			if rejections[i][j] != nil {
				failed++
				continue
			}
			podGroup.Schedulable, podGroup.SchedulableGroups = true, append(podGroup.SchedulableGroups, group.id)
		}
		// One map of the final size is much cheaper than a growing one.
		schedulingErrors := make(map[string]equivalence.Reasons, len(podGroup.SchedulingErrors)+failed)
		maps.Copy(schedulingErrors, podGroup.SchedulingErrors)
		for i, group := range nodeGroups {
			if rejection := rejections[i][j]; rejection != nil {
				schedulingErrors[group.id] = rejection
			}
		}
		podGroup.SchedulingErrors = schedulingErrors
		return nil
	})
}

func (l *loop) makeOffers(ctx context.Context) error {
	err := parallel.Each(ctx, l.options.workers(), len(l.candidates), func(i int) error {
		c := l.candidates[i]
		c.similar = l.similarTo(c)
		c.nodeLimit = l.nodeLimit(c)
		estimate, err := l.pack(ctx, c)
		if err == nil {
			c.summarize(estimate)
		}
		return err
	})
	for _, c := range l.candidates {
		if c.podCount > 0 && (!l.options.AllOrNothing || c.podCount == l.podCount) {
			l.offers = append(l.offers, c)
		}
	}
	return err
}

func (l *loop) pack(ctx context.Context, c *candidate) (*simulator.Estimate, error) {
	return l.snapshot.Estimate(ctx, c.template, c.podGroups, simulator.UpTo(c.nodeLimit))
}

func (c *candidate) summarize(estimate *simulator.Estimate) {
	c.nodeCount, c.outcomes = estimate.NodeCount, make([]outcome, len(c.podGroups))
	if c.info.ZeroOrMax && c.nodeCount > 0 {
		c.nodeCount = c.maxSize
	}
	for i, packing := range estimate.Groups {
		packed := len(packing.Nodes)
		c.outcomes[i] = outcome{packed, packing.Limited}
		if packed > 0 {
			c.podCount += packed
			c.requested.add(kube.Requests(c.podGroups[i].Pods[0]), packed)
		}
	}
}

// rejectEverywhere withdraws the scale-up: every group that fitted a pod now rejects it.
func (l *loop) rejectEverywhere(reason string) {
	rejection := because(reason)
	for _, podGroup := range l.podGroups {
		for _, id := range podGroup.SchedulableGroups {
			podGroup.SchedulingErrors[id] = rejection
		}
		podGroup.Schedulable, podGroup.SchedulableGroups = false, nil
	}
}
