package scheduler_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// prefersB is a Score plugin of the user's own.
type prefersB struct{}

func (prefersB) Name() string                         { return "PrefersB" }
func (prefersB) ScoreExtensions() fwk.ScoreExtensions { return nil }

func (prefersB) Score(_ context.Context, _ fwk.CycleState, _ *v1.Pod, node fwk.NodeInfo) (int64, *fwk.Status) {
	return map[string]int64{"b": fwk.MaxScore}[node.Node().Name], nil
}

// Node a runs a tiny pod of web, and b a large one of db. So a is the better, until a case gives a reason against it.
func TestScoring(t *testing.T) {
	standard := schedulerWith(t, nil)
	packing := schedulerWith(t, func(p *config.KubeSchedulerProfile) {
		argsOf[*config.NodeResourcesFitArgs](p).ScoringStrategy.Type = config.MostAllocated
	})
	extended := newScheduler(t, scheduler.Options{Plugins: frameworkruntime.Registry{
		"PrefersB": func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return prefersB{}, nil },
	}})
	preferring := func(app string) []v1.WeightedPodAffinityTerm {
		return []v1.WeightedPodAffinityTerm{{Weight: 1, PodAffinityTerm: v1.PodAffinityTerm{TopologyKey: v1.LabelHostname, LabelSelector: selecting(app)}}}
	}
	unchanged := func(*kube.Cluster, *v1.Pod) {}
	for name, c := range map[string]struct {
		shared *scheduler.Scheduler
		change func(*kube.Cluster, *v1.Pod)
		want   string
	}{
		"least allocated": {standard, unchanged, "a"},
		"most allocated":  {packing, unchanged, "b"},
		"own plugin":      {extended, unchanged, "b"},
		"nominated node":  {standard, func(_ *kube.Cluster, p *v1.Pod) { p.Status.NominatedNodeName = "b" }, "b"},
		"soft taint": {standard, func(c *kube.Cluster, _ *v1.Pod) {
			c.Nodes[0].Spec.Taints = []v1.Taint{{Key: "spare", Effect: v1.TaintEffectPreferNoSchedule}}
		}, "b"},
		"preferred node": {standard, func(_ *kube.Cluster, p *v1.Pod) {
			zone := v1.NodeSelectorRequirement{Key: v1.LabelTopologyZone, Operator: v1.NodeSelectorOpIn, Values: []string{"b"}}
			p.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []v1.PreferredSchedulingTerm{
				{Weight: 1, Preference: v1.NodeSelectorTerm{MatchExpressions: []v1.NodeSelectorRequirement{zone}}},
			}}}
		}, "b"},
		"preferred affinity": {standard, func(_ *kube.Cluster, p *v1.Pod) {
			p.Spec.Affinity = &v1.Affinity{PodAffinity: &v1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferring("db")}}
		}, "b"},
		"a running pod's preferred anti-affinity": {standard, func(c *kube.Cluster, _ *v1.Pod) {
			c.Pods[0].Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: preferring("web")}}
		}, "b"},
		"soft spread": {standard, func(_ *kube.Cluster, p *v1.Pod) {
			p.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{
				{TopologyKey: v1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: v1.ScheduleAnyway, LabelSelector: selecting("web")},
			}
		}, "b"},
		"default spread of a ReplicaSet": {standard, func(c *kube.Cluster, p *v1.Pod) {
			c.ReplicaSets = []*appsv1.ReplicaSet{{ObjectMeta: meta("web"), Spec: appsv1.ReplicaSetSpec{Selector: selecting("web")}}}
			p.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(c.ReplicaSets[0], appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))}
		}, "b"},
		"default spread of a Service": {standard, func(c *kube.Cluster, p *v1.Pod) {
			c.Services = []*v1.Service{{ObjectMeta: meta("web"), Spec: v1.ServiceSpec{Selector: p.Labels}}}
		}, "b"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := kube.Cluster{
				Nodes: nodes{node("a"), node("b")}, Pods: pods{on("a", pod("web1", "10m", 0)), on("b", pod("db", "2", 0)), pod("web2", "1", 0)},
			}
			c.change(&cluster, cluster.Pods[2])
			onBothEngines(t, c.shared, cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) { requireBinds(t, b, "web2 "+c.want) })
		})
	}
}

func TestTheSeedBreaksTies(t *testing.T) {
	shared := schedulerWith(t, nil)
	chosen := sets.New[string]()
	for seed := range int64(20) {
		cluster := kube.Cluster{Nodes: nodes{node("a"), node("b"), node("c")}, Pods: pods{pod("web", "1", 0)}}
		b := newBinder(t, shared, cluster, scheduler.BinderOptions{Seed: seed})
		bindings, err := b.Bind(t.Context())
		require.NoError(t, err)
		chosen.Insert(bindings[0].Pod.Spec.NodeName)
	}
	require.Equal(t, sets.New("a", "b", "c"), chosen)
}
