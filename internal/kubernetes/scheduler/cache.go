package scheduler

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// CacheOptions say how a Cache sees its cluster.
type CacheOptions struct {
	Engine Engine
	// Release is the autoscaler whose packing Estimate follows.
	Release releases.Release
	// Seed decides what that packing leaves to chance.
	Seed int64
	// NodeOf names the node whose room a pod takes, if any. The default is the one that it is bound or nominated to.
	NodeOf func(*v1.Pod) string
	// WithoutDeviceClasses keeps them from backing extended resources.
	WithoutDeviceClasses bool
	// Like may be a Cache of much the same cluster. It spares this one the sums of each node that has the same pods in both,
	// and the two share what they work out about pods' node constraints.
	Like *Cache

	// scored means that pods' preferred affinity terms are counted too.
	scored bool
}

// Cache is what has been worked out about one cluster's nodes and pods. It reads the cluster once, and then follows its changes.
type Cache struct {
	// spareForks has the memory of released ones.
	spareForks sync.Pool

	CacheOptions
	scheduler *Scheduler
	cluster   *cluster.State
	fast      bool
	// seen is the cluster's version that has been followed.
	seen int

	// existing are in the cluster's order. nodesByName also has those that only a pod names.
	existing    []*baseNode
	nodesByName map[string]*baseNode
	// unmeasured means that their free resources are yet to be worked out.
	unmeasured bool
	lastHeld   lastHeld
	pods       podIndexes
	counts     givenCounts
	volumes    volumeRules
	devices    *deviceCatalog
	// start is that of the newest snapshot. It is nil once the Cache has followed a change to a node or a pod.
	start *start
	// newest is the last result of Snapshot, whose memory the next one takes.
	newest *Snapshot
	// reopened lists each node that a snapshot found new, changed or short of a pod.
	reopened []*baseNode
	// generation grows with each change that can alter any verdict.
	generation int
	// otherChanges counts those that may help a pod on any node, and that no tally shows.
	otherChanges int
	// handedOver is set once the fast engine has left a pod to the reference engine.
	handedOver atomic.Bool

	// podInfos has a *framework.PodInfo for each fingerprint.Containers.
	podInfos        sync.Map
	constraintFacts *constraintFactsByKey

	// mu guards the rest. What it hands out is read-only, or has a lock of its own.
	mu            sync.Mutex
	templates     map[*Template]*baseNode
	shapes        map[string]*shape
	batches       map[*v1.Pod]*batch
	lastBatches   []*batch
	lastRevisions batchRevisions
	noRevisions   []int
	classes       classRegistry
	groups        topologyRegistry
	columns       columns
	// ruledOut counts, by demand, the leading nodes that are too full or of the wrong kind.
	ruledOut []int
}

// NewCache reads the cluster's nodes, and the pods that occupy them.
func (s *Scheduler) NewCache(ctx context.Context, state *cluster.State, options CacheOptions) (*Cache, error) {
	if err := options.Engine.validate(); err != nil {
		return nil, err
	}
	c := s.emptyCache(state, options)
	c.nodesByName = make(map[string]*baseNode, state.Nodes.Len())
	for _, object := range state.Nodes.Each() {
		n := c.nodeNamed(object.Name)
		if n.object != nil {
			return nil, fmt.Errorf("node %q is listed twice", object.Name)
		}
		n.object = object
		c.existing = append(c.existing, n)
	}
	for _, pod := range state.Pods.Each() {
		if n := c.nodeUnder(pod); n != nil {
			n.pods = append(n.pods, pod)
			c.groups.addTermsOf(pod, n)
		}
	}
	c.unmeasured = c.fast
	return c, ctx.Err()
}

// NewSnapshot is for a cluster that does not change. Pending pods are left out.
func (s *Scheduler) NewSnapshot(ctx context.Context, objects kube.Cluster, engine Engine) (*Snapshot, error) {
	c, err := s.NewCache(ctx, cluster.New(objects), CacheOptions{Engine: engine})
	if err != nil {
		return nil, err
	}
	return c.Snapshot(nil), nil
}

func (s *Scheduler) emptyCache(state *cluster.State, options CacheOptions) *Cache {
	if options.NodeOf == nil {
		options.NodeOf = kube.NodeOf
	}
	c := &Cache{
		CacheOptions: options, scheduler: s, cluster: state, fast: s.standard && options.Engine != Reference, seen: state.Version(),
		templates: map[*Template]*baseNode{}, shapes: map[string]*shape{}, batches: map[*v1.Pod]*batch{}, classes: newClassRegistry(),
	}
	c.constraintFacts = &constraintFactsByKey{known: map[string]*constraintFacts{}}
	if like := options.Like; like != nil && like.scheduler == s {
		c.constraintFacts = like.constraintFacts
	}
	c.pods.cache = c
	c.counts.byTag = tagIndex{}
	c.volumes.cluster = state
	c.devices = newDeviceCatalog(state, !options.WithoutDeviceClasses)
	c.groups.init(c)
	return c
}

func (c *Cache) nodeNamed(name string) *baseNode {
	n := c.nodesByName[name]
	if n == nil {
		n = &baseNode{index: absent}
		c.nodesByName[name] = n
	}
	return n
}

// nodeUnder is nil for a pod that takes no room.
func (c *Cache) nodeUnder(pod *v1.Pod) *baseNode {
	name := c.NodeOf(pod)
	if name == "" || kube.Finished(pod) {
		return nil
	}
	return c.nodeNamed(name)
}

// measure waits for the first snapshot, so that the caller can do other work beside it.
func (c *Cache) measure() {
	const fewestNodes = 32
	chunkLength := max(fewestNodes, len(c.existing)/runtime.GOMAXPROCS(0)+1)
	parallel.Chunks(len(c.existing), chunkLength, func(from, to int) {
		for _, n := range c.existing[from:to] {
			if known := c.Like.measuredAs(n); known != nil {
				n.free = *known.free.Clone()
				n.terminating = known.terminating
			} else {
				n.measure()
			}
		}
	})
	c.unmeasured = false
	c.Like = nil
}

// measuredAs is nil unless the Cache has summed up this very node with these very pods. The Cache may be nil.
func (c *Cache) measuredAs(n *baseNode) *baseNode {
	if c == nil || !c.fast || c.unmeasured {
		return nil
	}
	if own := c.nodesByName[n.object.Name]; own != nil && own.object == n.object && slices.Equal(own.pods, n.pods) {
		return own
	}
	return nil
}
