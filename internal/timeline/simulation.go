package timeline

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Simulation is a run that its caller advances, and may drop at any point.
type Simulation struct {
	history *History
	options *decision.Options
	// steps make up each tick.
	steps []step
	// cluster is what every step reads and changes.
	cluster *cluster.State
	// plane is nil in a run that leaves the cluster as it is.
	plane  *controlPlane
	names  nodeNames
	groups []*nodeGroup
	// arrivals are the nodes on their way, in the order in which they were asked for.
	arrivals []arrival
	drains   []*drain
	// shapeDiagnostics are about templates that differ from the nodes that arrive.
	shapeDiagnostics diag.List

	autoscaler *decision.Autoscaler
	// view is shared by loops until it is outdated or the cluster changes.
	view     *decision.View
	outdated bool
	state    decision.State
	// start is the input's time, and now the time since then of the tick that runs or is next.
	start time.Time
	now   time.Duration
	tick  Tick
	done  bool
	used  usage
}

// Start applies the disruptions, and runs nothing yet. The options must be complete.
func Start(ctx context.Context, input decision.Input, workloads Workloads, options decision.Options) (*Simulation, error) {
	s := &Simulation{
		history: &History{Input: input, Workloads: workloads, Answers: workloads.answers, Totals: Totals{Seed: options.Seed}},
		options: &options, state: decision.FirstState(options.Seed), start: input.Now, used: newUsage(&input, options.Runs),
	}
	if err := s.readInput(ctx); err != nil {
		return nil, err
	}

	switch {
	case options.UntilStable:
		s.steps = tickOverTime
		return s, s.prepareChanges(ctx, workloads.startedPods())
	case !workloads.source.empty():
		s.steps = oneLoopAfterDisruptions
		return s, s.prepareChanges(ctx, nil)
	}
	s.steps = oneLoop
	return s, nil
}

// readInput makes the cluster, and has the autoscaler say what its node groups are.
func (s *Simulation) readInput(ctx context.Context) (err error) {
	h := s.history
	input := h.Input
	input.Cluster.Pods = h.Workloads.edited(input.Cluster.Pods)
	input.Injected = h.Workloads.withBuffers(input.Injected, h.Source().BufferPods)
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

// prepareChanges is for a run in which the cluster does not stay as the input has it.
func (s *Simulation) prepareChanges(ctx context.Context, started []*v1.Pod) error {
	h := s.history
	if s.start.IsZero() {
		s.start = kube.Newest(h.Input.Cluster.Nodes, h.Input.Cluster.Pods)
	}
	s.names = newNodeNames(&h.Input.Cluster)
	s.outdated = true
	if h.Workloads.detached {
		h.Diagnostics.Add(diag.NotSimulated.New(diag.Subject{Kind: "Field", Name: "Input.Cluster.Pods"},
			"pods were added to the scenario's input or removed from it, so its workloads' controllers do not act"))
	}
	if err := s.startControlPlane(ctx, started); err != nil {
		return err
	}
	if err := s.disrupt(h.Source().Disruptions); err != nil {
		return err
	}
	s.expectUpcomingNodes()
	return nil
}

// Done reports whether the run has ended: after its one loop, at rest, or at the limit of simulated time.
func (s *Simulation) Done() bool { return s.done }
