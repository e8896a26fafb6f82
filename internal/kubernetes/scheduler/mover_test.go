package scheduler_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

// attempt is what came of vacating one node.
type attempt struct {
	Node         int
	Destinations map[string]int
	Stranded     string
	Rejections   []*scheduler.Rejection
}

// vacate tries some nodes in turn. Pods that have moved to one move again with its own.
func vacate(t *testing.T, shared *scheduler.Scheduler, objects kube.Cluster, options scheduler.CacheOptions, tries func(node int) bool) (attempts []attempt) {
	cache, err := shared.NewCache(t.Context(), cluster.New(objects), options)
	require.NoError(t, err)
	snapshot := cache.Snapshot(nil)
	var residents [][]*scheduler.Resident
	for _, pods := range snapshot.Nodes() {
		var own []*scheduler.Resident
		for _, pod := range pods {
			own = append(own, &scheduler.Resident{Pod: pod})
		}
		residents = append(residents, own)
	}

	require.NoError(t, snapshot.Move(t.Context(), 0, func(mover *scheduler.Mover) {
		for node := range residents {
			if !tries(node) {
				continue
			}
			var moving, staying []*scheduler.Resident
			for _, r := range residents[node] {
				if len(r.Pod.Name)%5 == 0 {
					staying = append(staying, r)
				} else {
					moving = append(moving, r)
				}
			}
			made := attempt{Node: node, Destinations: map[string]int{}}
			if stranding := mover.Vacate(node, moving, staying, true); stranding != nil {
				made.Stranded = kube.Key(stranding.Resident.Pod)
				made.Rejections = stranding.Rejections
				moving = nil
			}
			for _, r := range moving {
				made.Destinations[kube.Key(r.Pod)] = r.Destination
				residents[r.Destination] = append(residents[r.Destination], r)
			}
			attempts = append(attempts, made)
		}
	}))
	return attempts
}

// runningCluster has its pods bound by the scheduler, with their volumes and devices, and then twice the nodes.
func runningCluster(t *testing.T, shared *scheduler.Scheduler, seed uint64) kube.Cluster {
	objects, _ := testcluster.RandomForBinding(seed)
	state := cluster.New(objects)
	binder, err := shared.NewBinder(t.Context(), state, scheduler.BinderOptions{})
	require.NoError(t, err)
	_, err = binder.Bind(t.Context())
	require.NoError(t, err)

	for _, node := range objects.Nodes {
		twin := node.DeepCopy()
		twin.Name += "-twin"
		twin.Labels[v1.LabelHostname] = twin.Name
		state.Nodes.Put(twin)
		for _, original := range state.SlicesOn(node.Name) {
			slice := original.DeepCopy()
			slice.Name += "-twin"
			slice.Spec.NodeName = &twin.Name
			slice.Spec.Pool.Name += "-twin"
			state.ResourceSlices.Put(slice)
		}
	}
	return state.Objects()
}

func TestEnginesMovePodsAlikeAndAFailureLeavesNoTrace(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	objectors := map[string]bool{}
	moved := 0
	for seed := range *clusters {
		objects := runningCluster(t, shared, seed)
		release := []releases.Release{releases.Unknown, releases.Unknown, 32, 31}[seed%4]
		fast := scheduler.CacheOptions{Engine: scheduler.Fast, Release: release}
		every := func(int) bool { return true }
		want := vacate(t, shared, objects, scheduler.CacheOptions{Engine: scheduler.Reference, Release: release}, every)
		require.Equal(t, want, vacate(t, shared, objects, fast, every), "seed %d", seed)

		successes := slices.DeleteFunc(slices.Clone(want), func(a attempt) bool { return a.Stranded != "" })
		succeeds := func(node int) bool { return want[node].Stranded == "" }
		require.ElementsMatch(t, successes, vacate(t, shared, objects, fast, succeeds), "seed %d", seed)
		for _, a := range want {
			moved += len(a.Destinations)
			for _, rejection := range a.Rejections {
				objectors[rejection.Plugin] = true
			}
		}
	}
	assert.Greater(t, moved, int(*clusters))
	for _, plugin := range []string{"NodeResourcesFit", "NodePorts", "VolumeBinding", "PodTopologySpread", "InterPodAffinity", "DynamicResources"} {
		assert.True(t, objectors[plugin], "the random clusters never make %s object", plugin)
	}
}
