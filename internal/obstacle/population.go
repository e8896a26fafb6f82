package obstacle

import (
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// population is every pod that has a node, the pending ones that fit already included.
type population struct {
	nodes       []*v1.Node
	byNamespace map[string][]resident
	// repelling have a required anti-affinity.
	repelling []resident
	// selected remembers selections, which the pods of a StatefulSet would each repeat.
	selected sync.Map
}

type resident struct {
	pod  *v1.Pod
	node *v1.Node
}

func newPopulation(snapshot *simulator.Snapshot) *population {
	p := &population{byNamespace: map[string][]resident{}}
	for node, pods := range snapshot.Nodes() {
		p.nodes = append(p.nodes, node)
		for _, pod := range pods {
			p.byNamespace[pod.Namespace] = append(p.byNamespace[pod.Namespace], resident{pod, node})
			if len(kube.RequiredAntiAffinity(&pod.Spec)) > 0 {
				p.repelling = append(p.repelling, resident{pod, node})
			}
		}
	}
	return p
}

func (p *population) matching(namespace string, selector labels.Selector) []resident {
	if _, selectable := selector.Requirements(); !selectable {
		return nil
	}
	key := [2]string{namespace, selector.String()}
	if known, found := p.selected.Load(key); found {
		return known.([]resident)
	}
	var matches []resident
	for _, r := range p.byNamespace[namespace] {
		if selector.Matches(labels.Set(r.pod.Labels)) {
			matches = append(matches, r)
		}
	}
	p.selected.Store(key, matches)
	return matches
}
