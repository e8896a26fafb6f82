package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// queueFilter is the fast engine's memory of where a queue's pods have failed.
//
// A permanent failure lasts until that node is reopened; a temporary one, until
// the counts of the pod's topology rules, or one of its claims, have changed.
type queueFilter struct {
	class    *class
	priority int32
	preempts bool
	// onlyNode is the one node that the pods name, if they do.
	onlyNode string
	// fit is for nodes as they are; preemption, for nodes without their pods of lower priority.
	fit, preemption search
	claimVersions   []*int
	// revision and reopened are how much of each kind of change the searches have seen.
	revision, reopened int

	// passed and candidates remember, by node, verdicts that depend on nothing but that node.
	passed     map[int]int32
	candidates map[int]*candidate
}

func (s *bindState) newQueueFilter(p *pendingPod, rules *topologyFilter, claims []types.NamespacedName) *queueFilter {
	f := &queueFilter{class: p.class, priority: p.priority, preempts: s.mayPreempt(p.pod), fit: search{rules: rules}, reopened: len(s.reopened)}
	for _, name := range claims {
		if s.claimVersions[name] == nil {
			s.claimVersions[name] = new(int)
		}
		f.claimVersions = append(f.claimVersions, s.claimVersions[name])
	}
	if allowed := s.cycleOf(p.class.constraints).allowed; !allowed.AllNodes() {
		var named []int
		for name := range allowed.NodeNames {
			if len(allowed.NodeNames) == 1 {
				f.onlyNode = name
			}
			if node := s.indexOf(name); node >= 0 {
				named = append(named, node)
			}
		}
		f.fit.keepOnly(len(s.nodes), named)
		f.preemption.keepOnly(len(s.nodes), named)
	}
	return f
}

// waitsForPods reports whether binding another pod could end one of the failures.
func (f *queueFilter) waitsForPods() bool {
	rules := &f.class.rules
	return f.failedTemporarily() && len(rules.spread)+len(rules.affinity)+len(f.claimVersions) > 0
}

func (f *queueFilter) failedTemporarily() bool {
	return f.fit.met[temporary] || f.preemption.met[temporary]
}

func (s *bindState) catchUp(f *queueFilter) {
	f.fit.grow(len(s.nodes))
	f.preemption.grow(len(s.nodes))
	for _, node := range s.reopened[f.reopened:] {
		f.fit.reopen(int(node))
		f.preemption.reopen(int(node))
	}
	f.reopened = len(s.reopened)
	f.fit.rules.catchUp()
	revision := f.fit.rules.revision()
	for _, version := range f.claimVersions {
		revision += *version
	}
	if revision != f.revision {
		f.revision = revision
		f.fit.reopenTemporary()
		f.preemption.reopenTemporary()
	}
}

// mayBind is false if no pod of the queue can be bound now. It asks no plugin about ports, volumes or devices.
func (s *bindState) mayBind(f *queueFilter) bool {
	s.catchUp(f)
	return s.nextFit(f, 0) >= 0 || s.nextWithVictims(f, 0, len(s.nodes)) >= 0
}

// nextFit is the first node from this one on that passes on resources, node constraints and topology, or -1.
func (s *bindState) nextFit(f *queueFilter, from int) int {
	for node := f.fit.next(from); node < len(s.nodes); node = f.fit.next(node + 1) {
		switch {
		case !s.free.has(node, f.class.needs) || !f.fit.accepts(s.session, f.class.constraints, node):
			f.fit.ruleOut(node, permanent)
		case f.fit.rules.rejection(node) != nil:
			f.fit.ruleOut(node, temporary)
		default:
			return node
		}
	}
	return -1
}

// chooseFast gives the same answer as chooseByFramework.
func (s *bindState) chooseFast(f *queueFilter, p *pendingPod) (int, []*v1.Pod) {
	s.catchUp(f)
	feasible := s.feasible[:0]
	local := localCheck{pod: p.pod}
	if f.class.claims {
		if claims, known := s.readClaims(p.pod); known {
			local.claims = claims
		}
	}
	for node := s.nextFit(f, 0); node >= 0; node = s.nextFit(f, node+1) {
		if !f.class.local && !f.class.claims || s.passesLocally(f, &local, node) {
			feasible = append(feasible, node)
		}
	}
	s.feasible = feasible
	switch nominated := s.nominatedNode(p.pod); {
	case len(feasible) == 0:
		return s.preemptFast(f, p)
	case len(feasible) == 1:
		return feasible[0], nil
	case nominated >= 0 && slices.Contains(feasible, nominated):
		return nominated, nil
	}
	if totals, scored := s.scoreFast(p, feasible, local.cycle); scored {
		return s.best(p.pod, feasible, totals), nil
	}
	return s.chooseByFramework(p)
}
