package scheduler_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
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
	var estimates []*scheduler.Estimate
	for _, engine := range []scheduler.Engine{scheduler.Fast, scheduler.Reference} {
		snapshot, err := schedulerWith(t, nil).NewSnapshot(t.Context(), kube.Cluster{}, engine)
		require.NoError(t, err)
		groups := equivalence.BuildPodGroups(slices.Concat(pending...))
		estimate, err := snapshot.Estimate(t.Context(), &scheduler.Template{Node: node("a")}, groups, scheduler.UpTo(1000))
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
