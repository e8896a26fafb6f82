package orchestrator

import (
	"context"
	"fmt"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// More upcoming nodes than this is a typing mistake, and would only exhaust memory.
const maxUpcomingNodes = 1_000_000

// loop is one pass of the autoscaler: what it saw and what it decided.
type loop struct {
	*simulation
	// snapshot has the upcoming nodes, and the pods that fit without a scale-up.
	snapshot  *simulator.Snapshot
	nodeCount int
	// firstAdded is the first node of the snapshot that an earlier loop asked for.
	firstAdded int
	quota      quota

	// fitted has, for each of the pending groups, the nodes that took its leading pods.
	fitted [][]int
	// podGroups are the pods that still need a node, podCount in all.
	podGroups []*equivalence.PodGroup
	podCount  int

	skipped    map[*nodeGroup]*simulator.Rejection
	candidates []*candidate
	// offers are the candidates that the expander saw.
	offers []*candidate
	winner *candidate
	// added is how many of the winner's nodes the limits let through.
	added int

	verdict  Verdict
	scaleUps []ScaleUp
	// halted is why no pod was looked at.
	halted DeferReason
}

// runLoop raises the target size of the groups that grow.
func (s *simulation) runLoop(ctx context.Context) (*loop, error) {
	l := &loop{simulation: s, verdict: ScaleUpNotTried}
	if l.halted = s.whyHalted(); l.halted != "" {
		l.keepUnfitted(make([][]int, len(s.pods.groups)))
		return l, nil
	}
	l.addUpcomingNodes()
	fitted, err := l.snapshot.Schedule(ctx, s.pods.queue, s.pods.groups)
	if err != nil {
		return nil, err
	}
	l.keepUnfitted(fitted)
	l.skipped = l.findSkipped()

	switch limit := s.options.MaxNodesTotal; {
	case len(l.podGroups) == 0:
		l.verdict = ScaleUpNotNeeded
	case limit > 0 && s.nodes.schedulable >= limit:
		l.verdict = ScaleUpLimitedByMaxNodesTotal
	default:
		if l.verdict, err = l.scaleUp(ctx); err != nil {
			return nil, err
		}
	}
	if s.options.EnforceMinSize {
		l.growToMinimum()
	}
	return l, s.checkTargets()
}

// scaleUp is the decision itself.
func (l *loop) scaleUp(ctx context.Context) (Verdict, error) {
	// 1. Which pods fit a new node of which group?
	if err := l.findCandidates(ctx); err != nil {
		return "", err
	}
	// 2. How many nodes would each group need?
	if err := l.makeOffers(ctx); err != nil || len(l.offers) == 0 {
		return ScaleUpNoOptionsAvailable, err
	}
	// 3. Which offer is best?
	best, err := l.expander.choose(ctx, l.offers)
	if err != nil {
		return "", err
	}
	if best == nil {
		l.rejectEverywhere(filteredOut)
		return ScaleUpNoOptionsAvailable, nil
	}
	// 4. How much of it do the cluster's limits allow, and where do those nodes go?
	allowed := min(best.nodeCount, l.roomInCluster(), l.quota.nodesAllowed(best.nodeGroup))
	shares, total := l.balance(best, allowed)
	if l.options.AllOrNothing && total < best.nodeCount {
		l.rejectEverywhere(notAllWouldFit)
		return ScaleUpNoOptionsAvailable, nil
	}
	// 5. Grow.
	l.winner, l.added = best, total
	for _, share := range shares {
		l.scaleUps = append(l.scaleUps, share.group.grow(share.nodes))
	}
	return ScaleUpSuccessful, nil
}

func (s *simulation) whyHalted() DeferReason {
	switch {
	case s.options.DisableScaleUpFromZero && s.nodes.schedulable == 0:
		return DeferredNoReadyNodes
	case s.options.tooManyUnready(s.nodes.unready, len(s.nodes.all)):
		return DeferredClusterUnhealthy
	}
	return ""
}

// checkTargets runs before the first loop and after each, since a minimum size or a zero-or-max group can raise a target to anything.
func (s *simulation) checkTargets() error {
	left := maxUpcomingNodes
	for _, group := range s.nodeGroups {
		if left -= group.upcoming(); left < 0 {
			return fmt.Errorf("node group %q: a size of %d passes the limit of %d upcoming nodes", group.id, group.target, maxUpcomingNodes)
		}
	}
	return nil
}

// addUpcomingNodes puts those that were already on their way before those that earlier loops asked for.
func (l *loop) addUpcomingNodes() {
	l.snapshot, l.quota = l.given.Restart(), newQuota(l.options, l.nodes.kept)
	l.nodeCount = len(l.nodes.kept)
	add := func(count func(*nodeGroup) int) {
		for _, group := range l.nodeGroups {
			if nodes := count(group); nodes > 0 {
				l.snapshot.AddNodes(group.template, nodes)
				l.quota.spend(group.template.Node, nodes)
				l.nodeCount += nodes
			}
		}
	}
	add(func(g *nodeGroup) int { return g.upcomingAt(g.initialTarget) })
	l.firstAdded = l.nodeCount
	add(func(g *nodeGroup) int { return g.upcoming() - g.upcomingAt(g.initialTarget) })
}

// keepUnfitted makes this loop's own PodGroups from the pods that found no node.
func (l *loop) keepUnfitted(fitted [][]int) {
	l.fitted = fitted
	for i, group := range l.pods.groups {
		if left := l.pods.withoutBystanders(group.Pods[len(fitted[i]):]); len(left) > 0 {
			l.podGroups = append(l.podGroups, &equivalence.PodGroup{Pods: left})
			l.podCount += len(left)
		}
	}
}
