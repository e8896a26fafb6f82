package scheduler

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// topologyRules are a pod's hard spread constraints and required pod affinities, as topology groups.
type topologyRules struct {
	spread []spreadRule
	// affinity has a group for each affinity term, of the pods that match all the terms.
	affinity []*topologyGroup
	// selfAffinity lets the first pod of a set with affinity to itself go anywhere.
	selfAffinity bool
	antiAffinity []*topologyGroup
}

type spreadRule struct {
	group      *topologyGroup
	maxSkew    int32
	minDomains int32
	// self is 1 if the pod matches its own selector.
	self int32
}

// rulesFor fails on selectors that the scheduler would not parse either.
func (r *topologyRegistry) rulesFor(pod *v1.Pod, constraints *nodeConstraints) (topologyRules, error) {
	var rules topologyRules
	spreads, err := kube.HardSpreads(pod)
	if err != nil {
		return rules, err
	}
	for i := range spreads {
		rules.spread = append(rules.spread, r.spreadRule(pod, &spreads[i], spreads[i].TopologyKey, constraints))
	}
	if affinity := pod.Spec.Affinity; affinity == nil || affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		return rules, nil
	}
	info, err := framework.NewPodInfo(pod)
	if err != nil {
		return rules, err
	}
	matchesAll := r.matchingAll(info.RequiredAffinityTerms)
	rules.selfAffinity = matchesAll(pod)
	for _, term := range info.RequiredAffinityTerms {
		key := fingerprint.List(fingerprint.String([]byte{'a'}, pod.Namespace), kube.RequiredAffinity(&pod.Spec))
		group, isNew := r.ofPods(key, term.TopologyKey, term.Selector, matchesAll)
		if isNew {
			group.attracts = true
		}
		rules.affinity = append(rules.affinity, group)
	}
	for i, term := range info.RequiredAntiAffinityTerms {
		rules.antiAffinity = append(rules.antiAffinity, r.matchedBy(pod, &kube.RequiredAntiAffinity(&pod.Spec)[i], term))
	}
	return rules, nil
}

// matchedBy is the group of pods that one of a pod's terms selects.
func (r *topologyRegistry) matchedBy(pod *v1.Pod, written *v1.PodAffinityTerm, parsed fwk.AffinityTerm) *topologyGroup {
	key := fingerprint.Message(fingerprint.String([]byte{'t'}, pod.Namespace), written)
	group, _ := r.ofPods(key, parsed.TopologyKey, parsed.Selector, r.matchingAll([]fwk.AffinityTerm{parsed}))
	return group
}

// matchingAll reads a pod's own terms as InterPodAffinity does: a namespace
// selector that is not empty reaches only namespaces that exist as objects.
func (r *topologyRegistry) matchingAll(terms []fwk.AffinityTerm) func(*v1.Pod) bool {
	return func(pod *v1.Pod) bool {
		namespaceLabels, exists := r.namespaces[pod.Namespace]
		for i := range terms {
			term := &terms[i]
			reaches := term.Namespaces.Has(pod.Namespace) || reachesEveryNamespace(term.NamespaceSelector) ||
				exists && term.NamespaceSelector.Matches(namespaceLabels)
			if !reaches || !term.Selector.Matches(labels.Set(pod.Labels)) {
				return false
			}
		}
		return true
	}
}

func (r *topologyRegistry) spreadRule(pod *v1.Pod, spread *kube.Spread, topologyKey string, constraints *nodeConstraints) spreadRule {
	key := fingerprint.List(fingerprint.String([]byte{'s'}, pod.Namespace), pod.Spec.TopologySpreadConstraints)
	key = fingerprint.String(fingerprint.Message(key, &spread.TopologySpreadConstraint), spread.Selector.String())
	group, isNew := r.ofPods(fingerprint.Int(key, constraints.id), topologyKey, spread.Selector, spread.Counts)
	if isNew {
		group.coverage = r.coverageOf(pod, spread, group.numbers, constraints)
	}
	rule := spreadRule{group: group, maxSkew: spread.MaxSkew, minDomains: ptr.Deref(spread.MinDomains, 1)}
	if spread.Selector.Matches(labels.Set(pod.Labels)) {
		rule.self = 1
	}
	return rule
}

// coverageOf goes by all that Spread.Covers reads.
func (r *topologyRegistry) coverageOf(pod *v1.Pod, spread *kube.Spread, numbers *domainNumbers, constraints *nodeConstraints) *coverage {
	key := fingerprint.Int(nil, constraints.id)
	key = fingerprint.String(key, numbers.key)
	key = fingerprint.String(key, string(ptr.Deref(spread.NodeAffinityPolicy, "")))
	key = fingerprint.String(key, string(ptr.Deref(spread.NodeTaintsPolicy, "")))
	for _, other := range pod.Spec.TopologySpreadConstraints {
		if other.WhenUnsatisfiable == spread.WhenUnsatisfiable {
			key = fingerprint.String(key, other.TopologyKey)
		}
	}
	if r.coverages[string(key)] == nil {
		r.coverages[string(key)] = &coverage{numbers: numbers, picks: spread.Covers, namesHosts: constraints.namesHosts, byShape: map[*shape]bool{}}
	}
	return r.coverages[string(key)]
}
