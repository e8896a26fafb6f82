package explain_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/analysis/fix"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

var clusters = flag.Uint64("clusters", 24, "how many random clusters are explained")

func TestExplanationsAreCompleteAndTheSameOnBothEngines(t *testing.T) {
	t.Parallel()
	shared, err := scheduler.New(t.Context(), scheduler.Options{})
	require.NoError(t, err)
	for seed := range *clusters {
		input, options := testcluster.RandomInside(seed)
		options.Scheduler = shared
		run := func(engine scheduler.Engine, workers int) (*result.Result, [][]explain.FitResult) {
			options.Engine = engine
			options.Workers = workers
			history, err := timeline.Run(t.Context(), input, timeline.Setup{}, options)
			require.NoError(t, err, "seed %d", seed)
			got, err := result.New(t.Context(), history, verdict.Status{}, result.Extras{Details: true, Fixes: true, FixScope: fix.Scope{Engine: engine}})
			require.NoError(t, err, "seed %d", seed)
			var fits [][]explain.FitResult
			for _, entry := range history.Pods.Unschedulable {
				found, err := explain.New(history).AllFailures(t.Context(), entry.Pods[0])
				require.NoError(t, err, "seed %d", seed)
				fits = append(fits, found)
			}
			return got, fits
		}
		fast, fits := run(scheduler.Fast, 4)
		reference, referenceFits := run(scheduler.Reference, 1)
		require.Equal(t, reference, fast, "seed %d", seed)
		require.Equal(t, referenceFits, fits, "seed %d", seed)

		for i, entry := range fast.PodsRemainUnschedulable {
			for _, fit := range fits[i] {
				assert.NotEmpty(t, fit.Obstacles, "seed %d: nothing keeps %s off %s", seed, entry.Pods[0], fit.NodeGroup)
				if rejection := entry.RejectedNodeGroups[fit.NodeGroup]; rejection != nil && len(fit.Obstacles) > 0 {
					assert.Equal(t, rejection.Plugin, fit.Obstacles[0].Plugin, "seed %d", seed)
					assert.Contains(t, rejection.Detail, fit.Obstacles[0].Detail, "seed %d", seed)
					assert.NotContains(t, rejection.Detail, "plugin refuses", "seed %d: no facts for %s", seed, entry.Pods[0])
				}
			}
			for group, skip := range entry.SkippedNodeGroups {
				assert.NotEmpty(t, skip.Detail, "seed %d: %s", seed, group)
			}
		}
		for _, entry := range fast.PodsDeferred {
			assert.NotEmpty(t, entry.Detail, "seed %d", seed)
		}
		untouched, _ := testcluster.RandomInside(seed)
		require.Equal(t, untouched, input, "seed %d: the input was written to", seed)
	}
}
