package scaledown

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Review is what a first loop finds of every node, with timers aside.
type Review struct {
	// Nodes are in the order of their names.
	Nodes []*Judgement
}

// Judgement is one node's, with the facts behind it.
type Judgement struct {
	Node *v1.Node
	// Group is nil for a node that is in none.
	Group *decision.Group
	// Starting nodes are not looked at, and have no utilisation.
	Starting bool
	// BeyondLimit means that a first loop stops before this node. The rest is what it would find if it went on.
	BeyondLimit bool

	// Utilization is the share of Resource that is requested. A node that has none to show has no Resource.
	Utilization, Threshold float64
	Resource               string
	// HasGPUs means that the Threshold is the one for those.
	HasGPUs bool

	// Reason is empty for an unneeded node. HeldBy is then empty too if it can go, after its Wait.
	Reason, HeldBy Reason
	Wait           time.Duration
	// PodsToMove counts those of an unneeded node, with any that others have moved there.
	PodsToMove int

	// Pod is the one that blocks, that finds no place, or that has to finish.
	Pod *v1.Pod
	// MovedFrom is its own node, if an earlier candidate has only moved it here.
	MovedFrom string
	Blocking  BlockingReason
	Owner     controllers.Owner
	// BlocksUntil is set if time alone ends the block.
	BlocksUntil *time.Time
	// Budget is the one that has no disruption left. It Allows so many, which earlier candidates have then taken.
	Budget *controllers.Budget
	Allows int
	// Rejections has one for each node on which the Pod was tried.
	Rejections []*scheduler.Rejection
}

// Review is for a Planner that has made no plan.
func (p *Planner) Review(ctx context.Context, record *decision.Record, moment Moment) (*Review, error) {
	l := p.newLoop(record, moment)
	l.reviews = true
	l.readNodes()
	candidates := l.findEligible()
	if record.Halted != "" || p.flags.Disabled {
		candidates = nil
	}
	if err := l.findUnneeded(ctx, candidates); err != nil {
		return nil, err
	}
	l.findRemovable()

	byName := map[string]*Judgement{}
	for _, object := range record.Cluster.Nodes.All() {
		byName[object.Name] = &Judgement{Node: object, Starting: true, Reason: NotUnneededOtherReason}
	}
	for _, n := range l.present {
		byName[n.object.Name] = l.judgementOf(n)
	}
	for _, group := range record.Groups {
		for _, member := range group.Members {
			byName[member.Name].Group = group
		}
	}
	nodes := slices.SortedFunc(maps.Values(byName), func(a, b *Judgement) int { return strings.Compare(a.Node.Name, b.Node.Name) })
	return &Review{Nodes: nodes}, nil
}

func (l *loop) judgementOf(n *node) *Judgement {
	j := &Judgement{Node: n.object, BeyondLimit: n.beyondLimit, Reason: n.reason, HeldBy: n.heldBy}
	if usage := l.usageOf(n); !usage.unknown {
		j.Utilization = usage.share
		j.Threshold = usage.threshold
		j.Resource = usage.resource
		_, j.HasGPUs = l.record.GPUs(n.object)
	}

	switch {
	case n.reason == "":
		j.Wait = l.waitOf(n)
		j.PodsToMove = len(n.moving)
		if n.heldBy == BlockedByOnCompletionPod {
			j.Pod = n.awaited.Pod
		}
	case n.stranding != nil:
		j.Pod = n.stranding.Resident.Pod
		j.Rejections = n.stranding.Rejections
	case n.budget != nil:
		j.Pod = n.blocking.Pod
		j.Blocking = NotEnoughPdb
		j.Budget = n.budget
		j.Allows = l.workloads.DisruptionsAllowed(n.budget)
	case n.blocking != nil:
		j.Pod = n.blocking.Pod
		j.Blocking = n.blocking.blocking
		j.Owner = n.blocking.owner
		j.BlocksUntil = n.blocking.until
	}
	if j.Pod != nil && j.Pod.Spec.NodeName != n.object.Name {
		j.MovedFrom = j.Pod.Spec.NodeName
	}
	return j
}
