package scheduler_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
)

// takeSome removes a random part of a list, and returns it.
func takeSome[T any](random *rand.Rand, list *[]T, share float64) (taken []T) {
	*list = slices.DeleteFunc(slices.Clone(*list), func(item T) bool {
		if random.Float64() < share {
			taken = append(taken, item)
			return true
		}
		return false
	})
	return taken
}

// bindingTrace is all that one engine did.
type bindingTrace struct {
	Bindings   []string
	Rejections []*scheduler.Rejection
	Final      kube.Cluster
	victims    int
}

// changeAndBind starts with part of a random cluster, and then adds, removes, cordons and binds at random.
func changeAndBind(t *testing.T, shared *scheduler.Scheduler, engine scheduler.Engine, seed uint64) (got bindingTrace) {
	start, budgets := testcluster.RandomForBinding(seed)
	given := []any{start, budgets}
	before, err := json.Marshal(given)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(seed, 1))
	later := takePart(random, &start, 0.5)
	b := newBinder(t, shared, start, scheduler.BinderOptions{Engine: engine, Seed: int64(seed), PodDisruptionBudgets: budgets})
	for step := range 12 {
		bindings, err := b.Bind(t.Context())
		require.NoError(t, err, "seed %d", seed)
		now := b.Objects()
		for _, binding := range bindings {
			got.Bindings = append(got.Bindings, fmt.Sprint(step, " ", describe(binding)))
			got.victims += len(binding.Victims)
			requireNotOverfull(t, now, binding.Pod)
		}
		if at := slices.IndexFunc(now.Pods, func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" }); at >= 0 && len(now.Nodes) > 0 {
			rejection, err := b.Explain(t.Context(), now.Pods[at], now.Nodes[random.IntN(len(now.Nodes))].Name)
			require.NoError(t, err)
			got.Rejections = append(got.Rejections, rejection)
		}
		changeAtRandom(random, b.State, &later)
	}
	got.Final = b.Objects()
	after, err := json.Marshal(given)
	require.NoError(t, err)
	require.True(t, slices.Equal(before, after), "seed %d: the input was written to", seed)
	return got
}

// requireNotOverfull checks a newly bound pod's node, on the resources that the pod uses and the node offers itself.
func requireNotOverfull(t *testing.T, cluster kube.Cluster, bound *v1.Pod) {
	if !slices.Contains(cluster.Pods, bound) {
		return // It has been preempted since.
	}
	node := cluster.Nodes[slices.IndexFunc(cluster.Nodes, func(node *v1.Node) bool { return node.Name == bound.Spec.NodeName })]
	var used v1.ResourceList
	var pods int64
	for _, pod := range cluster.Pods {
		if pod.Spec.NodeName == node.Name {
			used = quota.Add(used, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
			pods++
		}
	}
	own := quota.ResourceNames(quota.RemoveZeros(resourcehelper.PodRequests(bound, resourcehelper.PodResourcesOptions{})))
	fits, exceeded := quota.LessThanOrEqual(quota.Mask(used, own), node.Status.Allocatable)
	require.True(t, fits, "%s is over its %v", node.Name, exceeded)
	require.LessOrEqual(t, pods, node.Status.Allocatable.Pods().Value())
}

func TestEnginesBindAndPreemptAlikeAndOverfillNoNode(t *testing.T) {
	schedulers := []*scheduler.Scheduler{
		newScheduler(t, scheduler.Options{}),
		schedulerWith(t, func(profile *config.KubeSchedulerProfile) {
			argsOf[*config.NodeResourcesFitArgs](profile).ScoringStrategy.Type = config.MostAllocated
			*argsOf[*config.InterPodAffinityArgs](profile) = config.InterPodAffinityArgs{HardPodAffinityWeight: 40, IgnorePreferredTermsOfExistingPods: true}
			*argsOf[*config.PodTopologySpreadArgs](profile) = config.PodTopologySpreadArgs{
				DefaultingType:     config.ListDefaulting,
				DefaultConstraints: []v1.TopologySpreadConstraint{{TopologyKey: v1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: v1.ScheduleAnyway}},
			}
		}),
	}
	bound := 0
	victims := 0
	for seed := range *clusters / 4 {
		shared := schedulers[seed%3/2]
		want := changeAndBind(t, shared, scheduler.Reference, seed)
		got := changeAndBind(t, shared, scheduler.Fast, seed)
		require.Equal(t, want.Bindings, got.Bindings, "seed %d", seed)
		require.Equal(t, want, got, "seed %d", seed)
		bound += len(want.Bindings)
		victims += want.victims
	}
	require.Positive(t, victims)
	require.Greater(t, bound, victims)
}
