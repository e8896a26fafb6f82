package quota

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// eviction is one search for victims.
type eviction struct {
	*Queue
	workload  *Workload
	wanted    []charge
	contested []Pair
}

func (q *Queue) evictsWhileBorrowing() bool {
	return q.Spec.Preemption.BorrowWithinCohort.Policy == kueue.LowerPriority
}

// findVictims returns the holders that Kueue would evict to make room, or none if it cannot. Usage is left as it was.
func (q *Queue) findVictims(w *Workload, wanted []charge, contested []Pair) []*holder {
	e := eviction{q, w, wanted, contested}
	sources := e.sources()
	if len(sources) == 0 {
		return nil
	}
	for _, borrowing := range e.strategies(sources) {
		if victims := e.makeRoom(sources, borrowing); victims != nil {
			return victims
		}
	}
	return nil
}

// strategies says whether the Workload may end up borrowing, for each try in turn.
func (e *eviction) strategies(sources []source) []bool {
	has := func(c claim) bool {
		return slices.ContainsFunc(sources, func(s source) bool { return s.claim == c })
	}
	nominalUsedUp := slices.ContainsFunc(e.contested, func(pair Pair) bool { return !e.account(pair).covers(1) })
	switch {
	case !has(entitled) && !has(cohortPeer), nominalUsedUp && !e.evictsWhileBorrowing():
		return []bool{true}
	case !has(entitled) && !e.evictsWhileBorrowing():
		return []bool{false, true}
	}
	return []bool{true, false}
}

// makeRoom evicts until the Workload fits, and then spares those that it turns out not to need.
func (e *eviction) makeRoom(sources []source, borrowing bool) []*holder {
	var victims []*holder
	defer func() { restore(victims) }()
	for h, claim := range e.candidates(sources) {
		if claim == cohortPeer && borrowing && !e.mayEvictWhileBorrowing(h) {
			continue
		}
		release(h.charges)
		victims = append(victims, h)
		if !e.fits(borrowing) {
			continue
		}
		for i := len(victims) - 2; i >= 0; i-- {
			apply(victims[i].charges)
			if e.fits(borrowing) {
				victims = slices.Delete(victims, i, i+1)
			} else {
				release(victims[i].charges)
			}
		}
		return victims
	}
	return nil
}

func (e *eviction) mayEvictWhileBorrowing(h *holder) bool {
	threshold := e.Spec.Preemption.BorrowWithinCohort.MaxPriorityThreshold
	return e.evictsWhileBorrowing() && h.priority < e.workload.Priority && (threshold == nil || h.priority <= *threshold)
}

func (e *eviction) fits(borrowing bool) bool {
	return !slices.ContainsFunc(e.wanted, func(c charge) bool {
		return c.amount > c.account.free() || !borrowing && !c.account.covers(c.amount)
	})
}

func evict(victims []*holder) {
	for _, victim := range victims {
		release(victim.charges)
	}
}

func restore(victims []*holder) {
	for _, victim := range victims {
		apply(victim.charges)
	}
}
