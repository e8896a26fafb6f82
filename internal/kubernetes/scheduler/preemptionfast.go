package scheduler

import v1 "k8s.io/api/core/v1"

// nextWithVictims is the first node of [from, to) where preemption is worth a dry run, or -1. No node may fit as it is.
func (s *bindState) nextWithVictims(f *queueFilter, from, to int) int {
	if !f.preempts || f.priority <= s.binder.lowestPriority {
		return -1
	}
	for node := f.preemption.next(from); node < to; node = f.preemption.next(node + 1) {
		switch {
		case !f.preemption.accepts(s.session, f.class.constraints, node):
			f.preemption.ruleOut(node, permanent)
		case s.hasPodBelow(node, f.priority):
			return node
		case s.free.has(node, f.class.needs):
			f.preemption.ruleOut(node, temporary)
		default: // Pods of lower priority that come later can give back only what they took.
			f.preemption.ruleOut(node, permanent)
		}
	}
	return -1
}

// preemptFast skips the dry runs whose outcome is known.
func (s *bindState) preemptFast(f *queueFilter, p *pendingPod) (int, []*v1.Pod) {
	if s.nextWithVictims(f, 0, len(s.nodes)) < 0 {
		return -1, nil
	}
	nodeAlone := f.fit.rules == nil && len(f.claimVersions) == 0
	if f.candidates == nil || !nodeAlone {
		f.candidates = map[int]*candidate{}
	}
	var c *cycle
	_, budgetsVersion := s.binder.budgets.current()
	return s.preempt(p.pod, func(from, to int) *candidate {
		for node := s.nextWithVictims(f, from, to); node >= 0; node = s.nextWithVictims(f, node+1, to) {
			if known := f.candidates[node]; known != nil && known.nodeVersion == s.versions[node] && known.budgetsVersion == budgetsVersion {
				return known
			}
			if c == nil && f.fit.rules == nil {
				c = s.preFilterAlone(p.pod)
			} else if c == nil {
				c = s.preFilter(p.pod)
			}
			switch found := s.dryRun(c, node, p.priority); {
			case found != nil:
				f.candidates[node] = found
				return found
			case nodeAlone:
				f.preemption.ruleOut(node, permanent)
			default:
				f.preemption.ruleOut(node, temporary)
			}
		}
		return nil
	})
}
