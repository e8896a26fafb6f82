// Package orchestrator decides a scale-up as the Cluster Autoscaler would, and
// accounts for every pending pod. [Simulate] is the library's front door.
//
// A simulation is a function of its input. It reads no clock, logs nothing,
// does no I/O, and never writes to the objects that it is given.
package orchestrator

import (
	"context"
	"maps"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Simulate runs one loop of the autoscaler or, with UntilStable, runs the cluster until
// it is at rest. It is safe for concurrent calls, on the same input too.
//
// A pod that fits nowhere is an answer, not an error. Errors are bad input or a cancelled context.
func Simulate(ctx context.Context, input Input, options Options) (*Result, error) {
	setup := timeline.WithBudgets(timeline.Setup(input.Workloads), input.PodDisruptionBudgets)
	history, err := timeline.Run(ctx, input.forDecision(), setup, mirror.As[decision.Options](options))
	if err != nil {
		return nil, err
	}
	for _, loop := range history.Loops { // Loops share equal scores, and the caller may write to a result.
		for i := range loop.Options {
			loop.Options[i].Scores = maps.Clone(loop.Options[i].Scores)
		}
	}
	run, err := verdict.NewRun(ctx, history)
	if err != nil {
		return nil, err
	}
	status, err := verdict.Of(ctx, run, verdict.Gates{})
	if err != nil {
		return nil, err
	}
	described, err := result.New(ctx, history, status, result.Extras{Details: options.Details, Fixes: options.Fixes})
	return mirror.As[*Result](described), err
}

func (in *Input) forDecision() decision.Input {
	return decision.Input{
		Cluster:        kube.Cluster(in.Cluster),
		DaemonSets:     in.DaemonSets,
		NodeGroups:     mirror.As[[]decision.NodeGroup](in.NodeGroups),
		NodeGroupInfos: mirror.As[map[string]decision.NodeGroupInfo](in.NodeGroupInfos),
		Priorities:     in.Priorities,
		Now:            in.Now,
		Quotas:         mirror.As[[]decision.Quota](in.Quotas),
	}
}
