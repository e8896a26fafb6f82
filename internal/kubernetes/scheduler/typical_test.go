package scheduler_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// unevenPods need one more node if each large pod gets exactly one of the medium pods beside it.
func unevenPods(nodes int) pods {
	medium := replicas(nodes, "medium", "500m")
	for _, p := range medium {
		p.Spec.Containers[0].Resources.Requests[v1.ResourceMemory] = *resource.NewQuantity(node("a").Status.Allocatable.Memory().Value()/4, resource.BinarySI)
	}
	return slices.Concat(replicas(nodes, "large", "3"), medium, replicas(1, "last", "600m"))
}

func TestSeedZeroPassesOverARareEvenPacking(t *testing.T) {
	require.Equal(t, 8, estimateOnBothEngines(t, unevenPods(8)).NodeCount)
}

func TestSeedZeroGivesWhatManySeedsGive(t *testing.T) {
	s := schedulerWith(t, nil)
	for nodes := 2; nodes <= 8; nodes++ {
		seen := map[int]int{}
		for seed := range int64(40) {
			seen[estimateWithSeed(t, s, seed+1, unevenPods(nodes)).NodeCount]++
		}
		require.Greater(t, seen[estimateWithSeed(t, s, 0, unevenPods(nodes)).NodeCount], 12, "%d nodes: %v", nodes, seen)
	}
}

func TestPackingAgainAsksForNoNodeTwice(t *testing.T) {
	snapshot, err := schedulerWith(t, nil).NewSnapshot(t.Context(), kube.Cluster{}, scheduler.Fast)
	require.NoError(t, err)
	groups := equivalence.BuildPodGroups(slices.Concat(replicas(5, "large", "3"), replicas(5, "small", "100m")))

	asked := 0
	estimate, err := snapshot.Estimate(t.Context(), &scheduler.Template{Node: node("a")}, groups, func() bool {
		asked++
		return asked <= 3
	})
	require.NoError(t, err)
	require.Equal(t, 3, estimate.NodeCount)
	require.Equal(t, 4, asked)
}
