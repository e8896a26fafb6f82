package simulator

import (
	"sync"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// topologyGroup is a set of pods to be counted in each domain of a topology key.
// Classes with the same constraint share one. domainCounts holds its counts on one snapshot.
type topologyGroup struct {
	topologyKey string
	// counts says whether pods of a class are in the set; running lists the node of each running one.
	counts  func(*class) bool
	running func() []int32
	// tags are some that every pod of the set has.
	tags []tag
	// covers picks the nodes that take part in a spread constraint. It is nil for an affinity term.
	covers func(*v1.Node) bool
	// namesHosts means that it may pick differently among nodes of one shape.
	namesHosts bool
}

type runningPod struct {
	pod  *v1.Pod
	node int32
}

// topologyRegistry is guarded by base.mu, except for its indexes.
type topologyRegistry struct {
	base       *base
	namespaces map[string]labels.Set
	byKey      map[string]*topologyGroup
	// antiAffinity has the required anti-affinity terms of the pods met so far; weighted, the terms that only score.
	antiAffinity, weighted termRegistry
	hasAntiAffinity        atomic.Bool

	indexMu     sync.Mutex
	runningPods []runningPod
	byLabel     map[string]map[string][]runningPod
}

func (r *topologyRegistry) init(b *base) {
	r.base = b
	r.namespaces = map[string]labels.Set{}
	r.byLabel = map[string]map[string][]runningPod{}
	r.byKey = map[string]*topologyGroup{}
	r.antiAffinity = newTermRegistry()
	r.weighted = newTermRegistry()
	for _, namespace := range b.cluster.Namespaces {
		r.namespaces[namespace.Name] = namespace.Labels
	}
	for index, n := range b.existing {
		for _, pod := range n.pods {
			for _, term := range r.termsOf(pod) {
				term.running = append(term.running, int32(index))
			}
		}
	}
}

// ofPods returns the shared group for a key. Every pod that match accepts must also match selector.
func (r *topologyRegistry) ofPods(key []byte, topologyKey string, selector labels.Selector, match func(*v1.Pod) bool) (g *topologyGroup, isNew bool) {
	key = fingerprint.String(key, topologyKey)
	g = r.byKey[string(key)]
	if g != nil {
		return g, false
	}
	g = &topologyGroup{topologyKey: topologyKey, tags: requiredTags(selector), counts: func(other *class) bool { return match(other.pod) }}
	g.running = sync.OnceValue(func() []int32 {
		var nodes []int32
		for _, candidate := range r.candidates(selector) {
			if match(candidate.pod) {
				nodes = append(nodes, candidate.node)
			}
		}
		return nodes
	})
	r.byKey[string(key)] = g
	return g, true
}

// candidates narrows the running pods down by the selector's most selective label.
func (r *topologyRegistry) candidates(selector labels.Selector) []runningPod {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return nil
	}
	r.indexMu.Lock()
	defer r.indexMu.Unlock()
	if r.runningPods == nil {
		for index, n := range r.base.existing {
			for _, pod := range n.pods {
				r.runningPods = append(r.runningPods, runningPod{pod, int32(index)})
			}
		}
	}
	fewest := r.runningPods
	for _, requirement := range requirements {
		if op := requirement.Operator(); op == selection.Equals || op == selection.In {
			var having []runningPod
			for value := range requirement.Values() {
				having = append(having, r.indexBy(requirement.Key())[value]...)
			}
			if len(having) < len(fewest) {
				fewest = having
			}
		}
	}
	return fewest
}

func (r *topologyRegistry) indexBy(key string) map[string][]runningPod {
	index := r.byLabel[key]
	if index == nil {
		index = map[string][]runningPod{}
		for _, candidate := range r.runningPods {
			if value, has := candidate.pod.Labels[key]; has {
				index[value] = append(index[value], candidate)
			}
		}
		r.byLabel[key] = index
	}
	return index
}
