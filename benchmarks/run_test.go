package benchmarks_test

import (
	"flag"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

var (
	withReference = flag.Bool("reference", false, "also run the reference engine, which takes minutes")
	scenarioPath  = flag.String("scenario", "", "a scenario file for BenchmarkScenario")
)

func timeRuns(b *testing.B, input orchestrator.Input, options orchestrator.Options) (result *orchestrator.Result) {
	b.ReportAllocs()
	for b.Loop() {
		result = simulate(b, input, options)
	}
	return result
}

// timeEngines requires the reference engine, if it runs, to give the whole of the fast one's result.
func timeEngines(b *testing.B, input orchestrator.Input, options orchestrator.Options) *orchestrator.Result {
	want := simulate(b, input, options)
	for _, options.Engine = range []simulator.Engine{simulator.Reference, simulator.Fast} {
		if options.Engine == simulator.Fast || *withReference {
			b.Run("engine="+string(options.Engine), func(b *testing.B) {
				require.True(b, reflect.DeepEqual(want, timeRuns(b, input, options)), "the result differs from the fast engine's")
			})
		}
	}
	return want
}

// BenchmarkRun is one loop, from objects in memory to the result.
func BenchmarkRun(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			require.Equal(b, w.want[1], answerOf(timeEngines(b, w.at(1), liftedLimits(b))))
		})
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, w := range workloads {
		for _, s := range []scale{1, 10} {
			b.Run(fmt.Sprintf("%s/scale=%v", w.name, s), func(b *testing.B) {
				require.Equal(b, w.want[s], answerOf(timeRuns(b, w.at(s), liftedLimits(b))))
			})
		}
	}
}

func BenchmarkSkippedGroupSimulation(b *testing.B) {
	input := skippedWorkload.at(1)
	for _, mode := range []struct {
		enabled           bool
		rejected, skipped int
	}{{true, 199, 1}, {false, 50, 150}} {
		b.Run(fmt.Sprint("enabled=", mode.enabled), func(b *testing.B) {
			options := liftedLimits(b)
			options.DisableSkippedGroupSimulation = !mode.enabled
			result := timeRuns(b, input, options)
			require.Equal(b, skippedWorkload.want[1], answerOf(result))
			require.Len(b, result.PodsRemainUnschedulable[0].RejectedNodeGroups, mode.rejected)
			require.Len(b, result.PodsRemainUnschedulable[0].SkippedNodeGroups, mode.skipped)
		})
	}
}

// BenchmarkScenario times a file of your own: go test -bench Scenario ./benchmarks -scenario /path/to/file.
func BenchmarkScenario(b *testing.B) {
	if *scenarioPath == "" {
		b.Skip("no -scenario given")
	}
	scenario, err := fixtures.Load(b.Context(), *scenarioPath)
	require.NoError(b, err)
	options := scenario.Options
	if options.Scheduler == nil {
		options.Scheduler = liftedLimits(b).Scheduler
	}
	b.Run("once", func(b *testing.B) { timeEngines(b, scenario.Input, options) })
	options.UntilStable = true
	b.Run("until-stable", func(b *testing.B) { require.Empty(b, timeEngines(b, scenario.Input, options).PodsAwaitEvaluation) })
	options.NodeBootTime = 2 * time.Minute
	b.Run("slow-nodes", func(b *testing.B) { require.Empty(b, timeRuns(b, scenario.Input, options).PodsAwaitEvaluation) })
}

// The full size is left to the benchmarks, where the reference engine has its minutes.
func TestEnginesAgreeOnTheWorkloads(t *testing.T) {
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			input := w.at(0.03)
			options := liftedLimits(t)
			fast := simulate(t, input, options)
			options.Engine = simulator.Reference
			require.Equal(t, simulate(t, input, options), fast)
			require.NotZero(t, fast.PendingPods)
		})
	}
}

func TestTheWorkloadsAnswersAndAllocations(t *testing.T) {
	// Above today's counts under the race detector. On bare, mixed, spread and dra, one more allocation for each placement passes them.
	most := map[string]float64{
		"bare": 1500, "mixed": 50_000, "spread": 16_000, "skipped": 105_000, "dra": 8000,
		"volumes": 40_000, "ephemeral": 15_000, "apart": 130_000, "ports": 13_000, "claims": 200_000, "daemons": 120_000, "runners": 5000,
	}
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			input := w.at(1)
			options := liftedLimits(t)
			var result *orchestrator.Result
			allocations := testing.AllocsPerRun(1, func() { result = simulate(t, input, options) })
			require.Equal(t, w.want[1], answerOf(result))
			require.LessOrEqual(t, allocations, most[w.name])
		})
	}
}
