package quota

import (
	"cmp"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/queueing/kueue"
)

// claim is a Workload's right to a holder's quota, from the strongest.
type claim int

const (
	// entitled: the Workload fits the quota of a subtree that the holder is outside of.
	entitled claim = iota
	// cohortPeer: the holder borrows, and the Workload may have to as well.
	cohortPeer
	sameQueue
)

type candidate struct {
	*holder
	claim claim
	// shared is the lowest node above both the holder and the Workload.
	shared *node
}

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
	candidates := e.candidates()
	if len(candidates) == 0 {
		return nil
	}
	for _, borrowing := range e.strategies(candidates) {
		if victims := e.makeRoom(candidates, borrowing); victims != nil {
			return victims
		}
	}
	return nil
}

// strategies says whether the Workload may end up borrowing, for each try in turn.
func (e *eviction) strategies(candidates []candidate) []bool {
	has := func(c claim) bool {
		return slices.ContainsFunc(candidates, func(other candidate) bool { return other.claim == c })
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

// candidates are in the order in which they would go.
func (e *eviction) candidates() []candidate {
	var found []candidate
	if policy := cmp.Or(e.Spec.Preemption.ReclaimWithinCohort, kueue.Never); policy != kueue.Never {
		unmet, standing := slices.Clone(e.wanted), cohortPeer
		for below := &e.node; below.parent != nil; below = below.parent {
			if passUp(unmet) {
				standing = entitled
			}
			for _, peer := range below.parent.children {
				if peer != below {
					found = e.appendBorrowers(found, peer, policy, candidate{claim: standing, shared: below.parent})
				}
			}
		}
	}
	found = e.appendHolders(found, &e.node, e.Spec.Preemption.WithinClusterQueue, candidate{claim: sameQueue, shared: &e.node})
	slices.SortStableFunc(found, func(a, b candidate) int {
		if a.evicted == b.evicted && a.claim != b.claim {
			return cmp.Compare(a.claim, b.claim)
		}
		return evictionOrder(a.holder, b.holder)
	})
	return found
}

// passUp moves requests to their accounts' parents, and reports whether the accounts that they leave covered them all.
func passUp(requests []charge) bool {
	covered := true
	for i, r := range requests {
		covered = covered && r.account.covers(r.amount)
		requests[i] = charge{r.account.parent, max(0, r.amount-r.account.unusedGuarded())}
	}
	return covered
}

func (e *eviction) appendBorrowers(found []candidate, n *node, policy string, like candidate) []candidate {
	if !e.borrows(n) {
		return found
	}
	for _, child := range n.children {
		found = e.appendBorrowers(found, child, policy, like)
	}
	return e.appendHolders(found, n, policy, like)
}

func (e *eviction) appendHolders(found []candidate, queue *node, policy string, like candidate) []candidate {
	if policy == "" || policy == kueue.Never {
		return found
	}
	for _, h := range queue.holders {
		if e.outranks(h, policy) && e.competesWith(h) {
			like.holder = h
			found = append(found, like)
		}
	}
	return found
}

func (e *eviction) outranks(h *holder, policy string) bool {
	w := e.workload
	return policy == kueue.Any || h.priority < w.Priority ||
		policy == kueue.LowerOrNewerEqualPriority && h.priority == w.Priority && h.created.After(w.Created)
}

func (e *eviction) competesWith(h *holder) bool {
	return slices.ContainsFunc(h.charges, func(c charge) bool { return slices.Contains(e.contested, c.account.pair) })
}

func (e *eviction) borrows(n *node) bool {
	return slices.ContainsFunc(e.contested, func(pair Pair) bool { return !n.account(pair).covers(0) })
}

// makeRoom evicts until the Workload fits, and then spares those that it turns out not to need.
func (e *eviction) makeRoom(candidates []candidate, borrowing bool) []*holder {
	var victims []*holder
	defer func() { restore(victims) }()
	for _, c := range candidates {
		if !e.mayEvict(c, borrowing) {
			continue
		}
		release(c.charges)
		if victims = append(victims, c.holder); !e.fits(borrowing) {
			continue
		}
		for i := len(victims) - 2; i >= 0; i-- {
			if apply(victims[i].charges); e.fits(borrowing) {
				victims = slices.Delete(victims, i, i+1)
			} else {
				release(victims[i].charges)
			}
		}
		return victims
	}
	return nil
}

// mayEvict spares a peer as soon as earlier evictions have ended its borrowing.
func (e *eviction) mayEvict(c candidate, borrowing bool) bool {
	if c.claim == cohortPeer && borrowing {
		threshold := e.Spec.Preemption.BorrowWithinCohort.MaxPriorityThreshold
		if !e.evictsWhileBorrowing() || c.priority >= e.workload.Priority || threshold != nil && c.priority > *threshold {
			return false
		}
	}
	for n := c.queue; n != c.shared; n = n.parent {
		if !e.borrows(n) {
			return false
		}
	}
	return true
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
