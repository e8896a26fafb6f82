package quota

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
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

// source is a queue that has candidates for eviction.
type source struct {
	claim  claim
	policy string
	// shared is the lowest node above both this queue and the Workload's.
	shared *node
	// holders starts with its next candidate.
	holders []*holder
}

// laterFirst orders sources by their next candidates, so that the first to go is the last of the list.
func laterFirst(a, b source) int {
	if a.holders[0].evicted == b.holders[0].evicted && a.claim != b.claim {
		return cmp.Compare(b.claim, a.claim)
	}
	return evictionOrder(b.holders[0], a.holders[0])
}

func (e *eviction) sources() []source {
	var found []source
	if policy := e.Spec.Preemption.ReclaimWithinCohort; permitsEviction(policy) {
		unmet := slices.Clone(e.wanted)
		strength := cohortPeer
		for below := &e.node; below.parent != nil; below = below.parent {
			if passUp(unmet) {
				strength = entitled
			}
			for _, peer := range below.parent.children {
				if peer != below {
					found = e.appendBorrowers(found, peer, source{claim: strength, policy: policy, shared: below.parent})
				}
			}
		}
	}
	own := source{claim: sameQueue, policy: e.Spec.Preemption.WithinClusterQueue, shared: &e.node, holders: e.holders}
	if permitsEviction(own.policy) && e.seek(&own) {
		found = append(found, own)
	}
	slices.SortFunc(found, laterFirst)
	return found
}

func permitsEviction(policy string) bool { return policy != "" && policy != kueue.Never }

// passUp moves requests to their accounts' parents, and reports whether the accounts that they leave covered them all.
func passUp(requests []charge) bool {
	covered := true
	for i, r := range requests {
		covered = covered && r.account.covers(r.amount)
		requests[i] = charge{r.account.parent, max(0, r.amount-r.account.unusedGuarded())}
	}
	return covered
}

func (e *eviction) appendBorrowers(found []source, n *node, s source) []source {
	if !e.borrows(n) {
		return found
	}
	for _, child := range n.children {
		found = e.appendBorrowers(found, child, s)
	}
	s.holders = n.holders
	if e.seek(&s) {
		found = append(found, s)
	}
	return found
}

// candidates yields holders in the order in which they would go. Each queue keeps its own in that order,
// so merging on demand costs in proportion to the victims, and not to all the Workloads of the Cohort.
func (e *eviction) candidates(sources []source) iter.Seq2[*holder, claim] {
	return func(yield func(*holder, claim) bool) {
		for left := slices.Clone(sources); len(left) > 0; {
			s := left[len(left)-1]
			left = left[:len(left)-1]
			if !e.stillBorrows(s) {
				continue
			}
			if !yield(s.holders[0], s.claim) {
				return
			}
			s.holders = s.holders[1:]
			if e.seek(&s) {
				at, _ := slices.BinarySearchFunc(left, s, laterFirst)
				left = slices.Insert(left, at, s)
			}
		}
	}
}

// seek moves a source on to its next candidate, and reports whether it has one.
func (e *eviction) seek(s *source) bool {
	at := slices.IndexFunc(s.holders, func(h *holder) bool { return e.outranks(h, s.policy) && e.competesWith(h) })
	s.holders = s.holders[max(0, at):]
	return at >= 0
}

func (e *eviction) outranks(h *holder, policy string) bool {
	w := e.workload
	return policy == kueue.Any || h.priority < w.Priority ||
		policy == kueue.LowerOrNewerEqualPriority && h.priority == w.Priority && h.created.After(w.Created)
}

func (e *eviction) competesWith(h *holder) bool {
	return slices.ContainsFunc(h.charges, func(c charge) bool { return slices.Contains(e.contested, c.account.pair) })
}

// stillBorrows spares a peer as soon as earlier evictions have ended its borrowing, or that of a Cohort above it.
func (e *eviction) stillBorrows(s source) bool {
	for n := s.holders[0].queue; n != s.shared; n = n.parent {
		if !e.borrows(n) {
			return false
		}
	}
	return true
}

func (e *eviction) borrows(n *node) bool {
	return slices.ContainsFunc(e.contested, func(pair Pair) bool { return !n.account(pair).covers(0) })
}
