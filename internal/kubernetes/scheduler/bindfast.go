package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// sharedTests are the verdicts on nodes that many queues have in common.
type sharedTests struct {
	meeting   nodeTests[*nodeConstraints]
	reached   nodeTests[*volumeRule]
	roomy     nodeTests[string]
	attaching nodeTests[int]
	// preemptable is by the priority that some pod on the node is below.
	preemptable nodeTests[int32]
}

func newSharedTests() sharedTests {
	return sharedTests{
		meeting: nodeTests[*nodeConstraints]{}, reached: nodeTests[*volumeRule]{}, roomy: nodeTests[string]{},
		attaching: nodeTests[int]{}, preemptable: nodeTests[int32]{},
	}
}

// queueFilter is how the fast engine finds the nodes that a queue's pods fit: as sets, 64 nodes to an operation.
type queueFilter struct {
	class    *class
	rules    *topologyFilter
	priority int32
	preempts bool

	// meeting and roomy are among the sharedTests.
	meeting, roomy *nodeTest
	// local has the plugins' verdicts on ports, volumes and devices, until one of the claims changes.
	local      nodeTest
	claims     []*hint
	claimsSeen int

	dryRuns dryRuns
	// noFit is nil unless the last whole search found no node. Only the nodes that have changed since can fit.
	noFit *moment
}

// moment says what a search has seen: how much of the log of changed nodes, and which revision of all else that a fit depends on.
type moment struct{ changes, revision int }

func (s *bindState) newFastQueue(p *pendingPod, rules *topologyFilter, claims []types.NamespacedName) *podQueue {
	f := &queueFilter{
		class: p.class, rules: rules, priority: p.priority, preempts: s.mayPreempt(p.pod),
		meeting: s.meeting.of(p.class.constraints), roomy: s.roomy.of(string(appendNeeds(nil, p.class))),
	}
	q := &podQueue{filter: f}
	for _, name := range claims {
		f.claims = append(f.claims, s.queues.subscribe(q, name))
	}
	if rules != nil {
		for _, counts := range rules.all {
			s.queues.subscribe(q, counts.group)
		}
		for _, counts := range rules.spreadCounts {
			s.queues.subscribe(q, counts.group.coverage)
		}
	}
	allowed := s.cycleOf(p.class.constraints).allowed
	if allowed.AllNodes() {
		s.queues.subscribe(q, moreRoom{})
		return q
	}
	for name := range allowed.NodeNames { // A DaemonSet's pod waits for its own node alone.
		s.queues.subscribe(q, name)
	}
	return q
}

// claimsRevision grows when one of the claims changes, or gains or loses a pod.
func (f *queueFilter) claimsRevision() (revision int) {
	for _, claim := range f.claims {
		revision += claim.times
	}
	return revision
}

// revision grows with each change that may alter a fit on a node that has not changed itself.
func (f *queueFilter) revision() int { return f.rules.revision() + f.claimsRevision() }

// chooseAmongChanged looks only at the nodes that changed since the last search failed, so that a new node costs little to each queue.
// The node is -1 if none fits. It is undecided if it takes the whole search to tell.
func (s *bindState) chooseAmongChanged(f *queueFilter) (chosen int, decided bool) {
	if f.noFit == nil || f.class.volumes || f.noFit.revision != f.revision() || s.mayFindVictims(f) {
		return -1, false
	}
	roomIsEnough := f.rules == nil && !f.class.local && !f.class.claims
	chosen = -1
	next := len(s.changed)
	for at := f.noFit.changes; at < len(s.changed); at++ {
		node := int(s.changed[at])
		if !s.present.has(node) || !s.free.has(node, f.class.needs) || !s.meets(f.class.constraints, node) {
			continue
		}
		if !roomIsEnough || chosen >= 0 && chosen != node {
			return -1, false
		}
		chosen = node
		next = at // It may take the next pod too.
	}
	f.noFit.changes = next
	return chosen, true
}

// chooseFast gives the same answer as chooseByFramework.
func (s *bindState) chooseFast(f *queueFilter, p *pendingPod) (int, []*v1.Pod) {
	if node, decided := s.chooseAmongChanged(f); decided {
		return node, nil
	}
	f.noFit = nil

	s.scratch.reset(len(s.nodes))
	local := localCheck{pod: p.pod}
	if f.class.volumes {
		local.volumes = s.cache.volumes.of(p.pod)
	}
	suitable := s.suitableNodes(f, local.volumes)
	feasible := s.scratch.copyOf(suitable)
	f.roomy.keepPassing(s.changed, feasible, func(node int) bool { return s.free.has(node, f.class.needs) })
	f.rules.keepPassing(feasible, &s.scratch)
	s.keepPassingLocally(f, &local, feasible)

	first := feasible.next(0)
	switch nominated := s.nominatedNode(p.pod); {
	case first >= len(s.nodes):
		f.noFit = &moment{changes: len(s.changed), revision: f.revision()}
		return s.preemptFast(f, p, suitable)
	case feasible.next(first+1) >= len(s.nodes):
		return first, nil
	case nominated >= 0 && feasible.has(nominated):
		return nominated, nil
	}
	if node, scored := s.bestByScore(p, feasible, local.scoredCycle); scored {
		return node, nil
	}
	return s.chooseByFramework(p)
}

// suitableNodes have the names, labels and taints that the pods need, whatever runs there.
func (s *bindState) suitableNodes(f *queueFilter, volumes *volumeRule) nodeSet {
	constraints := f.class.constraints
	nodes := s.scratch.copyOf(s.present)
	if allowed := s.cycleOf(constraints).allowed; !allowed.AllNodes() {
		clear(nodes)
		for name := range allowed.NodeNames {
			if node := s.indexOf(name); node >= 0 {
				nodes.add(node)
			}
		}
	}
	f.meeting.keepPassing(s.replaced, nodes, func(node int) bool { return s.meets(constraints, node) })
	if volumes != nil {
		s.reached.of(volumes).keepPassing(s.replaced, nodes, func(node int) bool { return s.reaches(volumes, node) })
	}
	return nodes
}
