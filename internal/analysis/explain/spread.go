package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// spread is a hard spread constraint, with the count of its pods in each domain.
type spread struct {
	kube.Spread
	counts map[string]int
	// emptiest are the two domains with the fewest, since one may be the new node's own.
	emptiest []string
	// tainted is a domain with the fewest, if it has no node whose taints the pod tolerates.
	tainted string
}

func (p *pendingPod) countSpreads() (spreads []spread) {
	constraints, _ := kube.HardSpreads(p.Pod) // The scheduler's own message covers a selector that does not parse.
	for _, constraint := range constraints {
		s := spread{Spread: constraint, counts: map[string]int{}}
		covered := map[*v1.Node]bool{}
		for _, node := range p.loop.boundPods().nodes {
			covered[node] = s.Covers(node)
			if covered[node] {
				s.counts[node.Labels[s.TopologyKey]] = 0
			}
		}
		for _, other := range p.loop.boundPods().matching(p.Namespace, s.Selector) {
			if covered[other.node] && s.Counts(other.pod) {
				s.counts[other.node.Labels[s.TopologyKey]]++
			}
		}
		domains := slices.SortedFunc(maps.Keys(s.counts), func(a, b string) int { return cmp.Or(s.counts[a]-s.counts[b], cmp.Compare(a, b)) })
		s.emptiest = domains[:min(2, len(domains))]
		s.tainted = s.findTainted(domains, p.loop.boundPods().nodes)
		spreads = append(spreads, s)
	}
	return spreads
}

// findTainted takes the domains with the emptiest first.
func (s *spread) findTainted(domains []string, nodes []*v1.Node) string {
	honoring := s.Spread
	honoring.NodeTaintsPolicy = new(v1.NodeInclusionPolicyHonor)
	open := map[string]bool{}
	for _, node := range nodes {
		if domain := node.Labels[s.TopologyKey]; !open[domain] {
			open[domain] = honoring.Covers(node)
		}
	}
	for _, domain := range domains {
		if !open[domain] && s.counts[domain] == s.counts[domains[0]] {
			return domain
		}
	}
	return ""
}

// SpreadRemedies are for a spread that counts a domain which the pod cannot use. They may make room on the nodes there are.
func (e *Explainer) SpreadRemedies(pod *v1.Pod) (remedies []change.Change) {
	for _, s := range e.inLoop(pod).spreads() {
		if s.tainted != "" {
			remedies = append(remedies, change.Change{Action: change.HonorTaints, Key: s.TopologyKey, Value: s.tainted})
		}
	}
	return remedies
}

func (p *pendingPod) skews(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, s := range p.spreads() {
		if detail := s.against(p.Pod, node); detail != "" {
			found = append(found, Obstacle{Detail: detail, Distance: ordinary, Remedies: s.remedies(node)})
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
	for _, daemon := range node.Pods {
		if s.Counts(daemon) {
			here++
		}
	}
	domains := len(s.counts)
	fewest := here
	emptiest := s.emptiestBut(domain)
	if emptiest != "" {
		fewest = min(here, s.counts[emptiest])
	}
	elsewhere := fmt.Sprintf("%s has %d", emptiest, fewest)
	if !known {
		domains++
	}
	if wanted := int(ptr.Deref(s.MinDomains, 1)); domains < wanted {
		fewest = 0
		elsewhere = fmt.Sprintf("minDomains is %d with only %d present", wanted, domains)
	}
	skew := here - fewest
	if s.Selector.Matches(labels.Set(pod.Labels)) {
		skew++
	}
	if skew <= int(s.MaxSkew) {
		return ""
	}
	if s.TopologyKey == v1.LabelHostname {
		domain = "a new node"
	}
	detail := fmt.Sprintf("the skew over %s would be %d, above maxSkew %d: %s has %s (%s) and %s",
		s.TopologyKey, skew, s.MaxSkew, domain, words.Count(here, "pod"), s.Selector, elsewhere)
	if s.tainted != "" {
		return detail + fmt.Sprintf(" (%s counts though the pod does not tolerate its taints, since nodeTaintsPolicy is Ignore)", s.tainted)
	}
	if IsZone(s.TopologyKey) && slices.ContainsFunc(node.members, oneOf(s.TopologyKey, emptiest).matches) {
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

func (s *spread) remedies(node *NewNode) []change.Change {
	softer := change.Change{Action: change.SoftenSpread, Key: s.TopologyKey}
	domain := node.Node.Labels[s.TopologyKey]
	if emptiest := s.emptiestBut(domain); emptiest != "" && IsZone(s.TopologyKey) && s.counts[emptiest] < s.counts[domain] {
		return []change.Change{{Action: change.AddNodeGroup, NodeGroup: node.group, Key: s.TopologyKey, Value: emptiest}, softer}
	}
	return []change.Change{softer}
}
