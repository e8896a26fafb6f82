package scheduler

import (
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

func (t *sessionCounts) filterFor(c *class) *topologyFilter {
	if t.snapshot.forgetsPods { // A term that another goroutine has registered since belongs to no pod here.
		return nil
	}
	rules := &c.rules
	existing := t.snapshot.cache.groups.existingAntiAffinity(c)
	total := len(rules.spread) + len(rules.affinity) + len(rules.antiAffinity) + len(existing)
	if total == 0 {
		return nil
	}
	f := &topologyFilter{topologyRules: rules, snapshot: t.snapshot, all: make([]*domainCounts, 0, total)}
	add := func(groups ...*topologyGroup) []*domainCounts {
		for _, group := range groups {
			f.all = append(f.all, t.of(group))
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
	sum := f.spreadLoosened()
	for _, counts := range f.affinityCounts {
		sum += len(counts.occupied)
	}
	return sum
}

// revision is loosened for a Binder, where a pod that is removed, or that preemption would spare, can also end a failure.
func (f *topologyFilter) revision() int {
	if f == nil {
		return 0
	}
	sum := f.spreadLoosened()
	for _, counts := range f.affinityCounts {
		sum += counts.added
	}
	for _, counts := range f.all {
		sum += counts.removed
	}
	return sum
}

func (f *topologyFilter) spreadLoosened() (sum int) {
	for i, counts := range f.spreadCounts {
		sum += counts.spread.fewestRose + int(min(counts.spread.domains, f.spread[i].minDomains))
	}
	return sum
}

func (f *topologyFilter) rejection(node int) *Rejection {
	if f == nil {
		return nil
	}
	for i, counts := range f.spreadCounts {
		rule := &f.spread[i]
		fewest := counts.spread.lowest(rule.minDomains)
		count, labelled := counts.at(node)
		if !labelled {
			return lacksTopologyLabel
		}
		if count+rule.self-fewest > rule.maxSkew {
			return tooSkewed
		}
	}
	switch {
	case !f.meetsAffinity(node):
		return affinityUnmet
	case anyAt(f.antiAffinityCounts, node):
		return antiAffinityUnmet
	case anyAt(f.existingCounts, node):
		return existingAntiAffinityUnmet
	}
	return nil
}

func (f *topologyFilter) meetsAffinity(node int) bool {
	near := true
	anywhere := false
	for _, counts := range f.affinityCounts {
		count, labelled := counts.at(node)
		if !labelled {
			return false
		}
		near = near && count > 0
		anywhere = anywhere || len(counts.occupied) > 0
	}
	return near || f.selfAffinity && !anywhere
}

func anyAt(all []*domainCounts, node int) bool {
	for _, t := range all {
		if count, _ := t.at(node); count > 0 {
			return true
		}
	}
	return false
}
