package decision_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAnAutoscalerThatFollowsChangesDecidesAsANewOne(t *testing.T) {
	for seed := range uint64(80) {
		input, options := testcluster.RandomInside(seed)
		options = withScheduler(t, options)
		options.NewPodScaleUpDelay = time.Duration(seed%2) * time.Minute
		random := rand.New(rand.NewPCG(seed, 3))
		state := cluster.New(input.Cluster)
		autoscaler, err := decision.New(t.Context(), state, &input, options)
		require.NoError(t, err)

		for step := range 8 {
			input.Cluster = state.Objects()
			input.Now = now.Add(time.Duration(step) * 20 * time.Second)
			dropMissingMembers(&input, state)
			followed, err := autoscaler.View(input.Moment())
			require.NoError(t, err)
			fresh, err := decision.Read(t.Context(), input, options)
			require.NoError(t, err)
			require.Equal(t, decidedBy(t, fresh), decidedBy(t, followed), "seed %d, step %d", seed, step)

			for range 3 {
				changeAtRandom(random, state, input.Now)
			}
			if seed%8 == 0 && step == 4 {
				touchPods(state, 1000)
			}
		}
	}
}

// touchPods makes so many changes that the cache follows them on a goroutine of its own.
func touchPods(state *cluster.State, changes int) {
	pods := state.Pods.All()
	for i := 0; i < changes && len(pods) > 0; i++ {
		state.Pods.Put(pods[i%len(pods)].DeepCopy())
	}
}

func TestTheCopiedPodsFollowTheirNode(t *testing.T) {
	input, options := load(t, in.Group("g", "4", "maxSize: 9"), in.Node("old", "g", "", "", ""))
	state := cluster.New(input.Cluster)
	autoscaler, err := decision.New(t.Context(), state, &input, options)
	require.NoError(t, err)
	copied := func() []*v1.Pod {
		view, err := autoscaler.View(input.Moment())
		require.NoError(t, err)
		record, err := view.Decide(t.Context(), decision.FirstState(1))
		require.NoError(t, err)
		return record.PodsCopiedWith("old")
	}
	ownedBy := func(kind string) *v1.Pod {
		pod := &v1.Pod{Spec: v1.PodSpec{NodeName: "old"}}
		pod.Name = "of-" + kind
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Name: "a", Controller: new(true)}}
		return pod
	}

	agent := ownedBy("DaemonSet")
	state.Pods.Put(agent)
	state.Pods.Put(ownedBy("ReplicaSet"))
	require.Equal(t, []*v1.Pod{agent}, copied())

	leaving := agent.DeepCopy()
	leaving.DeletionTimestamp = &metav1.Time{Time: now}
	state.Pods.Put(leaving)
	require.Empty(t, copied())
}

func dropMissingMembers(input *decision.Input, state *cluster.State) {
	for id, info := range input.NodeGroupInfos {
		info.Members = slices.DeleteFunc(slices.Clone(info.Members), func(name string) bool { return state.Nodes.Named(name) == nil })
		input.NodeGroupInfos[id] = info
	}
}

// decidedBy has all that a loop reports.
func decidedBy(t *testing.T, view *decision.View) []any {
	record, err := view.Decide(t.Context(), decision.FirstState(1))
	require.NoError(t, err)
	outcomes, err := record.Outcomes(t.Context())
	require.NoError(t, err)
	return []any{
		record.Result, record.ScaleUps, record.Options, record.Layout(), record.Quotas, record.UnreadyNodes,
		record.Pending.Nominated, record.Diagnostics.Warnings(), outcomes,
	}
}

func changeAtRandom(random *rand.Rand, state *cluster.State, now time.Time) {
	nodes := state.Nodes.All()
	pods := state.Pods.All()
	if len(nodes) == 0 || len(pods) == 0 {
		return
	}
	node := nodes[random.IntN(len(nodes))].DeepCopy()
	pod := pods[random.IntN(len(pods))].DeepCopy()
	changes := []func(){
		func() { state.RemoveNodes(node) },
		func() { state.RemovePods(pod) },
		func() {
			node.Name += "-twin"
			node.Labels[v1.LabelHostname] = node.Name
			state.Nodes.Put(node)
		},
		func() {
			node.Spec.Taints = append(node.Spec.Taints, v1.Taint{Key: kube.ToBeDeletedTaint, Effect: v1.TaintEffectNoSchedule})
			state.Nodes.Put(node)
		},
		func() {
			node.Spec.Taints = nil
			node.Status.Conditions = nil
			state.Nodes.Put(node)
		},
		func() {
			node.CreationTimestamp.Time = now
			node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionFalse}}
			state.Nodes.Put(node)
		},
		func() {
			pod.Spec.NodeName = node.Name
			state.Pods.Put(pod)
		},
		func() {
			pod.Status.NominatedNodeName = node.Name
			state.Pods.Put(pod)
		},
		func() {
			pod.Name += "-twin"
			pod.Spec.NodeName = ""
			pod.CreationTimestamp.Time = now
			state.Pods.Put(pod)
		},
	}
	changes[random.IntN(len(changes))]()
}
