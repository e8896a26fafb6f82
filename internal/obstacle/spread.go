package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/helper"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// spread is a hard spread constraint, with the count of its pods in each domain.
type spread struct {
	v1.TopologySpreadConstraint
	selector labels.Selector
	counts   map[string]int
	// emptiest are the two domains with the fewest, since one may be the new node's own.
	emptiest []string
}

func (p *Pod) countPeers() []spread {
	hard := slices.DeleteFunc(slices.Clone(p.Spec.TopologySpreadConstraints), func(c v1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != v1.DoNotSchedule
	})
	var spreads []spread
	for _, constraint := range hard {
		s := spread{TopologySpreadConstraint: constraint, selector: p.peerSelector(constraint), counts: map[string]int{}}
		covered := map[*v1.Node]bool{}
		for _, node := range p.scene.population().nodes {
			if covered[node] = p.spreadsOver(node, constraint, hard); covered[node] {
				s.counts[node.Labels[s.TopologyKey]] = 0
			}
		}
		for _, peer := range p.scene.population().matching(p.Namespace, s.selector) {
			if covered[peer.node] && peer.pod.DeletionTimestamp == nil && !s.selector.Empty() {
				s.counts[peer.node.Labels[s.TopologyKey]]++
			}
		}
		domains := slices.SortedFunc(maps.Keys(s.counts), func(a, b string) int { return cmp.Or(s.counts[a]-s.counts[b], cmp.Compare(a, b)) })
		s.emptiest = domains[:min(2, len(domains))]
		spreads = append(spreads, s)
	}
	return spreads
}

func (p *Pod) peerSelector(constraint v1.TopologySpreadConstraint) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(constraint.LabelSelector)
	if err != nil {
		return labels.Nothing()
	}
	own := maps.Clone(p.Labels)
	maps.DeleteFunc(own, func(key, _ string) bool { return !slices.Contains(constraint.MatchLabelKeys, key) })
	alsoRequired, _ := labels.SelectorFromSet(own).Requirements()
	return selector.Add(alsoRequired...)
}

func (p *Pod) spreadsOver(node *v1.Node, constraint v1.TopologySpreadConstraint, all []v1.TopologySpreadConstraint) bool {
	if slices.ContainsFunc(all, func(c v1.TopologySpreadConstraint) bool { return !metav1.HasLabel(node.ObjectMeta, c.TopologyKey) }) {
		return false
	}
	if ptr.Deref(constraint.NodeAffinityPolicy, "") != v1.NodeInclusionPolicyIgnore {
		if matches, _ := nodeaffinity.GetRequiredNodeAffinity(p.Pod).Match(node); !matches {
			return false
		}
	}
	_, untolerated := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, p.Spec.Tolerations, helper.DoNotScheduleTaintsFilterFunc(), false)
	return !untolerated || ptr.Deref(constraint.NodeTaintsPolicy, "") != v1.NodeInclusionPolicyHonor
}

func (p *Pod) skews(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, s := range p.spreads() {
		if detail := s.against(p.Pod, node); detail != "" {
			found = append(found, Obstacle{Detail: detail, Distance: ordinary, remedies: func() []Remedy { return s.remedies(node) }})
		}
	}
	return found
}

// against is empty if the new node is within the skew.
func (s *spread) against(pod *v1.Pod, node *NewNode) string {
	domain, labelled := node.Node.Labels[s.TopologyKey]
	if !labelled {
		return fmt.Sprintf("it spreads over %s; %s has no such label", s.TopologyKey, node.subject())
	}
	here, known := s.counts[domain]
	for _, resident := range node.Pods {
		if resident.Namespace == pod.Namespace && !s.selector.Empty() && s.selector.Matches(labels.Set(resident.Labels)) {
			here++
		}
	}
	domains, fewest, emptiest := len(s.counts), here, s.emptiestBut(domain)
	if emptiest != "" {
		fewest = min(here, s.counts[emptiest])
	}
	elsewhere := fmt.Sprintf("%s has %d", emptiest, fewest)
	if !known {
		domains++
	}
	if wanted := int(ptr.Deref(s.MinDomains, 1)); domains < wanted {
		fewest, elsewhere = 0, fmt.Sprintf("minDomains is %d with only %d present", wanted, domains)
	}
	skew := here - fewest
	if s.selector.Matches(labels.Set(pod.Labels)) {
		skew++
	}
	if skew <= int(s.MaxSkew) {
		return ""
	}
	if s.TopologyKey == v1.LabelHostname {
		domain = "a new node"
	}
	detail := fmt.Sprintf("the skew over %s would be %d, above maxSkew %d: %s has %s (%s) and %s",
		s.TopologyKey, skew, s.MaxSkew, domain, words.Count(here, "pod"), s.selector, elsewhere)
	if isZone(s.TopologyKey) && slices.ContainsFunc(node.members, oneOf(s.TopologyKey, emptiest).matches) {
		detail += fmt.Sprintf(" (the group has members in %s too, but the autoscaler takes all of a group's nodes to be alike)", emptiest)
	}
	return detail
}

// emptiestBut is empty if there is no other domain.
func (s *spread) emptiestBut(domain string) string {
	if at := slices.IndexFunc(s.emptiest, func(other string) bool { return other != domain }); at >= 0 {
		return s.emptiest[at]
	}
	return ""
}

func (s *spread) remedies(node *NewNode) []Remedy {
	softer := softening(s.TopologyKey)
	domain := node.Node.Labels[s.TopologyKey]
	if emptiest := s.emptiestBut(domain); emptiest != "" && isZone(s.TopologyKey) && s.counts[emptiest] < s.counts[domain] {
		return []Remedy{node.labelling(s.TopologyKey, emptiest, true), softer}
	}
	return []Remedy{softer}
}

func softening(key string) Remedy {
	return Remedy{Text: "set whenUnsatisfiable: ScheduleAnyway on the pod's spread over " + key, Pod: func(pod *v1.Pod) {
		for i := range pod.Spec.TopologySpreadConstraints {
			if c := &pod.Spec.TopologySpreadConstraints[i]; c.TopologyKey == key {
				c.WhenUnsatisfiable, c.MinDomains = v1.ScheduleAnyway, nil
			}
		}
	}}
}
