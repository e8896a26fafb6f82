package obstacle

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// relation is a pod's own affinity term, or another pod's anti-affinity to it.
type relation struct {
	kind relationKind
	term fwk.AffinityTerm
	// first has, for each domain, the first of the pods concerned.
	first map[string]*v1.Pod
}

type relationKind int

const (
	seeks relationKind = iota
	avoids
	repelled
)

func (p *Pod) findRelations() []relation {
	var relations []relation
	everyone := p.scene.population()
	own := func(kind relationKind, required []v1.PodAffinityTerm) {
		terms, _ := fwk.GetAffinityTerms(p.Pod, required)
		for _, term := range terms {
			r := relation{kind, term, map[string]*v1.Pod{}}
			for _, namespace := range slices.Sorted(maps.Keys(everyone.byNamespace)) {
				if term.Namespaces.Has(namespace) || term.NamespaceSelector.Matches(p.scene.namespaceLabels(namespace)) {
					r.see(everyone.matching(namespace, term.Selector)...)
				}
			}
			relations = append(relations, r)
		}
	}
	own(seeks, kube.RequiredAffinity(&p.Spec))
	own(avoids, kube.RequiredAntiAffinity(&p.Spec))

	byKey := map[string]*relation{}
	for _, other := range everyone.repelling {
		for _, term := range p.repelledBy(other.pod) {
			if byKey[term.TopologyKey] == nil {
				byKey[term.TopologyKey] = &relation{repelled, term, map[string]*v1.Pod{}}
			}
			byKey[term.TopologyKey].see(other)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		relations = append(relations, *byKey[key])
	}
	return relations
}

func (r *relation) see(residents ...resident) {
	for _, other := range residents {
		if domain, labelled := other.node.Labels[r.term.TopologyKey]; labelled && r.first[domain] == nil {
			r.first[domain] = other.pod
		}
	}
}

func (s *Scene) namespaceLabels(name string) labels.Set {
	if namespace := s.namespaces.get("", name); namespace != nil {
		return namespace.Labels
	}
	return nil
}

func (p *Pod) repelledBy(other *v1.Pod) []fwk.AffinityTerm {
	terms, _ := fwk.GetAffinityTerms(other, kube.RequiredAntiAffinity(&other.Spec))
	return slices.DeleteFunc(terms, func(term fwk.AffinityTerm) bool { return !term.Matches(p.Pod, p.scene.namespaceLabels(p.Namespace)) })
}

func (p *Pod) neighbours(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, r := range p.relations() {
		key := r.term.TopologyKey
		place, neighbour := p.nearest(r, node)
		switch {
		case r.kind == seeks && neighbour == "":
			if detail := p.lonely(r, place, node); detail != "" {
				found = append(found, Obstacle{Detail: detail, Distance: contrary, remedies: func() []Remedy { return preferring(seeks, key) }})
			}
		case r.kind == avoids && neighbour != "":
			found = append(found, Obstacle{
				Detail:   fmt.Sprintf("its anti-affinity (%s) keeps it from %s, %s", r.term.Selector, neighbour, place),
				Distance: contrary, remedies: func() []Remedy { return preferring(avoids, key) },
			})
		case r.kind == repelled && neighbour != "":
			found = append(found, fact("%s, %s, has an anti-affinity that repels it", neighbour, place)...)
		}
	}
	for _, resident := range node.Pods {
		if len(p.repelledBy(resident)) > 0 {
			found = append(found, fact("%s, on every new node, has an anti-affinity that repels it", residentName(resident))...)
		}
	}
	if terms := len(kube.RequiredAffinity(&p.Spec)); len(found) == 0 && terms > 1 {
		return fact("its affinity has %d terms, and no one pod near a new node matches them all", terms)
	}
	return found
}

// nearest names a pod of the relation in the new node's domain. place is empty if the node is in none.
func (p *Pod) nearest(r relation, node *NewNode) (place, neighbour string) {
	key := r.term.TopologyKey
	domain, labelled := node.Node.Labels[key]
	if !labelled {
		return "", ""
	}
	if place = "in " + key + "=" + domain; key == v1.LabelHostname {
		place = "on a new node"
	}
	if other := r.first[domain]; other != nil {
		return place, "pod " + kube.Key(other)
	}
	for _, resident := range node.Pods {
		if r.kind != repelled && r.term.Matches(resident, p.scene.namespaceLabels(resident.Namespace)) {
			return place, residentName(resident)
		}
	}
	return place, ""
}

// lonely is empty for the first pod of a set that is drawn to itself, which may go anywhere.
func (p *Pod) lonely(r relation, place string, node *NewNode) string {
	switch {
	case place == "":
		return fmt.Sprintf("its affinity (%s) is over %s; %s has no such label", r.term.Selector, r.term.TopologyKey, node.subject())
	case len(r.first) > 0:
		return fmt.Sprintf("its affinity needs a pod with %s %s; there are some only where %s is %s", r.term.Selector, place, r.term.TopologyKey, words.Some(slices.Sorted(maps.Keys(r.first)), 3))
	case r.term.Matches(p.Pod, p.scene.namespaceLabels(p.Namespace)):
		return ""
	}
	return fmt.Sprintf("its affinity needs a pod with %s %s; none has a node in the namespaces that it looks at", r.term.Selector, place)
}

// preferring drops the required terms over a key: a preferred term plays no part in a scale-up.
func preferring(kind relationKind, key string) []Remedy {
	drop := func(terms *[]v1.PodAffinityTerm) {
		*terms = slices.DeleteFunc(*terms, func(term v1.PodAffinityTerm) bool { return term.TopologyKey == key })
	}
	name := map[relationKind]string{seeks: "affinity", avoids: "anti-affinity"}[kind]
	return []Remedy{{Text: fmt.Sprintf("make the pod's %s over %s preferred", name, key), Pod: func(pod *v1.Pod) {
		if kind == seeks && len(kube.RequiredAffinity(&pod.Spec)) > 0 {
			drop(&pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
		if kind == avoids && len(kube.RequiredAntiAffinity(&pod.Spec)) > 0 {
			drop(&pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
	}}}
}
