package scheduler

import (
	"sync/atomic"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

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

// topologyRegistry is guarded by Cache.mu.
type topologyRegistry struct {
	cache      *Cache
	namespaces map[string]labels.Set
	byKey      map[string]*topologyGroup
	// antiAffinity has the required anti-affinity terms of the pods met so far; weighted, the terms that only score.
	antiAffinity, weighted termRegistry
	hasAntiAffinity        atomic.Bool
}

func (r *topologyRegistry) init(c *Cache) {
	r.cache = c
	r.namespaces = map[string]labels.Set{}
	r.byKey = map[string]*topologyGroup{}
	r.antiAffinity = newTermRegistry()
	r.weighted = newTermRegistry()
	for _, namespace := range c.cluster.Namespaces.Each() {
		r.namespaces[namespace.Name] = namespace.Labels
	}
}

// forgetMatches drops which terms match which classes.
func (r *topologyRegistry) forgetMatches() {
	clear(r.antiAffinity.byClass)
	clear(r.weighted.byClass)
}

// ofPods returns the shared group for a key. Every pod that match accepts must also match selector.
func (r *topologyRegistry) ofPods(key []byte, topologyKey string, selector labels.Selector, match func(*v1.Pod) bool) (g *topologyGroup, isNew bool) {
	key = fingerprint.String(key, topologyKey)
	g = r.byKey[string(key)]
	if g != nil {
		return g, false
	}
	g = &topologyGroup{topologyKey: topologyKey, tags: requiredTags(selector), counts: func(other *class) bool { return match(other.pod) }}
	g.running = func() []int32 { return r.cache.pods.nodesOf(selector, match) }
	r.byKey[string(key)] = g
	return g, true
}
