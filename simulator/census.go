package simulator

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// census is a question of the form "how many such pods are in each domain?".
// Classes that ask the same one share it. A tally is its answer on one snapshot.
type census struct {
	topologyKey string
	// counts says whether pods of a class are "such pods"; running lists the node of each running one.
	counts  func(*class) bool
	running func() []int32
	// covers, if set, picks the nodes that take part.
	covers func(*v1.Node) bool
	// namesHosts means that it may pick differently among nodes of one shape.
	namesHosts bool

	once  sync.Once
	start *tally
}

// repeller is an anti-affinity term, with a census of the pods that carry it.
type repeller struct {
	term     fwk.AffinityTerm
	carriers *census
	running  []int32
}

// resident is a running pod and the index of its node.
type resident struct {
	pod  *v1.Pod
	node int32
}

// censusRegistry is guarded by base.mu, except for its indexes.
type censusRegistry struct {
	base       *base
	namespaces map[string]labels.Set
	byKey      map[string]*census
	// repellers only ever grows.
	repellers      []*repeller
	repellersByKey map[string][]*repeller
	// repelledBy caches, for each class, the repellers that match it among the first few.
	repelledBy map[*class]matches

	indexMu    sync.Mutex
	residents  []resident
	byLabel    map[string]map[string][]resident
	topologies map[string]*topology
}

type matches struct {
	examined int
	found    []*census
}

func (r *censusRegistry) init(b *base) {
	r.base, r.namespaces = b, map[string]labels.Set{}
	r.byKey, r.repellersByKey, r.repelledBy = map[string]*census{}, map[string][]*repeller{}, map[*class]matches{}
	r.byLabel, r.topologies = map[string]map[string][]resident{}, map[string]*topology{}
	for _, namespace := range b.cluster.Namespaces {
		r.namespaces[namespace.Name] = namespace.Labels
	}
	for index, o := range b.existing {
		for _, pod := range o.pods {
			for _, carried := range r.repellersIn(pod) {
				carried.running = append(carried.running, int32(index))
			}
		}
	}
}

// repellersIn registers a pod's required anti-affinity terms.
func (r *censusRegistry) repellersIn(pod *v1.Pod) []*repeller {
	required := kube.RequiredAntiAffinity(&pod.Spec)
	if len(required) == 0 {
		return nil
	}
	key := string(fingerprint.List(fingerprint.String(nil, pod.Namespace), required))
	carried, known := r.repellersByKey[key]
	if known {
		return carried
	}
	terms, _ := fwk.GetAffinityTerms(pod, required) // For the scheduler too, terms that do not parse repel nothing.
	for _, term := range terms {
		made := &repeller{term: term}
		made.carriers = &census{
			topologyKey: term.TopologyKey,
			counts:      func(c *class) bool { return slices.Contains(c.repels, made) },
			running:     func() []int32 { return made.running },
		}
		carried = append(carried, made)
	}
	r.repellersByKey[key], r.repellers = carried, append(r.repellers, carried...)
	return carried
}

// repelling lists the censuses of the pods that keep a class away. It takes base.mu itself.
func (r *censusRegistry) repelling(c *class) []*census {
	r.base.mu.Lock()
	defer r.base.mu.Unlock()
	known := r.repelledBy[c]
	if known.examined < len(r.repellers) {
		for _, other := range r.repellers[known.examined:] {
			if other.term.Matches(c.pod, r.namespaces[c.pod.Namespace]) {
				known.found = append(known.found, other.carriers)
			}
		}
		known.examined = len(r.repellers)
		r.repelledBy[c] = known
	}
	return known.found
}

// ofPods returns the shared census for a key. Every pod that match accepts must also match selector.
func (r *censusRegistry) ofPods(key []byte, topologyKey string, selector labels.Selector, match func(*v1.Pod) bool) (c *census, isNew bool) {
	key = fingerprint.String(key, topologyKey)
	if c = r.byKey[string(key)]; c != nil {
		return c, false
	}
	c = &census{topologyKey: topologyKey, counts: func(other *class) bool { return match(other.pod) }}
	c.running = func() []int32 {
		var nodes []int32
		for _, candidate := range r.candidates(selector) {
			if match(candidate.pod) {
				nodes = append(nodes, candidate.node)
			}
		}
		return nodes
	}
	r.byKey[string(key)] = c
	return c, true
}

// candidates narrows the running pods down by the selector's most telling label.
func (r *censusRegistry) candidates(selector labels.Selector) []resident {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return nil
	}
	r.indexMu.Lock()
	defer r.indexMu.Unlock()
	if r.residents == nil {
		for index, o := range r.base.existing {
			for _, pod := range o.pods {
				r.residents = append(r.residents, resident{pod, int32(index)})
			}
		}
	}
	fewest := r.residents
	for _, requirement := range requirements {
		if op := requirement.Operator(); op == selection.Equals || op == selection.In {
			var having []resident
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

func (r *censusRegistry) indexBy(key string) map[string][]resident {
	index := r.byLabel[key]
	if index == nil {
		index = map[string][]resident{}
		for _, candidate := range r.residents {
			if value, has := candidate.pod.Labels[key]; has {
				index[value] = append(index[value], candidate)
			}
		}
		r.byLabel[key] = index
	}
	return index
}
