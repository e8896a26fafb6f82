package scheduler

import (
	"slices"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// topologyGroup is a set of pods to be counted in each domain of a topology key.
// Classes with the same constraint share one. domainCounts holds its counts on one snapshot.
type topologyGroup struct {
	numbers *domainNumbers
	// selects picks the pods of the set. It is nil for those that have a term.
	selects func(*v1.Pod) bool
	term    *existingTerm
	// running lists the node of each of the cluster's pods that is in the set.
	running func() []int32
	// tags are some that every pod of the set has.
	tags []tag
	// coverage is nil for an affinity term.
	coverage *coverage
	// attracts is set for a required affinity term.
	attracts bool
	// given is nil until givenCounts has counted it.
	given *tally
}

func (g *topologyGroup) isPerNode() bool { return g.numbers.isPerNode() }

// repelsWithinNodes means that a change to its counts can help a pod only on a node that has lost one, and is thus reopened.
func (g *topologyGroup) repelsWithinNodes() bool {
	return g.isPerNode() && !g.numbers.shared && g.coverage == nil && !g.attracts
}

func (g *topologyGroup) counts(c *class) bool {
	if g.term != nil {
		return slices.Contains(c.terms, g.term)
	}
	return g.selects(c.pod)
}

// count takes one of the set's pods on one of the cluster's nodes. It is false if pods there do not count.
func (g *topologyGroup) count(n *baseNode, change int32) bool {
	domain := g.numbers.of(n)
	if domain == absent || g.coverage != nil && !g.coverage.covers(n) {
		return false
	}
	g.given.add(domain, change)
	return true
}

// topologyRegistry is guarded by Cache.mu.
type topologyRegistry struct {
	cache      *Cache
	namespaces map[string]labels.Set
	byKey      map[string]*topologyGroup
	numbers    map[string]*domainNumbers
	coverages  map[string]*coverage
	// antiAffinity has the required anti-affinity terms of the pods met so far; weighted, the terms that only score.
	antiAffinity, weighted termRegistry
	hasAntiAffinity        atomic.Bool
	byWritten              map[writtenTerms][]*existingTerm
}

func (r *topologyRegistry) init(c *Cache) {
	r.cache = c
	r.namespaces = map[string]labels.Set{}
	r.byKey = map[string]*topologyGroup{}
	r.numbers = map[string]*domainNumbers{}
	r.coverages = map[string]*coverage{}
	r.byWritten = map[writtenTerms][]*existingTerm{}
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
	g = &topologyGroup{numbers: r.numbersOf(topologyKey), tags: requiredTags(selector), selects: match}
	g.running = func() []int32 { return r.cache.pods.nodesOf(selector, match) }
	r.byKey[string(key)] = g
	return g, true
}

func (r *topologyRegistry) numbersOf(topologyKey string) *domainNumbers {
	if r.numbers[topologyKey] == nil {
		r.numbers[topologyKey] = &domainNumbers{id: len(r.numbers), key: topologyKey, byValue: map[string]int32{}}
	}
	return r.numbers[topologyKey]
}
