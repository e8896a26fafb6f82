package timeline

import (
	"context"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Simulation is a run that its caller advances, and may drop at any point.
type Simulation struct {
	history *History
	options *decision.Options
	// steps make up each tick.
	steps []step
	// cluster is nil as long as nothing needs to change the input's.
	cluster *cluster
	groups  []*nodeGroup
	// arrivals are the nodes on their way, in the order in which they were asked for.
	arrivals []arrival
	drains   []*drain
	// shapeDiagnostics are about templates that differ from the nodes that arrive.
	shapeDiagnostics diag.List

	// autoscaler has read the cluster, and loops share it until it is outdated or the cluster changes.
	autoscaler *decision.Autoscaler
	outdated   bool
	state      decision.State
	// start is the input's time, and now the time since then of the tick that runs or is next.
	start time.Time
	now   time.Duration
	tick  Tick
	done  bool
	used  usage
}

// Start applies the disruptions, and runs nothing yet. The options must be complete.
func Start(ctx context.Context, input decision.Input, workloads Workloads, options decision.Options) (_ *Simulation, err error) {
	s := &Simulation{
		history: &History{Input: input, Workloads: workloads, Answers: workloads.answers, Totals: Totals{Seed: options.Seed}},
		options: &options, state: decision.FirstState(options.Seed), start: input.Now,
	}
	s.steps = oneLoop
	if options.UntilStable {
		s.steps = tickOverTime
	}
	s.used = newUsage(&input, options.Runs)
	input.Cluster.Pods = workloads.edited(input.Cluster.Pods)
	input.Injected = workloads.withBuffers(input.Injected, workloads.source.BufferPods)
	s.autoscaler, err = decision.New(ctx, input, options)
	if err != nil {
		return nil, err
	}
	s.history.Groups = s.autoscaler.Groups()
	for _, group := range s.history.Groups {
		s.groups = append(s.groups, newNodeGroup(group, &input.Cluster, options.NodeBootTime))
	}
	for _, answer := range workloads.answers {
		s.addLoop(answer.ScaleUps, answer.Options)
	}
	disruptions := workloads.source.Disruptions
	if !options.UntilStable && disruptions.empty() {
		return s, nil
	}
	if s.start.IsZero() {
		s.start = kube.Newest(input.Cluster.Nodes, input.Cluster.Pods)
	}
	input.Cluster.Pods = disruptions.withoutNominations(&input.Cluster)
	s.cluster, err = newCluster(ctx, input, workloads, &options, &s.tick)
	if err != nil {
		return nil, err
	}
	s.outdated = true
	if workloads.detached {
		s.history.Diagnostics.Add(diag.NotSimulated.New(diag.Subject{Kind: "Field", Name: "Input.Cluster.Pods"},
			"pods were added to the scenario's input or removed from it, so its workloads' controllers do not act"))
	}
	if err := s.disrupt(disruptions); err != nil {
		return nil, err
	}
	s.expectUpcomingNodes()
	return s, nil
}

// Done reports whether the run has ended: after its one loop, at rest, or at the limit of simulated time.
func (s *Simulation) Done() bool { return s.done }
