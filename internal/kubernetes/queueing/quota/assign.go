package quota

import (
	"slices"
	"sort"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// Assign chooses flavors against the present usage, and changes nothing. Every flavor that the queue lists must exist.
// A Workload that neither fits nor finds victims gets the largest count, down to its minimum, that does.
func (q *Queue) Assign(w *Workload) Assignment {
	whole := q.assignCount(w, w.Count)
	if whole.Outcome > NoVictims || w.MinCount == 0 {
		return whole
	}
	fewer := sort.Search(int(w.Count-w.MinCount)+1, func(fewer int) bool {
		return q.assignCount(w, w.Count-int32(fewer)).Outcome > NoVictims
	})
	if count := w.Count - int32(fewer); count >= w.MinCount {
		return q.assignCount(w, count)
	}
	return whole
}

func (q *Queue) assignCount(w *Workload, count int32) Assignment {
	a := Assignment{Rank: Rank{Outcome: Fit}, Count: count}
	for name, quantity := range w.Requests {
		if !quantity.IsZero() && count > 0 && !q.covers(name) {
			a.Uncovered = append(a.Uncovered, name)
			a.Outcome = NoFit
		}
	}
	slices.Sort(a.Uncovered)
	for i := range q.Spec.ResourceGroups {
		group := &q.Spec.ResourceGroups[i]
		if wanted := w.demandsOn(group, count); len(wanted) > 0 {
			choice := q.choose(w, group, wanted)
			a.Choices = append(a.Choices, choice)
			if choice.Best == nil {
				a.Outcome = NoFit
			}
		}
	}
	var contested []Pair
	for d := range a.Demands() {
		a.BorrowLevel = max(a.BorrowLevel, d.BorrowLevel)
		if d.Outcome != Fit {
			contested = append(contested, d.Pair)
		}
	}
	if a.Outcome != NoFit && len(contested) > 0 {
		// Each resource found its victims alone, but one set must make room for all.
		victims := q.findVictims(w, slices.DeleteFunc(a.charges(), func(c charge) bool { return c.amount == 0 }), contested)
		a.Outcome = q.outcomeWith(victims)
		a.Victims = len(victims)
	}
	return a
}

func (w *Workload) demandsOn(group *kueue.ResourceGroup, count int32) []Demand {
	var demands []Demand
	for _, name := range group.CoveredResources {
		if name == v1.ResourcePods {
			demands = append(demands, Demand{Pair: Pair{Resource: name}, Amount: int64(count)})
		} else if _, requested := w.Requests[name]; requested {
			demands = append(demands, Demand{Pair: Pair{Resource: name}, Amount: w.Total(name, count)})
		}
	}
	return demands
}

func (q *Queue) choose(w *Workload, group *kueue.ResourceGroup, wanted []Demand) Choice {
	choice := Choice{Tried: make([]Attempt, 0, len(group.Flavors))}
	policy := &q.Spec.FlavorFungibility
	var best Rank
	for _, listed := range group.Flavors {
		choice.Tried = append(choice.Tried, q.attempt(w, q.flavors[listed.Name], wanted))
		latest := &choice.Tried[len(choice.Tried)-1]
		if latest.endsSearch(policy) {
			choice.Best = latest
			break
		}
		if latest.beats(best, policy) {
			choice.Best = latest
			best = latest.Rank
		}
	}
	return choice
}

// attempt gives a flavor the rank of its worst resource.
func (q *Queue) attempt(w *Workload, flavor *kueue.ResourceFlavor, wanted []Demand) Attempt {
	attempt := Attempt{Flavor: flavor, Untolerated: untoleratedTaint(w.Pod, flavor)}
	if attempt.Untolerated != nil || !selects(w.Pod, flavor.Spec.NodeLabels) {
		return attempt
	}
	attempt.Outcome = Fit
	attempt.Demands = slices.Clone(wanted)
	for i := range attempt.Demands {
		d := &attempt.Demands[i]
		d.Flavor = flavor.Name
		d.account = q.account(d.Pair)
		d.Free = d.account.free()
		d.Ceiling = d.account.ceiling()
		d.Rank = q.rank(w, d)
		if attempt.beats(d.Rank, &q.Spec.FlavorFungibility) {
			attempt.Rank = d.Rank
		}
	}
	return attempt
}

func (q *Queue) rank(w *Workload, d *Demand) Rank {
	lender := d.account.lender(d.Amount)
	mayEvict := d.Amount <= d.account.total || lender.parent != nil || q.evictsWhileBorrowing()
	switch {
	case d.Amount > d.Ceiling, d.Amount > d.Free && !mayEvict:
		return Rank{Outcome: NoFit}
	case d.Amount <= d.Free:
		return Rank{Fit, lender.owner.height}
	}
	victims := q.findVictims(w, []charge{{d.account, d.Amount}}, []Pair{d.Pair})
	evict(victims)
	defer restore(victims)
	return Rank{q.outcomeWith(victims), d.account.lender(d.Amount).owner.height}
}

func (q *Queue) outcomeWith(victims []*holder) Outcome {
	switch {
	case len(victims) == 0:
		return NoVictims
	case slices.ContainsFunc(victims, func(h *holder) bool { return h.queue == &q.node }):
		return Preempt
	}
	return Reclaim
}
