package scheduler_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// unevenPods need one more node if each large pod gets exactly one of the medium pods beside it, as when the nodes take turns.
func unevenPods(nodes int) pods {
	return slices.Concat(replicas(nodes, "large", "3"), replicas(nodes, "medium", "450m"), replicas(nodes+1, "small", "300m"))
}

func TestSeedZeroGivesTheCommonestPacking(t *testing.T) {
	s := schedulerWith(t, nil)
	for nodes, commonest := range map[int]int{2: 3, 4: 4, 5: 5} { // With two nodes, taking turns is common. With more it is rare.
		seen := map[int]int{}
		for seed := range int64(100) {
			seen[estimateWithSeed(t, s, seed+1, unevenPods(nodes)).NodeCount]++
		}
		assert.Len(t, seen, 2, "%d nodes", nodes)
		assert.Greater(t, seen[commonest], 50, "%d nodes: %v", nodes, seen)
		assert.Equal(t, commonest, estimateOnBothEngines(t, unevenPods(nodes)).NodeCount)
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
