package scheduler_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func replicas(count int, name, cpu string) (made pods) {
	for i := range count {
		made = append(made, pod(fmt.Sprint(name, i), cpu, 0))
	}
	return made
}

// estimateOnBothEngines packs onto nodes of 4 cpu.
func estimateOnBothEngines(t *testing.T, pending ...pods) *scheduler.Estimate {
	t.Helper()
	return estimateWithSeed(t, schedulerWith(t, nil), 0, pending...)
}

func estimateWithSeed(t *testing.T, s *scheduler.Scheduler, seed int64, pending ...pods) *scheduler.Estimate {
	t.Helper()
	var estimates []*scheduler.Estimate
	for _, engine := range []scheduler.Engine{scheduler.Fast, scheduler.Reference} {
		cache, err := s.NewCache(t.Context(), cluster.New(kube.Cluster{}), scheduler.CacheOptions{Engine: engine, Seed: seed})
		require.NoError(t, err)
		groups := equivalence.BuildPodGroups(slices.Concat(pending...))
		estimate, err := cache.Snapshot(nil).Estimate(t.Context(), &scheduler.Template{Node: node("a")}, groups, scheduler.UpTo(1000))
		require.NoError(t, err)
		estimates = append(estimates, estimate)
	}
	require.Equal(t, estimates[0], estimates[1])
	return estimates[0]
}

func TestAFewNewNodesTakeTurns(t *testing.T) {
	estimate := estimateOnBothEngines(t, replicas(3, "large", "3"), replicas(5, "small", "100m"))
	require.Equal(t, []int{0, 1, 2, 0, 1}, estimate.Groups[1].Nodes)
}

func TestSeedsStartASmallMapAtEachSlotAlike(t *testing.T) {
	s := schedulerWith(t, nil)
	first := make([]float64, 3)
	for seed := range int64(400) {
		estimate := estimateWithSeed(t, s, seed+1, replicas(3, "large", "3"), replicas(1, "small", "100m"))
		first[estimate.Groups[1].Nodes[0]]++
	}
	require.InDeltaSlice(t, []float64{300, 50, 50}, first, 25, "five of the eight slots are empty, and lead to the first node")
}

func TestSeedsVaryTheDrawsAmongManyNodes(t *testing.T) {
	s := schedulerWith(t, nil)
	pending := slices.Concat(replicas(30, "large", "3"), replicas(30, "small", "100m"))
	require.NotEqual(t, estimateWithSeed(t, s, 1, pending), estimateWithSeed(t, s, 2, pending))
}

func TestManyNewNodesFillUnevenly(t *testing.T) {
	estimate := estimateOnBothEngines(t, replicas(100, "large", "3"), replicas(100, "small", "100m"))
	used := slices.Compact(slices.Sorted(slices.Values(estimate.Groups[1].Nodes)))
	require.InDelta(t, 63, len(used), 10, "100 draws among 100 nodes miss about 37 of them")
}

func TestNoNodeIsOpenedWhileOneOfManyHasRoom(t *testing.T) {
	require.Equal(t, 100, estimateOnBothEngines(t, replicas(100, "large", "3"), replicas(200, "small", "500m")).NodeCount)
	require.Equal(t, 101, estimateOnBothEngines(t, replicas(100, "large", "3"), replicas(201, "small", "500m")).NodeCount)
}

func TestANodeLeftEmptyIsTriedLast(t *testing.T) {
	// The second of these fits no node of the zone, and leaves an empty one behind.
	apart := replicas(2, "apart", "500m")
	for _, p := range apart {
		p.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{{LabelSelector: selecting("apart"), TopologyKey: v1.LabelTopologyZone}},
		}}
	}
	for count := 2; count < 30; count++ {
		require.Equal(t, count, estimateOnBothEngines(t, replicas(count, "large", "3"), apart, replicas(1, "small", "100m")).NodeCount)
	}
}
