package scheduler_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func TestPreemption(t *testing.T) {
	startedAt := func(second int64) func(*v1.Pod) {
		return func(p *v1.Pod) { p.Status.StartTime = new(metav1.Unix(second, 0)) }
	}
	awayFromDB := func(p *v1.Pod) {
		p.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{{TopologyKey: v1.LabelHostname, LabelSelector: selecting("db")}},
		}}
	}
	full := func(node string) *v1.Pod { return on(node, pod("full-"+node, "4", 10)) }
	web := func(cpu string) *v1.Pod { return pod("web", cpu, 10) }
	for name, c := range map[string]struct {
		pods pods
		// allowed is how many pods of "guarded" may be disrupted.
		allowed  int32
		disabled bool
		want     []string
	}{
		"equal priority is safe": {pods: pods{full("a"), full("b"), web("1")}},
		"free room comes first":  {pods: pods{on("a", pod("spare", "4", 0)), web("1")}, want: []string{"web b"}},
		"no victims in vain":     {pods: pods{on("a", pod("spare", "4", 0)), full("b"), web("5")}},
		"disabled":               {pods: pods{on("a", pod("spare", "4", 0)), full("b"), web("1")}, disabled: true},
		"preemptionPolicy Never": {pods: pods{on("a", pod("spare", "4", 0)), full("b"), with(web("1"), func(p *v1.Pod) { p.Spec.PreemptionPolicy = new(v1.PreemptNever) })}},
		"the more important are reprieved": {
			pods: pods{on("a", pod("low", "1", 1)), on("a", pod("high", "2", 5)), on("a", pod("middle", "1", 3)), full("b"), web("2")},
			want: []string{"web a middle low"},
		},
		"the node with the least important victim": {
			pods: pods{on("a", pod("low", "4", 1)), on("b", pod("high", "4", 5)), web("1")}, want: []string{"web a low"},
		},
		"the node with the fewest victims": {
			pods: pods{on("a", pod("one", "4", 0)), on("b", pod("two1", "2", 0)), on("b", pod("two2", "2", 0)), web("4")}, want: []string{"web a one"},
		},
		"the victim that started last": {
			pods: pods{with(on("a", pod("new", "4", 0)), startedAt(9)), with(on("b", pod("old", "4", 0)), startedAt(1)), web("1")}, want: []string{"web a new"},
		},
		"a budget outweighs priority": {
			pods: pods{on("a", pod("guarded", "4", 1)), on("b", pod("high", "4", 5)), web("1")}, want: []string{"web b high"},
		},
		"a budget gives way if it must": {pods: pods{on("a", pod("guarded", "4", 1)), full("b"), web("1")}, want: []string{"web a guarded"}},
		"a budget is used up": {
			pods:    pods{on("a", pod("guarded1", "2", 1)), on("a", pod("guarded2", "2", 1)), on("b", pod("high", "4", 5)), pod("web1", "2", 10), pod("web2", "2", 10)},
			allowed: 1, want: []string{"web1 a guarded1", "web2 b high"},
		},
		"anti-affinity": {
			pods: pods{on("a", pod("db", "1", 0)), on("a", pod("other", "1", 0)), full("b"), with(web("1"), awayFromDB)}, want: []string{"web a db"},
		},
		"what a victim leaves goes to the next pod": {
			pods: pods{on("a", pod("spare", "4", 5)), full("b"), pod("batch", "1", 0), web("1")}, want: []string{"web a spare", "batch a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			shared := schedulerWith(t, func(p *config.KubeSchedulerProfile) {
				if c.disabled {
					p.Plugins.PostFilter.Disabled = []config.Plugin{{Name: "DefaultPreemption"}}
				}
			})
			budget := &policyv1.PodDisruptionBudget{ObjectMeta: meta("guarded")}
			budget.Spec.Selector = selecting("guarded")
			budget.Status.DisruptionsAllowed = c.allowed
			options := scheduler.BinderOptions{PodDisruptionBudgets: []*policyv1.PodDisruptionBudget{budget}}
			onBothEngines(t, shared, kube.Cluster{Nodes: nodes{node("a"), node("b")}, Pods: c.pods}, options, func(t *testing.T, b *binder) {
				requireBinds(t, b, c.want...)
			})
		})
	}
}

// DefaultPreemption stops at 100 candidates, which the random clusters are too small to reach.
func TestEnginesSampleTheSameCandidates(t *testing.T) {
	var cluster kube.Cluster
	for i := range 150 {
		name := fmt.Sprint("a", i)
		cluster.Nodes = append(cluster.Nodes, node(name))
		cluster.Pods = append(cluster.Pods, on(name, pod(fmt.Sprint("spare", i), "4", int32(i*7%150))))
	}
	for i := range 10 {
		cluster.Pods = append(cluster.Pods, pod(fmt.Sprint("web", i), "3", 1000))
	}
	var got [][]scheduler.Binding
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{Seed: 1}, func(t *testing.T, b *binder) {
		bindings, err := b.Bind(t.Context())
		require.NoError(t, err)
		require.Len(t, bindings, 10)
		got = append(got, bindings)
	})
	require.Equal(t, got[0], got[len(got)-1])
}
