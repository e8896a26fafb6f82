// Package timeline runs a cluster over time. It serves the ProvisioningRequests, and then runs one
// loop of the autoscaler or, with UntilStable, ticks in which nodes arrive, controllers act and pods bind.
package timeline

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

const maxRuns = 10_000

// Run is safe for concurrent calls, on the same input too. Of several runs, it returns the median.
func Run(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*History, error) {
	options, err := complete(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.Runs > 1 {
		return runSeeds(ctx, input, setup, options)
	}
	history, err := runOnce(ctx, input, setup, options)
	if err != nil {
		return nil, err
	}
	history.Runs = []Totals{history.Totals}
	return history, nil
}

func complete(ctx context.Context, options decision.Options) (decision.Options, error) {
	options, err := decision.Complete(ctx, options)
	if err != nil {
		return options, err
	}
	if min(options.NodeBootTime, ptr.Deref(options.PodStartTime, 0), options.ScanInterval, options.MaxSimulatedTime) < 0 || options.Runs < 0 || options.Runs > maxRuns {
		return options, fmt.Errorf("--runs must be from 1 to %d, and a time must be zero or more", maxRuns)
	}
	return options, nil
}

func runOnce(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*History, error) {
	s, err := runToFirstEnd(ctx, input, setup, options)
	if err != nil {
		return nil, err
	}
	return s.finishAndSettle(ctx)
}

// runToFirstEnd stops after the one loop, at the first rest, or at the limit of simulated time.
func runToFirstEnd(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*Simulation, error) {
	setup.checkAgainst(input.Cluster.Pods)
	served, err := serveRequests(ctx, input, setup, options)
	if err != nil {
		return nil, err
	}
	setup.answers = served.Answers
	s, err := Start(ctx, served.Input, setup, options)
	if err != nil {
		return nil, err
	}
	if served.First != nil {
		s.history.Groups = served.First.Groups
	}
	for !s.Done() {
		if err := s.runSteps(ctx, slices.Concat(s.plan.tick, s.plan.review)); err != nil {
			return nil, err
		}
	}
	return s, nil
}
