package scheduler

import v1 "k8s.io/api/core/v1"

// dryRuns is what a queue remembers of preemption. It holds for as long as its rules and claims are at one revision.
type dryRuns struct {
	revision int
	// failed knows the nodes on which no victims would do.
	failed     nodeMemo
	candidates map[int]*candidate
}

func (s *bindState) mayFindVictims(f *queueFilter) bool {
	return f.preempts && f.priority > s.binder.lowestPriority
}

// preemptFast takes the suitable nodes, of which none fits as it is. It skips the dry runs whose outcome is known.
func (s *bindState) preemptFast(f *queueFilter, p *pendingPod, nodes nodeSet) (int, []*v1.Pod) {
	if !s.mayFindVictims(f) {
		return -1, nil
	}
	runs := &f.dryRuns
	if revision := f.revision(); revision != runs.revision || runs.candidates == nil {
		*runs = dryRuns{revision: revision, candidates: map[int]*candidate{}}
	}
	runs.failed.forget(s.changed, len(nodes))
	nodes.removeAll(runs.failed.known)
	s.preemptable.of(f.priority).keepPassing(s.changed, nodes, func(node int) bool { return s.hasPodBelow(node, f.priority) })
	if nodes.isEmpty() {
		return -1, nil
	}

	var c *cycle
	_, budgetsVersion := s.binder.budgets.current()
	return s.preempt(p.pod, func(from, to int) *candidate {
		for node := nodes.next(from); node < to; node = nodes.next(node + 1) {
			if known := runs.candidates[node]; known != nil && known.nodeVersion == s.versions[node] && known.budgetsVersion == budgetsVersion {
				return known
			}
			if c == nil && f.rules == nil {
				c = s.preFilterAlone(p.pod)
			} else if c == nil {
				c = s.preFilter(p.pod)
			}
			if found := s.dryRun(c, node, p.priority); found != nil {
				runs.candidates[node] = found
				return found
			}
			runs.failed.known.add(node)
		}
		return nil
	})
}
