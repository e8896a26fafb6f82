package orchestrator_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

var clusters = flag.Uint64("clusters", 150, "how many random clusters each property is tried on")

// forRandomClusters shares one scheduler among them, so a leak from one call into the next shows too.
func forRandomClusters(t *testing.T, check func(*testing.T, orchestrator.Input, orchestrator.Options)) {
	scheduler := newScheduler(t, simulator.SchedulerOptions{})
	for seed := range *clusters {
		input, options := testcluster.Random(seed)
		options.Scheduler = scheduler
		if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { check(t, input, options) }) {
			return
		}
	}
}

func simulate(t *testing.T, input orchestrator.Input, options orchestrator.Options) *orchestrator.Result {
	t.Helper()
	result, err := orchestrator.Simulate(t.Context(), input, options)
	require.NoError(t, err)
	return result
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.MarshalIndent(value, "", " ")
	require.NoError(t, err)
	return string(text)
}

func TestEnginesAndWorkersChangeNothing(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, input orchestrator.Input, options orchestrator.Options) {
		options.Engine = simulator.Reference
		want := asJSON(t, simulate(t, input, options))
		for _, workers := range []int{1, 4} {
			options.Engine = simulator.Fast
			options.Workers = workers
			require.Equal(t, want, asJSON(t, simulate(t, input, options)), "with %d workers", workers)
		}
	})
}

// The reference engine asks every question again in each loop. The fast one remembers answers.
func TestWhatIsKeptBetweenLoopsChangesNothing(t *testing.T) {
	scheduler := newScheduler(t, simulator.SchedulerOptions{})
	loops := 0
	for seed := range *clusters / 2 {
		input, options := testcluster.Teams(seed)
		options.Scheduler = scheduler
		options.Details = true
		fast := simulate(t, input, options)
		options.Engine = simulator.Reference
		require.Equal(t, asJSON(t, simulate(t, input, options)), asJSON(t, fast), "seed %d", seed)
		loops = max(loops, len(fast.Loops))
	}
	assert.GreaterOrEqual(t, loops, 4)
}

func TestEveryPendingPodIsInExactlyOneList(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, input orchestrator.Input, options orchestrator.Options) {
		result := simulate(t, input, options)
		listed := testcluster.ListedPods(result)
		var pending []string
		for _, pod := range input.Cluster.Pods {
			if pod.Spec.NodeName == "" {
				pending = append(pending, kube.Key(pod))
			}
		}
		for _, key := range listed { // Over time, DaemonSets make pods for the new nodes, and those may stay pending too.
			madeBy := func(set *appsv1.DaemonSet) bool { return strings.HasPrefix(key, set.Namespace+"/"+set.Name+"-") }
			if options.UntilStable && slices.ContainsFunc(input.DaemonSets, madeBy) && !slices.Contains(pending, key) {
				pending = append(pending, key)
			}
		}
		assert.ElementsMatch(t, pending, listed)
		assert.Len(t, pending, result.PendingPods)
	})
}

func TestNoLimitIsPassed(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, input orchestrator.Input, options orchestrator.Options) {
		result := simulate(t, input, options)
		if len(result.ScaleUps) == 0 {
			return
		}
		added := map[string]int{}
		nodes := slices.Clone(input.Cluster.Nodes)
		for _, up := range result.ScaleUps {
			added[up.NodeGroup] = up.NewSize - up.CurrentSize
			assert.Positive(t, added[up.NodeGroup])
			assert.LessOrEqual(t, up.NewSize, up.MaxSize)
			if options.MaxNodesPerScaleUp != nil && !options.UntilStable && !options.SalvoScaleUp && !input.NodeGroupInfos[up.NodeGroup].ZeroOrMax {
				assert.LessOrEqual(t, added[up.NodeGroup], *options.MaxNodesPerScaleUp)
			}
		}
		for _, group := range result.NodeGroups {
			nodes = append(nodes, slices.Repeat([]*v1.Node{input.NodeGroupInfos[group.Name].Template.Node}, group.UpcomingNodes+added[group.Name])...)
		}
		var cores, memory int64
		for _, node := range nodes {
			cores += node.Status.Capacity.Cpu().Value()
			memory += node.Status.Capacity.Memory().Value()
		}
		if options.MaxNodesTotal > 0 {
			assert.LessOrEqual(t, len(nodes), options.MaxNodesTotal)
		}
		if options.MaxCores != nil {
			assert.LessOrEqual(t, cores, *options.MaxCores)
		}
		if options.MaxMemoryGiB != nil {
			assert.LessOrEqual(t, memory, *options.MaxMemoryGiB<<30)
		}
	})
}

func TestTheCallersObjectsAreNeverWritten(t *testing.T) {
	seed := uint64(0)
	forRandomClusters(t, func(t *testing.T, input orchestrator.Input, options orchestrator.Options) {
		untouched, _ := testcluster.Random(seed)
		seed++
		for _, options.Engine = range []simulator.Engine{simulator.Fast, simulator.Reference} {
			simulate(t, input, options)
			require.Equal(t, untouched, input, "on the %s engine", options.Engine)
		}
	})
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
