package timeline

import (
	"context"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// Simulation is a run that its caller advances, and may drop at any point.
type Simulation struct {
	history *History
	options *decision.Options
	plan    *plan
	// cluster is what every step reads and changes.
	cluster *cluster.State
	// plane is nil in a run that leaves the cluster as it is.
	plane  *controlPlane
	names  nodeNames
	groups []*nodeGroup
	// arrivals are the nodes on their way, in the order in which they were asked for.
	arrivals    []arrival
	drains      []*drain
	begunDrains map[string]bool
	upgrade     upgrade
	jobs        jobs
	// unreachable are the nodes whose kubelets do not answer.
	unreachable []*v1.Node
	tolerations tolerationTimers
	process     autoscalerProcess
	// removesAutoscalersPool means that one of its pods starts on a node that gets no successor.
	removesAutoscalersPool bool
	down                   scaleDown
	settling               settling
	// shapeDiagnostics are about templates that differ from the nodes that arrive.
	shapeDiagnostics diag.List

	autoscaler *decision.Autoscaler
	// view is shared by loops until it is outdated or the cluster changes.
	view         *decision.View
	moment       decision.Moment
	viewedAt     int
	viewOutdated bool
	// loopState is for the next loop, and lastLoopState was for the last.
	loopState, lastLoopState decision.State
	// start is the input's time, and now the time since then of the tick that runs or is next.
	start time.Time
	now   time.Duration
	tick  Tick
	used  usage
}

// Start applies the disruptions, and runs nothing yet. The options must be complete.
func Start(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*Simulation, error) {
	s := &Simulation{
		history: &History{Input: input, Setup: setup, Answers: setup.answers, Totals: Totals{Seed: options.Seed}, schedulers: &sync.Map{}},
		options: &options, loopState: decision.FirstState(options.Seed), start: input.Now,
	}
	s.plan = planFor(&options, setup.source.Disruptions)
	if err := s.readInput(ctx); err != nil {
		return nil, err
	}
	return s, s.runSteps(ctx, s.plan.start)
}

// readInput makes the cluster, and takes the autoscaler's first view of it, which says what the node groups are.
func (s *Simulation) readInput(ctx context.Context) (err error) {
	h := s.history
	input := h.Input
	input.Cluster.Pods = h.Setup.edited(input.Cluster.Pods)
	input.Injected = h.Setup.withBuffers(input.Injected, h.Source().BufferPods)
	s.cluster = cluster.New(input.Cluster)
	s.autoscaler, err = decision.New(ctx, s.cluster, &input, *s.options)
	if err != nil {
		return err
	}
	s.view, err = s.autoscaler.View(input.Moment())
	if err != nil {
		return err
	}

	h.Groups = s.view.Groups()
	for _, group := range h.Groups {
		s.groups = append(s.groups, newNodeGroup(group, s.cluster, s.options.NodeBootTime))
	}
	for _, answer := range h.Answers {
		s.addLoop(answer.ScaleUps, answer.Options)
	}
	return nil
}

// Done reports whether the run has ended: after its one loop, at rest, or at the limit of simulated time.
func (s *Simulation) Done() bool { return s.history.End != "" }
