package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

// runSeeds runs them side by side, on the one input, and returns the median run.
func runSeeds(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*History, error) {
	withSeed := func(ctx context.Context, seed int64) (*History, error) {
		own := options
		own.Seed = seed
		return runOnce(ctx, input, setup, own)
	}

	// Keeping every run's cluster would take too much memory. The first will do wherever chance changes little.
	var shown *History
	runs := make([]Totals, options.Runs)
	err := progress.Each(ctx, "run", options.Runs, options.Workers, func(ctx context.Context, i int) error {
		history, err := withSeed(ctx, options.Seed+int64(i))
		if err != nil {
			return err
		}
		runs[i] = history.Totals
		if i == 0 {
			shown = history
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(runs, compareRuns)
	if median := runs[len(runs)/2]; compareRuns(shown.Totals, median) != 0 {
		progress.Of(ctx).Step("the median run again")
		shown, err = withSeed(ctx, median.Seed)
		if err != nil {
			return nil, err
		}
	}
	shown.Runs = runs

	worst := slices.MaxFunc(runs, func(a, b Totals) int { return a.Undone() - b.Undone() })
	if worst.Undone() > shown.Undone() {
		progress.Of(ctx).Step("the worst run again")
		shown.Worst, err = withSeed(ctx, worst.Seed)
	}
	return shown, err
}

// compareRuns orders them by their nodes, and then by how badly and how late they end.
func compareRuns(a, b Totals) int {
	return cmp.Or(a.Nodes-b.Nodes, a.StuckPods()-b.StuckPods(), cmp.Compare(a.Elapsed, b.Elapsed))
}
