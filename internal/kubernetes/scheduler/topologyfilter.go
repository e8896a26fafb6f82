package scheduler

import (
	"math"
	"slices"

	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/interpodaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

var (
	lacksTopologyLabel        = rejectionBy(names.PodTopologySpread, podtopologyspread.ErrReasonNodeLabelNotMatch)
	tooSkewed                 = rejectionBy(names.PodTopologySpread, podtopologyspread.ErrReasonConstraintsNotMatch)
	affinityUnmet             = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonAffinityRulesNotMatch)
	antiAffinityUnmet         = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonAntiAffinityRulesNotMatch)
	existingAntiAffinityUnmet = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonExistingAntiAffinityRulesNotMatch)
)

func failureOf(rejection *Rejection) failure {
	if rejection == tooSkewed || rejection == affinityUnmet {
		return temporary
	}
	return permanent
}

// topologyFilter is a class's topology rules with their domain counts on one snapshot:
// the Filter of PodTopologySpread and of InterPodAffinity. It is nil for a class that has none.
type topologyFilter struct {
	*topologyRules
	snapshot *Snapshot
	// The other four are parts of all.
	all                                                              []*domainCounts
	spreadCounts, affinityCounts, antiAffinityCounts, existingCounts []*domainCounts
}

func (s *Snapshot) filterFor(c *class) *topologyFilter {
	if s.forgetsPods { // A term that another goroutine has registered since belongs to no pod here.
		return nil
	}
	rules := &c.rules
	existing := s.cache.groups.existingAntiAffinity(c)
	total := len(rules.spread) + len(rules.affinity) + len(rules.antiAffinity) + len(existing)
	if total == 0 {
		return nil
	}
	f := &topologyFilter{topologyRules: rules, snapshot: s, all: make([]*domainCounts, 0, total)}
	add := func(groups ...*topologyGroup) []*domainCounts {
		for _, group := range groups {
			f.all = append(f.all, s.countsOf(group))
		}
		return f.all[len(f.all)-len(groups):]
	}
	for _, rule := range rules.spread {
		add(rule.group)
	}
	f.spreadCounts = f.all
	f.affinityCounts = add(rules.affinity...)
	f.antiAffinityCounts = add(rules.antiAffinity...)
	for _, term := range existing {
		add(term.owners)
	}
	f.existingCounts = f.all[total-len(existing):]
	return f
}

// appendKey is equal for rules that give equal verdicts.
func (f *topologyFilter) appendKey(key []byte) []byte {
	if f == nil {
		return fingerprint.Int(key, absent)
	}
	for _, part := range [][]*domainCounts{f.spreadCounts, f.affinityCounts, f.antiAffinityCounts, f.existingCounts} {
		key = fingerprint.Int(key, len(part))
		for _, t := range part {
			key = fingerprint.Int(key, t.id)
		}
	}
	for _, rule := range f.spread { // Its skew and domains are part of its group.
		key = fingerprint.Int(key, int(rule.self))
	}
	return fingerprint.Bool(key, f.selfAffinity)
}

func (f *topologyFilter) catchUp() {
	if f == nil {
		return
	}
	for _, t := range f.all {
		if t.seen != f.snapshot.progress() {
			t.catchUp(f.snapshot)
		}
	}
}

// loosened grows whenever a node that failed on skew or affinity may pass again.
func (f *topologyFilter) loosened() int {
	if f == nil {
		return 0
	}
	sum := 0
	for i, counts := range f.spreadCounts {
		sum += counts.loosened(f.spread[i].minDomains)
	}
	for _, counts := range f.affinityCounts {
		sum += len(counts.occupied)
	}
	return sum
}

// revision grows with every change that the rules can see.
func (f *topologyFilter) revision() int {
	if f == nil {
		return 0
	}
	sum := 0
	for _, counts := range f.spreadCounts {
		sum += counts.spread.given.turnovers
	}
	for _, counts := range f.all {
		sum += counts.changes
	}
	return sum
}

func (f *topologyFilter) rejection(node int) *Rejection {
	rejection, _ := f.objection(node)
	return rejection
}

// objection also returns the counts in which the node's whole domain fails, if there are some.
func (f *topologyFilter) objection(node int) (*Rejection, *domainCounts) {
	if f == nil {
		return nil, nil
	}
	for i, counts := range f.spreadCounts {
		count, labelled := counts.at(node)
		if !labelled {
			return lacksTopologyLabel, nil
		}
		if count > f.mostInADomain(i) {
			return tooSkewed, counts
		}
	}
	if !f.meetsAffinity(node) {
		return affinityUnmet, nil
	}
	if counts := firstOccupied(f.antiAffinityCounts, node); counts != nil {
		return antiAffinityUnmet, counts
	}
	if counts := firstOccupied(f.existingCounts, node); counts != nil {
		return existingAntiAffinityUnmet, counts
	}
	return nil, nil
}

// mostInADomain is the highest count at which a spread rule lets a domain take the pod.
func (f *topologyFilter) mostInADomain(spread int) int32 {
	rule := &f.spread[spread]
	return rule.maxSkew - rule.self + min(f.spreadCounts[spread].lowest(rule.minDomains), math.MaxInt32-max(0, rule.maxSkew))
}

// keepPassing removes from a set the nodes that have a rejection, a domain at a time.
func (f *topologyFilter) keepPassing(nodes nodeSet, scratch *scratchSets) {
	if f == nil {
		return
	}
	for i, counts := range f.spreadCounts {
		nodes.keepAll(counts.topology.labelledNodes())
		counts.removeDomainsAbove(f.mostInADomain(i), nodes)
	}
	if nodes.isEmpty() {
		return
	}
	isFirst := f.isFirstOfItsKind()
	for _, counts := range f.affinityCounts {
		nodes.keepAll(counts.topology.labelledNodes())
		if isFirst {
			continue
		}
		near := scratch.empty()
		for _, occupied := range counts.occupied {
			counts.topology.nodesIn(occupied.domain).addTo(near)
		}
		nodes.keepAll(near)
	}
	for _, counts := range f.all[len(f.spreadCounts)+len(f.affinityCounts):] {
		counts.removeDomainsAbove(0, nodes)
	}
}

func (t *domainCounts) removeDomainsAbove(most int32, nodes nodeSet) {
	if most < 0 {
		clear(nodes)
	}
	for _, occupied := range t.occupied {
		if occupied.count > most {
			t.topology.nodesIn(occupied.domain).removeFrom(nodes)
		}
	}
}

// isFirstOfItsKind reports whether the pod has affinity to itself, and there is no other to be near.
func (f *topologyFilter) isFirstOfItsKind() bool {
	return f.selfAffinity && !slices.ContainsFunc(f.affinityCounts, func(counts *domainCounts) bool { return len(counts.occupied) > 0 })
}

func (f *topologyFilter) meetsAffinity(node int) bool {
	near := true
	for _, counts := range f.affinityCounts {
		count, labelled := counts.at(node)
		if !labelled {
			return false
		}
		near = near && count > 0
	}
	return near || f.isFirstOfItsKind()
}

func firstOccupied(all []*domainCounts, node int) *domainCounts {
	for _, t := range all {
		if count, _ := t.at(node); count > 0 {
			return t
		}
	}
	return nil
}
