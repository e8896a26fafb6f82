package explain

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// podTerm is a pod's own affinity term, or another pod's anti-affinity to it.
type podTerm struct {
	kind termKind
	term fwk.AffinityTerm
	// first has, for each domain, the first of the pods concerned.
	first map[string]*v1.Pod
}

type termKind int

const (
	affinity termKind = iota
	antiAffinity
	existingAntiAffinity
)

func (p *pendingPod) findPodTerms() []podTerm {
	var found []podTerm
	bound := p.loop.boundPods()
	own := func(kind termKind, required []v1.PodAffinityTerm) {
		terms, _ := fwk.GetAffinityTerms(p.Pod, required)
		for _, term := range terms {
			r := podTerm{kind, term, map[string]*v1.Pod{}}
			for _, namespace := range slices.Sorted(maps.Keys(bound.byNamespace)) {
				if term.Namespaces.Has(namespace) || term.NamespaceSelector.Matches(p.loop.namespaceLabels(namespace)) {
					r.add(bound.matching(namespace, term.Selector)...)
				}
			}
			found = append(found, r)
		}
	}
	own(affinity, kube.RequiredAffinity(&p.Spec))
	own(antiAffinity, kube.RequiredAntiAffinity(&p.Spec))

	byKey := map[string]*podTerm{}
	for _, other := range bound.withAntiAffinity {
		for _, term := range p.antiAffinityOf(other.pod) {
			if byKey[term.TopologyKey] == nil {
				byKey[term.TopologyKey] = &podTerm{existingAntiAffinity, term, map[string]*v1.Pod{}}
			}
			byKey[term.TopologyKey].add(other)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		found = append(found, *byKey[key])
	}
	return found
}

func (r *podTerm) add(pods ...boundPod) {
	for _, other := range pods {
		if domain, labelled := other.node.Labels[r.term.TopologyKey]; labelled && r.first[domain] == nil {
			r.first[domain] = other.pod
		}
	}
}

func (l *loop) namespaceLabels(name string) labels.Set {
	if namespace := l.namespaces.get("", name); namespace != nil {
		return namespace.Labels
	}
	return nil
}

// antiAffinityOf lists the required terms of another pod that match this one.
func (p *pendingPod) antiAffinityOf(other *v1.Pod) []fwk.AffinityTerm {
	terms, _ := fwk.GetAffinityTerms(other, kube.RequiredAntiAffinity(&other.Spec))
	return slices.DeleteFunc(terms, func(term fwk.AffinityTerm) bool { return !term.Matches(p.Pod, p.loop.namespaceLabels(p.Namespace)) })
}

func (p *pendingPod) podAffinities(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, r := range p.podTerms() {
		key := r.term.TopologyKey
		place, neighbour := p.nearest(r, node)
		switch {
		case r.kind == affinity && neighbour == "":
			if detail := p.unmetAffinity(r, place, node); detail != "" {
				unmet := Obstacle{Detail: detail, Distance: conflicting, Remedies: []change.Change{{Action: change.PreferAffinity, Key: key}}}
				found = append(found, p.blameExpendablePods(unmet, r, place))
			}
		case r.kind == antiAffinity && neighbour != "":
			found = append(found, Obstacle{
				Detail:   fmt.Sprintf("its anti-affinity (%s) keeps it from %s, %s", r.term.Selector, neighbour, place),
				Distance: conflicting, Remedies: []change.Change{{Action: change.PreferAntiAffinity, Key: key}},
			})
		case r.kind == existingAntiAffinity && neighbour != "":
			found = append(found, fact("%s, %s, has an anti-affinity that repels it", neighbour, place)...)
		}
	}
	for _, daemon := range node.Pods {
		if len(p.antiAffinityOf(daemon)) > 0 {
			found = append(found, fact("%s, on every new node, has an anti-affinity that repels it", daemonName(daemon))...)
		}
	}
	if terms := len(kube.RequiredAffinity(&p.Spec)); len(found) == 0 && terms > 1 {
		return fact("its affinity has %d terms, and no one pod near a new node matches them all", terms)
	}
	return found
}

// nearest names a pod that the term concerns in the new node's domain. place is empty if the node lacks the topology key.
func (p *pendingPod) nearest(r podTerm, node *NewNode) (place, neighbour string) {
	key := r.term.TopologyKey
	domain, labelled := node.Node.Labels[key]
	if !labelled {
		return "", ""
	}
	place = "in " + key + "=" + domain
	if key == v1.LabelHostname {
		place = "on a new node"
	}
	if other := r.first[domain]; other != nil {
		return place, "pod " + kube.Key(other)
	}
	for _, daemon := range node.Pods {
		if r.kind != existingAntiAffinity && r.term.Matches(daemon, p.loop.namespaceLabels(daemon.Namespace)) {
			return place, daemonName(daemon)
		}
	}
	return place, ""
}

// blameExpendablePods rewords an unmet affinity whose pods do run, and are hidden from the autoscaler by their priority.
func (p *pendingPod) blameExpendablePods(o Obstacle, r podTerm, place string) Obstacle {
	expendable := p.loop.expendablePods()
	at := slices.IndexFunc(expendable, func(other *v1.Pod) bool { return r.term.Matches(other, p.loop.namespaceLabels(other.Namespace)) })
	if at < 0 || place == "" || len(r.first) > 0 {
		return o
	}

	priority := int(*expendable[at].Spec.Priority)
	o.Detail = fmt.Sprintf("its affinity needs a pod with %s %s; %s matches, but the autoscaler leaves it out as expendable: its priority, %d, is below the cutoff of %d",
		r.term.Selector, place, daemonName(expendable[at]), priority, *p.loop.record.Flags.ExpendablePriorityCutoff)
	o.Distance = ordinary / 2.0
	o.Remedies = slices.Insert(o.Remedies, 0, change.Change{Action: change.LowerPriorityCutoff, To: priority})
	return o
}

// unmetAffinity is empty for the first pod of a set with affinity to itself, which may go anywhere.
func (p *pendingPod) unmetAffinity(r podTerm, place string, node *NewNode) string {
	switch {
	case place == "":
		return fmt.Sprintf("its affinity (%s) is over %s; %s has no such label", r.term.Selector, r.term.TopologyKey, node.subject())
	case len(r.first) > 0:
		return fmt.Sprintf("its affinity needs a pod with %s %s; there are some only where %s is %s", r.term.Selector, place, r.term.TopologyKey, words.Some(slices.Sorted(maps.Keys(r.first)), 3))
	case r.term.Matches(p.Pod, p.loop.namespaceLabels(p.Namespace)):
		return ""
	}
	return fmt.Sprintf("its affinity needs a pod with %s %s; none has a node in the namespaces that it looks at", r.term.Selector, place)
}
