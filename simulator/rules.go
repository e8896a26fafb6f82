package simulator

import (
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/helper"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// topologyRules are a pod's hard spread constraints and required pod affinities, as censuses.
type topologyRules struct {
	spread []spreadRule
	// friends has a census for each affinity term, of the pods that match all the terms.
	friends []*census
	// ownFriend lets the first pod of a set that is drawn to itself go anywhere.
	ownFriend bool
	rivals    []*census
}

type spreadRule struct {
	peers      *census
	maxSkew    int32
	minDomains int32
	// self is 1 if the pod is one of its own peers.
	self int32
}

// rulesFor fails on selectors that the scheduler would not parse either.
func (r *censusRegistry) rulesFor(pod *v1.Pod, constraints *nodeConstraints) (topologyRules, error) {
	var rules topologyRules
	hard := slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(c v1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != v1.DoNotSchedule
	})
	for i := range hard {
		rule, err := r.spreadRule(pod, hard, i, constraints)
		if err != nil {
			return rules, err
		}
		rules.spread = append(rules.spread, rule)
	}
	if affinity := pod.Spec.Affinity; affinity == nil || affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		return rules, nil
	}
	info, err := framework.NewPodInfo(pod)
	if err != nil {
		return rules, err
	}
	isFriend := r.matchingAll(info.RequiredAffinityTerms)
	rules.ownFriend = isFriend(pod)
	for _, term := range info.RequiredAffinityTerms {
		key := fingerprint.List(fingerprint.String([]byte{'a'}, pod.Namespace), kube.RequiredAffinity(&pod.Spec))
		friends, _ := r.ofPods(key, term.TopologyKey, term.Selector, isFriend)
		rules.friends = append(rules.friends, friends)
	}
	for i, term := range info.RequiredAntiAffinityTerms {
		key := fingerprint.List(fingerprint.String([]byte{'a'}, pod.Namespace), kube.RequiredAntiAffinity(&pod.Spec)[i:i+1])
		rivals, _ := r.ofPods(key, term.TopologyKey, term.Selector, r.matchingAll(info.RequiredAntiAffinityTerms[i:i+1]))
		rules.rivals = append(rules.rivals, rivals)
	}
	return rules, nil
}

// matchingAll reads a pod's own terms as InterPodAffinity does: a namespace
// selector that is not empty reaches only namespaces that exist as objects.
func (r *censusRegistry) matchingAll(terms []fwk.AffinityTerm) func(*v1.Pod) bool {
	return func(pod *v1.Pod) bool {
		namespaceLabels, exists := r.namespaces[pod.Namespace]
		for i := range terms {
			term := &terms[i]
			reaches := term.Namespaces.Has(pod.Namespace) || term.NamespaceSelector.Empty() ||
				exists && term.NamespaceSelector.Matches(namespaceLabels)
			if !reaches || !term.Selector.Matches(labels.Set(pod.Labels)) {
				return false
			}
		}
		return true
	}
}

func (r *censusRegistry) spreadRule(pod *v1.Pod, hard []v1.TopologySpreadConstraint, i int, constraints *nodeConstraints) (spreadRule, error) {
	constraint := &hard[i]
	selector, err := metav1.LabelSelectorAsSelector(constraint.LabelSelector)
	if err != nil {
		return spreadRule{}, err
	}
	own := labels.Set{}
	for _, key := range constraint.MatchLabelKeys {
		if value, has := pod.Labels[key]; has {
			own[key] = value
		}
	}
	alsoRequired, _ := labels.SelectorFromSet(own).Requirements()
	selector = selector.Add(alsoRequired...)

	key := fingerprint.Labels(fingerprint.List(fingerprint.String([]byte{'s'}, pod.Namespace), hard), own, "")
	key = fingerprint.Int(fingerprint.Int(key, i), constraints.id)
	peers, isNew := r.ofPods(key, constraint.TopologyKey, selector, func(other *v1.Pod) bool {
		return other.Namespace == pod.Namespace && other.DeletionTimestamp == nil &&
			!selector.Empty() && selector.Matches(labels.Set(other.Labels))
	})
	if isNew {
		peers.covers, peers.namesHosts = spreadsOver(constraints.pod, hard, constraint), constraints.namesHosts
	}
	rule := spreadRule{peers: peers, maxSkew: constraint.MaxSkew, minDomains: ptr.Deref(constraint.MinDomains, 1)}
	if selector.Matches(labels.Set(pod.Labels)) {
		rule.self = 1
	}
	return rule, nil
}

// spreadsOver picks the nodes that a constraint counts: those with every key of the pod's constraints, and allowed by its two policies.
func spreadsOver(pod *v1.Pod, hard []v1.TopologySpreadConstraint, constraint *v1.TopologySpreadConstraint) func(*v1.Node) bool {
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	honorAffinity := ptr.Deref(constraint.NodeAffinityPolicy, v1.NodeInclusionPolicyHonor) == v1.NodeInclusionPolicyHonor
	honorTaints := ptr.Deref(constraint.NodeTaintsPolicy, v1.NodeInclusionPolicyIgnore) == v1.NodeInclusionPolicyHonor
	return func(node *v1.Node) bool {
		for i := range hard {
			if _, has := node.Labels[hard[i].TopologyKey]; !has {
				return false
			}
		}
		if matches, _ := required.Match(node); honorAffinity && !matches {
			return false
		}
		_, untolerated := corev1helpers.FindMatchingUntoleratedTaint(
			logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, helper.DoNotScheduleTaintsFilterFunc(), false)
		return !honorTaints || !untolerated
	}
}
