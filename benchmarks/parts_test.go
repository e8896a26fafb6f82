package benchmarks_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

func pendingPods(input orchestrator.Input) []*v1.Pod {
	return slices.DeleteFunc(slices.Clone(input.Cluster.Pods), func(pod *v1.Pod) bool { return pod.Spec.NodeName != "" })
}

func BenchmarkGrouping(b *testing.B) {
	want := map[string]int{"bare": 1, "mixed": 200, "spread": 20, "skipped": 2001, "dra": 1}
	for _, w := range workloads[:len(want)] {
		b.Run(w.name, func(b *testing.B) {
			pods := pendingPods(w.at(1))
			var groups []*equivalence.PodGroup
			b.ReportAllocs()
			for b.Loop() {
				groups = equivalence.BuildPodGroups(pods)
			}
			require.Len(b, groups, want[w.name])
		})
	}
}

// BenchmarkClone copies a group of 50,000 pods that 50 node groups have rejected.
func BenchmarkClone(b *testing.B) {
	original := equivalence.BuildPodGroups(pendingPods(bareWorkload.at(1)))[0]
	for _, group := range skippedWorkload.at(0).NodeGroups[:50] {
		original.SchedulingErrors[group.Id()] = &simulator.Rejection{Messages: []string{"Insufficient cpu"}}
	}
	var clone *equivalence.PodGroup
	b.ReportAllocs()
	for b.Loop() {
		clone = original.Clone()
	}
	require.Equal(b, original.SchedulingErrors, clone.SchedulingErrors)
	require.Len(b, clone.Pods, 50_000)
}

// BenchmarkPacking is one estimate, of the group that wins.
func BenchmarkPacking(b *testing.B) {
	for _, w := range []workload{bareWorkload, mixedWorkload, spreadWorkload, draWorkload} {
		b.Run(w.name, func(b *testing.B) {
			input := w.at(1)
			want := w.want[1]
			snapshot, err := liftedLimits(b).Scheduler.NewSnapshot(b.Context(), input.Cluster, simulator.Fast)
			require.NoError(b, err)
			template := input.NodeGroupInfos[want.grows].Template
			all := equivalence.BuildPodGroups(pendingPods(input))
			rejections, err := snapshot.Check(b.Context(), template, all)
			require.NoError(b, err)
			var groups []*equivalence.PodGroup
			for i, rejection := range rejections {
				if rejection == nil {
					groups = append(groups, all[i])
				}
			}
			var estimate *simulator.Estimate
			b.ReportAllocs()
			for b.Loop() {
				estimate, err = snapshot.Estimate(b.Context(), template, groups, simulator.UpTo(100_000))
			}
			require.NoError(b, err)
			require.Equal(b, want.nodes, estimate.NodeCount)
		})
	}
}
