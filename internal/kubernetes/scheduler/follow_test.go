package scheduler_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

// The reference engine reads the cluster afresh after each change. The fast one reads it once.
func TestACacheThatFollowsChangesEqualsANewOne(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	for seed := range *clusters / 8 {
		input, _ := testcluster.RandomInside(seed)
		random := rand.New(rand.NewPCG(seed, 2))
		start := input.Cluster
		later := takePart(random, &start, 0.5)
		state := cluster.New(start)
		cache, err := shared.NewCache(t.Context(), state, scheduler.CacheOptions{})
		require.NoError(t, err)

		for step := range 6 {
			input.Cluster = state.Objects()
			hidden := map[string]bool{}
			for _, node := range takeSome(random, &input.Cluster.Nodes, 0.1) {
				hidden[node.Name] = true
			}
			want := traceOf(t, newSnapshot(t, shared, scheduler.Reference, input.Cluster), input)
			snapshot := cache.Snapshot(hidden)
			require.Equal(t, want, traceOf(t, snapshot, input), "seed %d, step %d", seed, step)
			require.Equal(t, want, traceOf(t, snapshot.Restart(), input), "seed %d, step %d, restarted", seed, step)
			changeAtRandom(random, state, &later)
		}
	}
}

func TestASnapshotRefusesToAnswerOnceItsClusterHasChanged(t *testing.T) {
	state := cluster.New(kube.Cluster{Nodes: nodes{node("a")}})
	cache, err := newScheduler(t, scheduler.Options{}).NewCache(t.Context(), state, scheduler.CacheOptions{})
	require.NoError(t, err)
	snapshot := cache.Snapshot(nil)

	state.Pods.Put(on("a", pod("web", "4", 0)))
	_, err = snapshot.Rejections(t.Context(), pod("next", "1", 0))
	require.EqualError(t, err, "a snapshot was used after its cluster had changed")
}

// takePart moves some of the objects out of a cluster.
func takePart(random *rand.Rand, from *kube.Cluster, share float64) kube.Cluster {
	return kube.Cluster{
		Nodes: takeSome(random, &from.Nodes, share), Pods: takeSome(random, &from.Pods, share), CSINodes: takeSome(random, &from.CSINodes, share),
		ReplicaSets: takeSome(random, &from.ReplicaSets, share), ResourceSlices: takeSome(random, &from.ResourceSlices, share),
		ResourceClaims: takeSome(random, &from.ResourceClaims, share), PersistentVolumeClaims: takeSome(random, &from.PersistentVolumeClaims, share),
		Namespaces: takeSome(random, &from.Namespaces, share), PersistentVolumes: takeSome(random, &from.PersistentVolumes, share),
		DeviceClasses: takeSome(random, &from.DeviceClasses, share),
	}
}

// changeAtRandom removes nodes, cordons some, removes pods that later come back as pending, or adds some of what is to come later.
func changeAtRandom(random *rand.Rand, state *cluster.State, later *kube.Cluster) {
	now := state.Objects()
	switch random.IntN(10) {
	case 0:
		state.RemoveNodes(takeSome(random, &now.Nodes, 0.15)...)
	case 1:
		for _, node := range takeSome(random, &now.Nodes, 0.2) {
			node = node.DeepCopy()
			node.Spec.Unschedulable = !node.Spec.Unschedulable
			state.Nodes.Put(node)
		}
	case 2, 3, 4:
		gone := takeSome(random, &now.Pods, 0.2)
		state.RemovePods(gone...)
		for _, pod := range gone {
			later.Pods = append(later.Pods, on("", pod.DeepCopy()))
		}
	default:
		state.Add(takePart(random, later, 0.4))
	}
}
