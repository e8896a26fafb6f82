package scheduler_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

// The reference engine, given the whole cluster, must fit no such pod anywhere, and place the others as if they had been tried.
func TestUnschedulableInHostChangesNoPlacement(t *testing.T) {
	shared := newScheduler(t, scheduler.Options{})
	setAside := 0
	placed := 0
	for seed := range *clusters / 4 {
		input, _ := testcluster.RandomInside(seed)
		isPending := func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" }
		running := slices.DeleteFunc(slices.Clone(input.Cluster.Pods), isPending)
		pending := slices.DeleteFunc(slices.Clone(input.Cluster.Pods), func(pod *v1.Pod) bool { return !isPending(pod) })
		unschedulable, left, err := shared.UnschedulableInHost(t.Context(), cache.NewSnapshot(running, input.Cluster.Nodes), pending)
		require.NoError(t, err)
		others := slices.DeleteFunc(slices.Clone(pending), func(pod *v1.Pod) bool { return slices.Contains(unschedulable, pod) })
		require.True(t, slices.Equal(others, left), "seed %d", seed)
		require.Len(t, pending, len(unschedulable)+len(left), "seed %d", seed)

		snapshot, err := shared.NewSnapshot(t.Context(), input.Cluster, scheduler.Reference)
		require.NoError(t, err)
		for _, group := range equivalence.BuildPodGroups(unschedulable) {
			rejections, err := snapshot.Rejections(t.Context(), group.Pods[0])
			require.NoError(t, err)
			require.False(t, slices.Contains(rejections, nil), "seed %d", seed)
		}
		// Coming last, they meet every pod that could open a node for them.
		want := placements(t, snapshot.Restart(), left)
		require.Equal(t, want, placements(t, snapshot.Restart(), slices.Concat(left, unschedulable)), "seed %d", seed)
		require.Equal(t, want, placements(t, snapshot.Restart(), pending), "seed %d", seed)
		setAside += len(unschedulable)
		placed += len(want)
	}
	require.Positive(t, min(setAside, placed))
}

func placements(t *testing.T, snapshot *scheduler.Snapshot, pending pods) map[*v1.Pod]int {
	t.Helper()
	groups := equivalence.BuildPodGroups(pending)
	placed, err := snapshot.Schedule(t.Context(), pending, groups)
	require.NoError(t, err)
	nodeOf := map[*v1.Pod]int{}
	for i, indexes := range placed {
		for j, index := range indexes {
			nodeOf[groups[i].Pods[j]] = index
		}
	}
	return nodeOf
}

func TestUnschedulableInHostLeavesWhatMayYetFit(t *testing.T) {
	standard := schedulerWith(t, nil)
	near := func(app string) []v1.PodAffinityTerm {
		return []v1.PodAffinityTerm{{TopologyKey: v1.LabelHostname, LabelSelector: selecting(app)}}
	}
	shuns := func(terms []v1.PodAffinityTerm) *v1.Affinity {
		return &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	}
	claim := []v1.Volume{{Name: "data", VolumeSource: v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	unchanged := func(*v1.Node, *v1.PodSpec, *v1.PodSpec) {}
	// A running pod leaves 2 cpu of the only node.
	for name, c := range map[string]struct {
		cpu           string
		change        func(node *v1.Node, running, pending *v1.PodSpec)
		unschedulable bool
	}{
		"room":    {"2", unchanged, false},
		"no room": {"3", unchanged, true},
		"another zone": {"1", func(_ *v1.Node, _, pending *v1.PodSpec) {
			pending.NodeSelector = map[string]string{v1.LabelTopologyZone: "b"}
		}, true},
		"shunned": {"1", func(_ *v1.Node, running, _ *v1.PodSpec) { running.Affinity = shuns(near("web")) }, true},
		"shunned by namespace labels": {"1", func(_ *v1.Node, running, _ *v1.PodSpec) {
			running.Affinity = shuns(near("web"))
			running.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].NamespaceSelector = selecting("shop")
			running.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].Namespaces = []string{"default"}
		}, false},
		"a neighbour that may come": {"1", func(_ *v1.Node, _, pending *v1.PodSpec) {
			pending.Affinity = &v1.Affinity{PodAffinity: &v1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: near("cache")}}
		}, false},
		"a skew that may even out": {"1", func(_ *v1.Node, _, pending *v1.PodSpec) {
			pending.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{
				MaxSkew: 1, MinDomains: new(int32(2)), TopologyKey: v1.LabelHostname, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: selecting("web"),
			}}
		}, false},
		"a volume":             {"1", func(_ *v1.Node, _, pending *v1.PodSpec) { pending.Volumes = claim }, false},
		"a volume and no room": {"3", func(_ *v1.Node, _, pending *v1.PodSpec) { pending.Volumes = claim }, true},
		"a device claim": {"1", func(_ *v1.Node, _, pending *v1.PodSpec) {
			pending.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimName: new("gpu")}}
		}, false},
		"a resource that devices may supply": {"1", func(_ *v1.Node, _, pending *v1.PodSpec) {
			pending.Containers[0].Resources.Requests["example.com/gpu"] = resource.MustParse("1")
		}, false},
		"a cordon": {"1", func(node *v1.Node, _, _ *v1.PodSpec) { node.Spec.Unschedulable = true }, true},
		"a tolerated cordon": {"1", func(node *v1.Node, _, pending *v1.PodSpec) {
			node.Spec.Unschedulable = true
			pending.Tolerations = []v1.Toleration{{Operator: v1.TolerationOpExists}}
		}, false},
	} {
		only := node("a")
		running := on("a", pod("web1", "2", 0))
		pending := pod("web2", c.cpu, 0)
		c.change(only, &running.Spec, &pending.Spec)
		given := pending.DeepCopy()
		unschedulable, left, err := standard.UnschedulableInHost(t.Context(), cache.NewSnapshot(pods{running}, nodes{only}), pods{pending})
		require.NoError(t, err, name)
		assert.Equal(t, c.unschedulable, len(unschedulable) == 1, name)
		assert.Equal(t, pods{given}, slices.Concat(unschedulable, left), name)
	}
}

func TestUnschedulableInHostLeavesAllThatItCannotJudge(t *testing.T) {
	host := cache.NewSnapshot(nil, nodes{node("a")})
	tooLarge := pods{pod("web", "5", 0)}
	ignoring := schedulerWith(t, func(profile *config.KubeSchedulerProfile) {
		argsOf[*config.NodeResourcesFitArgs](profile).IgnoredResources = []string{"example.com/gpu"}
	})
	unschedulable, left, err := ignoring.UnschedulableInHost(t.Context(), host, tooLarge)
	require.NoError(t, err)
	assert.Empty(t, unschedulable)
	assert.Equal(t, tooLarge, left)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	unschedulable, left, err = schedulerWith(t, nil).UnschedulableInHost(cancelled, host, tooLarge)
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, unschedulable)
	assert.Equal(t, tooLarge, left)
}
