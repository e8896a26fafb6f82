package scheduler_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

// The host shows only nodes and pods; the reference engine, given the whole cluster, must agree or the host be asked.
func TestEstimateInHostIsRightOrDeclines(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	answered := 0
	declined := 0
	for seed := range *clusters {
		input, _ := testcluster.RandomInside(seed)
		cluster := input.Cluster
		template := input.NodeGroupInfos["group0"].Template
		isPending := func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" }
		groups := equivalence.BuildPodGroups(slices.DeleteFunc(slices.Clone(cluster.Pods), func(pod *v1.Pod) bool { return !isPending(pod) }))
		templateInfo := framework.NewNodeInfo()
		templateInfo.SetNode(template.Node)
		asked := false
		mayAddNode := scheduler.UpTo(8)
		request := scheduler.HostRequest{
			Nodes: cache.NewSnapshot(slices.DeleteFunc(slices.Clone(cluster.Pods), isPending), cluster.Nodes), Template: templateInfo,
			MayAddNode: func() bool { asked = true; return mayAddNode() },
		}
		for _, group := range groups {
			request.Groups = append(request.Groups, group.Pods)
		}

		nodes, pods, err := shared.EstimateInHost(t.Context(), request)
		if errors.Is(err, scheduler.ErrNeedsHost) {
			require.False(t, asked, "seed %d", seed)
			declined++
			continue
		}
		require.NoError(t, err)
		answered++

		hostOrder, err := request.Nodes.List()
		require.NoError(t, err)
		for i, info := range hostOrder {
			cluster.Nodes[i] = info.Node()
		}
		snapshot, err := shared.NewSnapshot(t.Context(), cluster, scheduler.Reference)
		require.NoError(t, err)
		want, err := snapshot.Estimate(t.Context(), template, groups, scheduler.UpTo(8))
		require.NoError(t, err)
		var wantPods []*v1.Pod
		for i, packing := range want.Groups {
			wantPods = append(wantPods, groups[i].Pods[:len(packing.Nodes)]...)
		}
		require.Equal(t, want.NodeCount, nodes, "seed %d", seed)
		require.ElementsMatch(t, wantPods, pods, "seed %d", seed)
	}
	require.Positive(t, answered)
	require.Positive(t, declined)
}

func TestCheckInHostIsRightOrDeclines(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	answered := 0
	declined := 0
	for seed := range *clusters / 4 {
		input, _ := testcluster.RandomInside(seed)
		var pending, running []*v1.Pod
		for _, pod := range input.Cluster.Pods {
			if pod.Spec.NodeName == "" {
				pending = append(pending, pod)
			} else {
				running = append(running, pod)
			}
		}
		var templates []fwk.NodeInfo
		for _, group := range input.NodeGroups {
			templates = append(templates, framework.NewNodeInfo())
			templates[len(templates)-1].SetNode(input.NodeGroupInfos[group.Id()].Template.Node)
		}
		rows, err := shared.CheckInHost(t.Context(), cache.NewSnapshot(running, input.Cluster.Nodes), templates, pending)
		require.NoError(t, err)

		snapshot, err := shared.NewSnapshot(t.Context(), input.Cluster, scheduler.Reference)
		require.NoError(t, err)
		for i, row := range rows {
			if row == nil {
				declined++
			}
			for j, got := range row {
				want, err := snapshot.Check(t.Context(), &scheduler.Template{Node: templates[j].Node()}, equivalence.BuildPodGroups(pending[i:i+1]))
				require.NoError(t, err)
				require.Equal(t, want[0], got, "seed %d", seed)
				answered++
			}
		}
	}
	require.Positive(t, min(answered, declined))
}
