package decision

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Round is one scale-up of a loop. Only a salvo has more than one.
type Round struct {
	ScaleUps []ScaleUp
	Options  []Option
}

// Rounds are the loop's scale-ups, in order. The last is the record's own, and may have added nothing.
func (r *Record) Rounds() []Round {
	return append(slices.Clip(r.earlier), Round{r.ScaleUps, r.Options})
}

// FirstRound is the record of the loop's first scale-up.
func (r *Record) FirstRound() *Record {
	if r.first != nil {
		return r.first
	}
	return r
}

// scaleUpInRounds scales up once or, in a salvo, again and again for the pods that are left.
func (l *loop) scaleUpInRounds(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		l.findSkipped()
		l.record.Result, err = l.scaleUp(ctx)
		if err != nil || !l.options.SalvoScaleUp {
			return err
		}
		more, err = l.startNextRound(ctx)
	}
	return err
}

// startNextRound gives the loop a new record, in which the last scale-up has happened. It is false if the salvo is over.
func (l *loop) startNextRound(ctx context.Context) (bool, error) {
	r := l.record
	if len(r.ScaleUps) == 0 || r.Chosen.PodCount == r.PodCount {
		return false, nil
	}
	if err := checkSizes(r.Groups); err != nil {
		return false, err
	}
	var templates []*scheduler.Template
	for _, up := range r.ScaleUps {
		templates = append(templates, slices.Repeat([]*scheduler.Template{r.Group(up.NodeGroup).Template}, up.NewSize-up.CurrentSize)...)
	}
	// Upstream forgets its packing, and places the pods again. That fails if a limit cut some nodes, and can fail by bad luck.
	packed, left := r.splitPodGroups()
	snapshot, nodes, err := r.Snapshot.WithNodes(ctx, templates, packed)
	if snapshot == nil {
		r.SalvoCutShort = true
		return false, err
	}
	l.recordGrowth()
	next := &Record{
		Cluster: r.Cluster, Injected: r.Injected, Flags: r.Flags, Diagnostics: r.Diagnostics, Pending: r.Pending, UnreadyNodes: r.UnreadyNodes, view: r.view,
		first: r.FirstRound(), earlier: append(r.earlier, Round{r.ScaleUps, r.Options}),
		Snapshot: snapshot, PodGroups: left, PodCount: r.PodCount - r.Chosen.PodCount,
		newNodes: r.newNodes, Placements: slices.Clip(r.Placements[:len(r.Placements)-len(r.Chosen.PodGroups)]),
	}
	next.NodeCount = r.NodeCountAfter()
	next.CountedNodes, next.Quotas = r.Grown()
	for i, group := range packed {
		next.Placements = append(next.Placements, Placement{group.Pods, nodes[i]})
	}
	for _, before := range r.Groups {
		group := *before
		next.Groups = append(next.Groups, &group)
		group.TargetSize = group.NewSize
	}
	joinPools(next.Groups)
	l.record = next
	return true, nil
}

// splitPodGroups divides the pods by whether the chosen packing has them.
func (r *Record) splitPodGroups() (packed, left []*equivalence.PodGroup) {
	counts := map[*equivalence.PodGroup]int{}
	for i, podGroup := range r.Chosen.PodGroups {
		counts[podGroup] = r.Chosen.packed[i]
	}
	for _, podGroup := range r.PodGroups {
		count := counts[podGroup]
		if count > 0 {
			packed = append(packed, &equivalence.PodGroup{Pods: podGroup.Pods[:count]})
		}
		if count < len(podGroup.Pods) {
			left = append(left, &equivalence.PodGroup{Pods: podGroup.Pods[count:]})
		}
	}
	return packed, left
}
