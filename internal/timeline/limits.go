package timeline

import (
	"slices"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/limits"
)

// A node on its way is only a number. One that arrives is an object, and so is each pod that it starts with.
const (
	maxArrivedNodes = 50_000
	maxArrivedPods  = 200_000
)

// Work is counted in steps, each about one pod that one loop looks at.
const (
	allowedSteps = 40_000_000
	// freeLoops loops over the nodes and running pods of the input are allowed too, so that a real cluster of any size can run for the default time.
	freeLoops = 2500
	// wholeRuns is how many of --runs may each take the whole allowance. More share that much.
	wholeRuns = 4

	// What a loop takes however small the cluster, what it takes for a node, and what it takes to add or bind one object.
	loopSteps   = 200
	nodeSteps   = 4
	changeSteps = 20
)

// usage is how much of each limit a run has taken.
type usage struct {
	arrivedNodes, arrivedPods int
	loops                     int
	steps                     int64
	// allowedSteps is zero until the run has taken more than any input is allowed.
	allowedSteps int64
}

func allowedStepsFor(input *decision.Input, runs int) int64 {
	given := int64(len(input.Cluster.Nodes)) * nodeSteps
	for _, pod := range input.Cluster.Pods {
		if pod.Spec.NodeName != "" {
			given++
		}
	}
	return (allowedSteps + given*freeLoops) * wholeRuns / int64(max(runs, wholeRuns))
}

// chargeArrivals counts the nodes that are due, and their pods, before any is made.
func (s *Simulation) chargeArrivals(now time.Duration) error {
	due := map[*nodeGroup]int{}
	for _, a := range s.arrivals {
		if a.due <= now && a.starting == nil && !a.group.outOfStock {
			due[a.group]++
		}
	}

	for _, g := range s.groups {
		nodes := due[g]
		if nodes == 0 {
			continue
		}
		s.used.arrivedNodes += nodes
		if s.used.arrivedNodes > maxArrivedNodes {
			return limits.Errorf("node group %q: %d more nodes take the run past the limit of %d nodes that arrive", g.given.ID, nodes, maxArrivedNodes)
		}
		pods := nodes * s.podsOfNewNode(g)
		s.used.arrivedPods += pods
		if s.used.arrivedPods > maxArrivedPods {
			return limits.Errorf("node group %q: %d more DaemonSet and static pods take the run past the limit of %d on nodes that arrive", g.given.ID, pods, maxArrivedPods)
		}
		s.used.steps += int64(nodes+pods) * changeSteps
	}
	return nil
}

// podsOfNewNode counts those that addNode makes.
func (s *Simulation) podsOfNewNode(g *nodeGroup) int {
	sets := s.history.Input.DaemonSets
	count := 0
	for _, set := range sets {
		if runs, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), g.shape.Node, set); runs {
			count++
		}
	}
	for _, pod := range g.shape.Pods {
		if !slices.ContainsFunc(sets, func(set *appsv1.DaemonSet) bool { return decision.OwnedBy(set)(pod) }) {
			count++
		}
	}
	return count
}

// chargeLoop counts a tick's work once its loop has run.
func (s *Simulation) chargeLoop(record *decision.Record, now time.Duration) error {
	steps := loopSteps + len(record.Groups) + record.NodeCountAfter()*nodeSteps + record.Cluster.Pods.Len() + len(record.Pending.Queue)
	s.used.steps += int64(steps + s.tick.PodsBound*changeSteps)
	s.used.loops++
	if s.used.steps <= allowedStepsFor(&decision.Input{}, s.options.Runs) {
		return nil
	}
	if s.used.allowedSteps == 0 {
		s.used.allowedSteps = allowedStepsFor(&s.history.Input, s.options.Runs)
	}
	if s.used.steps <= s.used.allowedSteps {
		return nil
	}

	if s.options.Runs > wholeRuns {
		return limits.Errorf("--runs %d: a run passes its share of the limit of work, %d steps; ask for fewer runs", s.options.Runs, s.used.allowedSteps)
	}
	return limits.Errorf("--max-simulated-time %s: the run passes the limit of %d steps of work after %s and %d loops, and is not at rest; "+
		"shorten that time or the nodes' boot time, or lengthen --scan-interval", s.options.MaxSimulatedTime, s.used.allowedSteps, now, s.used.loops)
}
