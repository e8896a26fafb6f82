package scheduler_test

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

var clusters = flag.Uint64("clusters", 400, "how many random clusters each property is tried on")

func newScheduler(t *testing.T, options scheduler.Options) *scheduler.Scheduler {
	t.Helper()
	shared, err := scheduler.New(t.Context(), options)
	require.NoError(t, err)
	return shared
}

// trace is every decision of one engine, down to the node of each pod.
type trace struct {
	Scheduled  [][]int
	Rejections [][]*scheduler.Rejection
	Estimates  []*scheduler.Estimate
}

func newSnapshot(t *testing.T, shared *scheduler.Scheduler, engine scheduler.Engine, cluster kube.Cluster) *scheduler.Snapshot {
	snapshot, err := shared.NewSnapshot(t.Context(), cluster, engine)
	require.NoError(t, err)
	return snapshot
}

func traceOf(t *testing.T, snapshot *scheduler.Snapshot, input decision.Input) (got trace) {
	var templates []*scheduler.Template
	for _, group := range input.NodeGroups {
		template := *input.NodeGroupInfos[group.Id()].Template
		for _, set := range input.DaemonSets {
			template.Pods = append(template.Pods, &v1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: set.Spec.Template.Spec})
		}
		templates = append(templates, &template)
	}
	snapshot.AddNodes(templates[0], 2)
	pending := slices.DeleteFunc(slices.Clone(input.Cluster.Pods), func(pod *v1.Pod) bool { return pod.Spec.NodeName != "" })
	groups := equivalence.BuildPodGroups(pending)
	var err error
	got.Scheduled, err = snapshot.Schedule(t.Context(), pending, groups)
	require.NoError(t, err)
	requireNoneOverfull(t, input, templates[0], groups, got.Scheduled, len(input.Cluster.Nodes))
	for i, nodes := range got.Scheduled {
		groups[i].Pods = groups[i].Pods[len(nodes):]
	}
	for _, template := range templates {
		rejections, err := snapshot.Check(t.Context(), template, groups)
		require.NoError(t, err)
		estimate, err := snapshot.Estimate(t.Context(), template, groups, scheduler.UpTo(12))
		require.NoError(t, err)
		require.LessOrEqual(t, estimate.NodeCount, 12+2+len(input.Cluster.Nodes))
		got.Rejections = append(got.Rejections, rejections)
		got.Estimates = append(got.Estimates, estimate)

		if !slices.ContainsFunc(pending, func(pod *v1.Pod) bool { return len(pod.Spec.TopologySpreadConstraints) > 0 }) {
			var packed [][]int // Without spread, every node of an estimate is new.
			for _, packing := range estimate.Groups {
				packed = append(packed, packing.Nodes)
			}
			requireNoneOverfull(t, input, template, groups, packed, 0)
		}
	}
	return got
}

// requireNoneOverfull sums each node's requests with Kubernetes' own arithmetic. Nodes from firstNew on are copies of the template.
func requireNoneOverfull(t *testing.T, input decision.Input, template *scheduler.Template, groups []*equivalence.PodGroup, nodes [][]int, firstNew int) {
	placed := map[int][]*v1.Pod{}
	for i, group := range groups {
		for j, node := range nodes[i] {
			placed[node] = append(placed[node], group.Pods[j])
		}
	}
	sum := func(pods []*v1.Pod) (total v1.ResourceList) {
		for _, pod := range pods {
			total = quota.Add(total, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
		}
		return quota.RemoveZeros(total)
	}
	for index, pods := range placed {
		node := template.Node
		running := template.Pods
		if index < firstNew {
			node = input.Cluster.Nodes[index]
			running = slices.DeleteFunc(slices.Clone(input.Cluster.Pods), func(pod *v1.Pod) bool { return pod.Spec.NodeName != node.Name || pod.Status.ContainerStatuses != nil })
		}
		// The running pods alone may overfill a resource that the placed pods do not use.
		used := quota.Mask(sum(slices.Concat(pods, running)), quota.ResourceNames(sum(pods)))
		fits, exceeded := quota.LessThanOrEqual(used, node.Status.Allocatable)
		require.True(t, fits, "node %d is over its %v", index, exceeded)
		require.LessOrEqual(t, int64(len(pods)+len(running)), node.Status.Allocatable.Pods().Value())
	}
}

func TestEnginesPlaceEveryPodAlikeAndOverfillNoNode(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	objectors := map[string]bool{}
	drawn := 0
	for seed := range *clusters {
		input, _ := testcluster.RandomInside(seed)
		want := traceOf(t, newSnapshot(t, shared, scheduler.Reference, input.Cluster), input)
		require.Equal(t, want, traceOf(t, newSnapshot(t, shared, scheduler.Fast, input.Cluster), input), "seed %d", seed)
		for _, estimate := range want.Estimates {
			if estimate.NodeCount > 9 {
				drawn++
			}
		}
		for _, rejection := range slices.Concat(want.Rejections...) {
			if rejection != nil {
				objectors[rejection.Plugin] = true
			}
		}
	}
	require.Positive(t, drawn, "no estimate has so many nodes that they are drawn at random")
	for _, plugin := range []string{
		"TaintToleration", "NodeAffinity", "NodePorts", "NodeResourcesFit", "VolumeRestrictions", "NodeVolumeLimits", "VolumeBinding",
		"VolumeZone", "PodTopologySpread", "InterPodAffinity", "DynamicResources", "NodeDeclaredFeatures",
	} {
		require.True(t, objectors[plugin], "the random clusters never make %s object", plugin)
	}
}
