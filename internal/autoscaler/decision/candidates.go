package decision

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// With more candidates than this, packing the winner again costs little, and keeping every estimate takes much memory.
const mostEstimatesKept = 32

// Candidate is a node group that may grow, and what it would do for the pending pods.
type Candidate struct {
	Option
	Group *Group
	// PodGroups fit its new node. They are in the record's order.
	PodGroups []*equivalence.PodGroup
	// NodeLimit is how many nodes its packing could open.
	NodeLimit int

	similar []*Group
	packing
	// estimate says which node each pod got, if it was kept.
	estimate *scheduler.Estimate
}

// packing sums up an estimate.
type packing struct {
	nodes, pods int
	// packed counts, for each of the PodGroups, the leading pods that got a node.
	packed []int
	// requested sums the requests of the packed pods.
	requested usage
}

// usage is in millicores, bytes and whole GPUs. It is floating point so that large totals cannot overflow.
type usage struct{ milliCPU, memory, gpus float64 }

func (u *usage) add(list v1.ResourceList, times int) {
	cpu := list[v1.ResourceCPU]
	memory := list[v1.ResourceMemory]
	u.milliCPU += float64(cpu.MilliValue()) * float64(times)
	u.memory += float64(memory.Value()) * float64(times)
	u.gpus += float64(kube.GPUs(list)) * float64(times)
}

func (l *loop) findCandidates(ctx context.Context) error {
	r := l.record
	now := r.standstill()
	open := make([]*Group, 0, len(r.Groups))
	templates := make([]*scheduler.Template, 0, len(r.Groups))
	for _, group := range r.Groups {
		if len(group.Skips) == 0 && !now.repeats(group.memo.uselessAt) {
			open = append(open, group)
			templates = append(templates, group.Template)
		}
	}
	if len(open) == 0 {
		return nil
	}

	podGroups := r.Snapshot.Shortlist(templates, r.PodGroups)
	rejections := make([][]*scheduler.Rejection, len(open))
	for i, group := range open {
		if len(podGroups[i]) > 0 && isSameQuestion(r.Snapshot, group.memo.checked, podGroups[i]) {
			rejections[i] = group.memo.rejections
		}
	}
	if err := r.tryOnNewNodes(ctx, open, podGroups, rejections); err != nil {
		return err
	}
	for i, group := range open {
		group.memo.checked = podGroups[i]
		group.memo.rejections = rejections[i]
		var fitting []*equivalence.PodGroup
		for j, rejection := range rejections[i] {
			if rejection == nil {
				fitting = append(fitting, podGroups[i][j])
			}
		}
		if len(fitting) == 0 {
			group.memo.uselessAt = now
			continue
		}
		r.Candidates = append(r.Candidates, &Candidate{Group: group, PodGroups: fitting, Option: Option{NodeGroup: group.ID}})
	}
	return nil
}

// tryOnNewNodes checks some PodGroups on a new node of each node group, and marks those that fit as schedulable.
// It takes the PodGroups by node group, and fills in the rejections that are not known yet.
func (r *Record) tryOnNewNodes(ctx context.Context, groups []*Group, podGroups [][]*equivalence.PodGroup, rejections [][]*scheduler.Rejection) error {
	err := parallel.Each(ctx, r.Flags.Workers, len(groups), func(i int) (err error) {
		if len(podGroups[i]) > 0 && rejections[i] == nil {
			rejections[i], err = r.Snapshot.Check(ctx, groups[i].Template, podGroups[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, group := range groups {
		for j, rejection := range rejections[i] {
			if podGroup := podGroups[i][j]; rejection == nil {
				podGroup.Schedulable = true
				podGroup.SchedulableGroups = append(podGroup.SchedulableGroups, group.ID)
			}
		}
	}
	return nil
}

// makeOffers packs each candidate, and returns those that the expander may choose from.
func (l *loop) makeOffers(ctx context.Context) ([]*Candidate, error) {
	r := l.record
	err := parallel.Each(ctx, l.options.Workers, len(r.Candidates), func(i int) error { return l.pack(ctx, r.Candidates[i]) })
	return slices.DeleteFunc(slices.Clone(r.Candidates), func(c *Candidate) bool {
		return c.PodCount == 0 || l.options.AllOrNothing && c.PodCount < r.PodCount
	}), err
}

func (l *loop) pack(ctx context.Context, c *Candidate) error {
	c.similar = l.similarTo(c)
	c.NodeLimit = l.nodeLimit(c)
	memo := &c.Group.memo
	if !memo.holdsFor(l.record.Snapshot, c) {
		estimate, err := l.record.Snapshot.Estimate(ctx, c.Group.Template, c.PodGroups, scheduler.UpTo(c.NodeLimit))
		if err != nil {
			return err
		}
		if len(l.record.Candidates) <= mostEstimatesKept {
			c.estimate = estimate
		}
		memo.estimated = c.PodGroups
		memo.nodeLimit = c.NodeLimit
		memo.packing = l.sumUp(estimate, c.PodGroups)
	}
	c.packing = memo.packing
	c.NodeCount = memo.packing.nodes
	c.PodCount = memo.packing.pods
	if c.Group.Info.ZeroOrMax && c.NodeCount > 0 {
		c.NodeCount = c.Group.MaxSize
	}
	return nil
}

func (l *loop) sumUp(estimate *scheduler.Estimate, podGroups []*equivalence.PodGroup) packing {
	p := packing{nodes: estimate.NodeCount, packed: make([]int, len(podGroups))}
	requestsOf := kube.Requests
	if !l.view.release.Has(releases.WholePodRequests) {
		requestsOf = kube.ContainerRequests
	}
	for i, group := range estimate.Groups {
		if packed := len(group.Nodes); packed > 0 {
			p.packed[i] = packed
			p.pods += packed
			p.requested.add(requestsOf(podGroups[i].Pods[0]), packed)
		}
	}
	return p
}
