package simulator

import (
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/interpodaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

var (
	lacksTopologyLabel = rejectionBy(names.PodTopologySpread, podtopologyspread.ErrReasonNodeLabelNotMatch)
	tooSkewed          = rejectionBy(names.PodTopologySpread, podtopologyspread.ErrReasonConstraintsNotMatch)
	friendless         = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonAffinityRulesNotMatch)
	nearRival          = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonAntiAffinityRulesNotMatch)
	repelled           = rejectionBy(names.InterPodAffinity, interpodaffinity.ErrReasonExistingAntiAffinityRulesNotMatch)
)

func permanence(rejection *Rejection) obstacle {
	if rejection == tooSkewed || rejection == friendless {
		return passing
	}
	return lasting
}

// boundRules are a class's topology rules with their tallies on one snapshot:
// the Filter of PodTopologySpread and of InterPodAffinity. It is nil for a class that has none.
type boundRules struct {
	*topologyRules
	snapshot *Snapshot
	// The other four are parts of all.
	all                                   []*tally
	peers, friendly, rivalling, repelling []*tally
}

func (t *tallies) bind(c *class) *boundRules {
	rules, repelling := &c.rules, t.snapshot.base.censuses.repelling(c)
	total := len(rules.spread) + len(rules.friends) + len(rules.rivals) + len(repelling)
	if total == 0 {
		return nil
	}
	b := &boundRules{topologyRules: rules, snapshot: t.snapshot, all: make([]*tally, 0, total)}
	add := func(censuses ...*census) []*tally {
		for _, asked := range censuses {
			b.all = append(b.all, t.of(asked))
		}
		return b.all[len(b.all)-len(censuses):]
	}
	for _, rule := range rules.spread {
		add(rule.peers)
	}
	b.peers = b.all
	b.friendly, b.rivalling, b.repelling = add(rules.friends...), add(rules.rivals...), add(repelling...)
	return b
}

// appendKey is equal for rules that give equal verdicts.
func (b *boundRules) appendKey(key []byte) []byte {
	if b == nil {
		return fingerprint.Int(key, absent)
	}
	for _, part := range [][]*tally{b.peers, b.friendly, b.rivalling, b.repelling} {
		key = fingerprint.Int(key, len(part))
		for _, t := range part {
			key = fingerprint.Int(key, t.id)
		}
	}
	for _, rule := range b.spread { // Its skew and domains are part of its census.
		key = fingerprint.Int(key, int(rule.self))
	}
	return fingerprint.Bool(key, b.ownFriend)
}

func (b *boundRules) catchUp() {
	if b == nil {
		return
	}
	for _, t := range b.all {
		t.catchUp(b.snapshot)
	}
}

// loosened grows whenever a node that was too skewed or friendless may have stopped being so.
func (b *boundRules) loosened() int {
	if b == nil {
		return 0
	}
	sum := 0
	for i, peers := range b.peers {
		sum += peers.fewestRose + int(min(peers.domains, b.spread[i].minDomains))
	}
	for _, friends := range b.friendly {
		sum += friends.occupied
	}
	return sum
}

func (b *boundRules) rejection(node int) *Rejection {
	if b == nil {
		return nil
	}
	for i, peers := range b.peers {
		rule, fewest := &b.spread[i], peers.fewest
		if peers.domains < rule.minDomains {
			fewest = 0
		}
		count, labelled := peers.at(node)
		if !labelled {
			return lacksTopologyLabel
		}
		if count+rule.self-fewest > rule.maxSkew {
			return tooSkewed
		}
	}
	switch {
	case !b.amongFriends(node):
		return friendless
	case anyAt(b.rivalling, node):
		return nearRival
	case anyAt(b.repelling, node):
		return repelled
	}
	return nil
}

func (b *boundRules) amongFriends(node int) bool {
	near, anywhere := true, false
	for _, friends := range b.friendly {
		count, labelled := friends.at(node)
		if !labelled {
			return false
		}
		near, anywhere = near && count > 0, anywhere || friends.occupied > 0
	}
	return near || b.ownFriend && !anywhere
}

func anyAt(tallies []*tally, node int) bool {
	for _, t := range tallies {
		if count, _ := t.at(node); count > 0 {
			return true
		}
	}
	return false
}
