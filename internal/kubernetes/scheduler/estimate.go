package scheduler

import (
	"cmp"
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Estimate is how some pods pack onto new nodes of one template.
type Estimate struct {
	// NodeCount is how many nodes got a pod.
	NodeCount int
	// Groups has an entry for each group given, in that order.
	Groups []Packing

	// order is the one in which the groups were packed.
	order []int
}

// Packing is what became of one PodGroup in an Estimate.
type Packing struct {
	// Nodes has the node of each of the group's leading pods; the rest were left out.
	// Nodes are numbered from 0 in the order in which they got their first pod.
	Nodes []int
	// Limited means that the rest were left out because no more nodes were allowed.
	Limited bool
}

// UpTo allows an Estimate that many nodes.
func UpTo(nodes int) func() bool {
	return func() bool {
		nodes--
		return nodes >= 0
	}
}

// Estimate packs pods onto new copies of a template, as the Cluster Autoscaler's
// binpacking estimator does. mayAddNode is asked once for each node, until it says no.
//
// That estimator's answer is a matter of chance. Under seed 0 this is its typical one, and under any other seed one draw.
func (s *Snapshot) Estimate(ctx context.Context, template *Template, groups []*equivalence.PodGroup, mayAddNode func() bool) (*Estimate, error) {
	e := &estimator{snapshot: s, template: template, groups: groups, allowance: allowance{ask: mayAddNode}}
	for _, group := range groups {
		e.pods += len(group.Pods)
	}
	if s.cache.Seed == 0 {
		return e.typical(ctx)
	}
	estimate, _, err := e.pack(ctx, chance{seed: uint64(s.cache.Seed), rotates: true})
	return estimate, err
}

// estimator is one question, which may be packed several times.
type estimator struct {
	snapshot  *Snapshot
	template  *Template
	groups    []*equivalence.PodGroup
	pods      int
	allowance allowance
	// order is nil before the first packing.
	order []int
}

// pack also reports whether a pod had several new nodes to try.
func (e *estimator) pack(ctx context.Context, by chance) (estimate *Estimate, hadChoice bool, err error) {
	from := e.snapshot.cache.baseNodeOf(e.template)
	scratch, batches := e.snapshot.scratchFor(e.groups, e.pods)
	defer scratch.release()
	if e.order == nil {
		e.order = e.snapshot.largestFirst(e.groups, batches, e.template.Node)
	}

	estimate = &Estimate{Groups: make([]Packing, len(e.groups)), order: e.order}
	err = scratch.run(ctx, func(session *session) {
		p := &packer{nodeOrder: newNodeOrder(session, by), template: from, allowance: &e.allowance, numbers: make([]int, len(scratch.nodes))}
		p.taken = make([]int, 0, e.pods)
		for _, i := range e.order {
			estimate.Groups[i] = p.pack(batches[i], e.groups[i].Pods)
		}
		estimate.NodeCount = p.used
		hadChoice = p.hadChoice
	})
	if err != nil {
		return nil, false, err
	}
	return estimate, hadChoice, nil
}

// allowance remembers the caller's answers, so that every packing has the same limit.
type allowance struct {
	ask     func() bool
	granted int
	refused bool
}

func (a *allowance) allows(nodes int) bool {
	if nodes > a.granted && !a.refused {
		a.refused = !a.ask()
		if !a.refused {
			a.granted++
		}
	}
	return nodes <= a.granted
}

// largestFirst orders groups by the share of a node's cpu plus the share of its memory that one pod takes.
func (s *Snapshot) largestFirst(groups []*equivalence.PodGroup, batches []*batch, node *v1.Node) []int {
	share := func(part, whole int64) float64 {
		if whole <= 0 {
			return 0
		}
		return float64(part) / float64(whole)
	}
	cpu := node.Status.Allocatable.Cpu().MilliValue()
	memory := node.Status.Allocatable.Memory().Value()
	order := make([]int, 0, len(batches))
	sizes := make([]float64, len(batches))
	for i, batch := range batches {
		if batch == nil {
			continue
		}
		sizes[i] = share(batch.milliCPU, cpu) + share(batch.memory, memory)
		order = append(order, i)
		if !s.cache.Release.Has(releases.WholePodRequests) {
			requests := kube.ContainerRequests(groups[i].Pods[0])
			sizes[i] = share(requests.Cpu().MilliValue(), cpu) + share(requests.Memory().Value(), memory)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), a-b) })
	return order
}

// packer is the packing algorithm. Both engines run under it, so they can differ only in their verdicts.
type packer struct {
	nodeOrder
	template  *baseNode
	allowance *allowance
	limited   bool
	// numbers gives each node that got a pod its place in that order, counted from 1; used is the last one given.
	numbers []int
	used    int
	// taken has the number of each placed pod's node.
	taken []int
	// hadChoice means that another order of the nodes might have put some pod elsewhere.
	hadChoice bool
}

// pack uses any of the nodes opened so far until a pod fits none, and from then on fills the newest.
func (p *packer) pack(batch *batch, pods []*v1.Pod) Packing {
	start := len(p.taken)
	searching := true
	p.fitting = p.fitting[:0]
	for len(p.taken) < start+len(pods) {
		p.consider(batch.class, pods[len(p.taken)-start])
		node := -1
		if searching {
			node = p.placeOnNew()
			searching = node >= 0
			p.hadChoice = p.hadChoice || searching && len(p.nodes)-p.firstNew > 1
		}
		if node < 0 && !p.limited {
			node = p.placeOrOpen(batch)
		}
		if node < 0 || p.stopped() {
			return Packing{Nodes: slices.Clip(p.taken[start:]), Limited: p.limited}
		}
		p.record(node)
		p.relist()
		// The next pods go to the same node for as long as they fit, and here only resources decide that.
		for !searching && p.forgetsPods && len(p.taken) < start+len(pods) && p.free.has(node, batch.class.needs) {
			p.free.take(node, batch.class.holds)
			p.record(node)
		}
	}
	return Packing{Nodes: slices.Clip(p.taken[start:])}
}

// placeOrOpen returns the node that took the pod, or -1.
func (p *packer) placeOrOpen(batch *batch) int {
	if newest := len(p.nodes) - 1; newest >= p.firstNew {
		if p.fits(newest) {
			p.place(newest)
			return newest
		}
		// The newest node has too many of these pods; an older one may have fewer.
		if batch.spreadsOverHosts && p.cache.Release.Has(releases.SpreadsOverOlderNodes) &&
			slices.Contains(p.rejection(newest).Messages, podtopologyspread.ErrReasonConstraintsNotMatch) {
			if other := p.placeRoundRobin(0); other >= 0 {
				return other
			}
		}
		// One more empty node would do no better than this one.
		if p.numbers[newest] == 0 {
			return -1
		}
	}
	p.limited = !p.allowance.allows(len(p.nodes) - p.firstNew + 1)
	if p.limited {
		return -1
	}
	fresh := p.addNode(p.template)
	p.numbers = append(p.numbers, 0)
	if !p.fits(fresh) {
		return -1 // The node stays, as upstream's does: it is an empty domain for later pods.
	}
	p.place(fresh)
	return fresh
}

func (p *packer) record(node int) {
	if p.numbers[node] == 0 {
		p.used++
		p.numbers[node] = p.used
	}
	p.taken = append(p.taken, p.numbers[node]-1)
}
