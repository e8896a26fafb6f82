package orchestrator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

func TestExplanationsAreCompleteAndTheSameOnBothEngines(t *testing.T) {
	t.Parallel()
	scheduler, err := simulator.NewScheduler(t.Context(), simulator.SchedulerOptions{})
	require.NoError(t, err)
	for seed := range uint64(90) {
		input, options := testcluster.Random(seed)
		options.Scheduler, options.Details, options.Fixes = scheduler, true, true
		run := func(engine simulator.Engine, workers int) (*orchestrator.Result, [][]evidence.Chance) {
			options.Engine, options.Workers = engine, workers
			ctx, recorder := evidence.Record(t.Context())
			result, err := orchestrator.Simulate(ctx, input, options)
			require.NoError(t, err, "seed %d", seed)
			var chances [][]evidence.Chance
			for _, entry := range result.PodsRemainUnschedulable {
				found, err := recorder.Latest().Chances(ctx, entry.Pods[0])
				require.NoError(t, err, "seed %d", seed)
				chances = append(chances, found)
			}
			return result, chances
		}
		fast, chances := run(simulator.Fast, 4)
		reference, referenceChances := run(simulator.Reference, 1)
		require.Equal(t, reference, fast, "seed %d", seed)
		require.JSONEq(t, asJSON(t, referenceChances), asJSON(t, chances), "seed %d", seed)

		for i, entry := range fast.PodsRemainUnschedulable {
			for _, chance := range chances[i] {
				assert.NotEmpty(t, chance.Obstacles, "seed %d: nothing keeps %s off %s", seed, entry.Pods[0], chance.NodeGroup)
				if rejection := entry.RejectedNodeGroups[chance.NodeGroup]; rejection != nil && len(chance.Obstacles) > 0 {
					assert.Equal(t, rejection.Plugin, chance.Obstacles[0].Plugin, "seed %d", seed)
					assert.Contains(t, rejection.Detail, chance.Obstacles[0].Detail, "seed %d", seed)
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
		untouched, _ := testcluster.Random(seed)
		require.Equal(t, asJSON(t, untouched), asJSON(t, input), "seed %d: the input was written to", seed)
	}
}

func TestZeroOptionsExplainNothing(t *testing.T) {
	stuck := 0
	for seed := range uint64(10) {
		input, _ := testcluster.Random(seed)
		result, err := orchestrator.Simulate(t.Context(), input, orchestrator.Options{})
		require.NoError(t, err)
		stuck += len(result.PodsRemainUnschedulable)
		assert.NotRegexp(t, `"detail"|"change"|null`, asJSON(t, result))
	}
	assert.Positive(t, stuck)
}
