package decision

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/limits"
)

// More upcoming nodes than this is a typing mistake, and would only exhaust memory.
const maxUpcomingNodes = 1_000_000

// loop writes one Record, or in a salvo one for each scale-up.
type loop struct {
	view    *View
	options *Options
	random  *rand.Rand
	record  *Record
}

// Decide runs one loop of the autoscaler. A pod that fits nowhere is an answer, not an error.
func (v *View) Decide(ctx context.Context, state State) (*Record, error) {
	r := &Record{
		Cluster: v.cluster, Injected: v.moment.Injected, Flags: v.options, Result: ScaleUpNotTried, Diagnostics: slices.Clone(v.diagnostics), Next: State{Random: state.Random, Shuffle: true},
		Pending: v.pending, UnreadyNodes: v.nodes.unready, Halted: v.whyHalted(), view: v,
	}
	l := &loop{view: v, options: v.options, random: rand.New(&r.Next.Random), record: r}

	// 1. Add the nodes that are on their way, and place the pods that fit already.
	if err := l.addUpcomingNodes(state.Added); err != nil {
		return nil, err
	}
	if err := l.placeOnPresentNodes(ctx, state.Shuffle); err != nil {
		return nil, err
	}
	// 2. Find nodes for the rest.
	if r.Halted == "" {
		if err := l.scaleUpInRounds(ctx); err != nil {
			return nil, err
		}
		if v.options.EnforceMinSize && (r.Result != ScaleUpSuccessful || v.release.Has(releases.MinimumAfterScaleUp)) {
			l.growToMinimum()
		}
	}
	// 3. Note the nodes that were asked for.
	if err := checkSizes(l.record.Groups); err != nil {
		return nil, err
	}
	l.recordGrowth()
	l.record.Next.Random = r.Next.Random
	l.record.Next.Shuffle = true
	return l.record, nil
}

// scaleUp chooses the node groups that grow.
func (l *loop) scaleUp(ctx context.Context) (ScaleUpResult, error) {
	r := l.record
	if len(r.PodGroups) == 0 {
		return ScaleUpNotNeeded, nil
	}
	if limit := l.options.MaxNodesTotal; limit > 0 && l.view.nodes.schedulable >= limit {
		return ScaleUpLimitedByMaxNodesTotal, nil
	}
	// 1. Which pods fit a new node of which group?
	if err := l.findCandidates(ctx); err != nil {
		return "", err
	}
	// 2. How many nodes would each group need?
	offers, err := l.makeOffers(ctx)
	if err != nil || len(offers) == 0 {
		return ScaleUpNoOptionsAvailable, err
	}
	// 3. Which offer is best?
	r.Chosen, err = l.choose(ctx, offers)
	if err != nil {
		return "", err
	}
	if r.Chosen == nil {
		l.withdraw(FilteredOut)
		return ScaleUpNoOptionsAvailable, nil
	}
	// 4. How much of it do the cluster's limits allow, and where do those nodes go?
	shares, total := l.balance(min(r.Chosen.NodeCount, r.RoomInCluster(), nodesAllowed(r.Quotas, r.Chosen.Group)))
	if l.options.AllOrNothing && total < r.Chosen.NodeCount {
		l.withdraw(NotAllWouldFit)
		return ScaleUpNoOptionsAvailable, nil
	}
	// 5. Grow.
	for _, share := range shares {
		l.grow(share.group, share.nodes)
	}
	return ScaleUpSuccessful, l.placeOnNewNodes(ctx, total)
}

func (v *View) whyHalted() DeferReason {
	switch {
	case v.moment.Stopped:
		return DeferredAutoscalerNotRunning
	case v.options.DisableScaleUpFromZero && v.nodes.schedulable == 0:
		return DeferredNoReadyNodes
	case v.options.tooManyUnready(v.nodes.unready, len(v.known.byName)):
		return DeferredClusterUnhealthy
	}
	return ""
}

// checkSizes runs before and after a loop, since a minimum size or a zero-or-max group can raise a size to anything.
func checkSizes(groups []*Group) error {
	left := maxUpcomingNodes
	for _, group := range groups {
		left -= group.Upcoming(group.NewSize)
		if left < 0 {
			return limits.Errorf("node group %q: a size of %d passes the limit of %d upcoming nodes", group.ID, group.NewSize, maxUpcomingNodes)
		}
	}
	return nil
}

// withdraw makes every group that fitted a pod reject it.
func (l *loop) withdraw(reason Withdrawal) {
	l.record.Withdrawn = reason
	for _, podGroup := range l.record.PodGroups {
		podGroup.Schedulable = false
		podGroup.SchedulableGroups = nil
	}
}
