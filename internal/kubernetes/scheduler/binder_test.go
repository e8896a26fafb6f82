package scheduler_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func daemonPod(name, cpu, node string) *v1.Pod {
	return with(pod(name, cpu, 0), func(p *v1.Pod) {
		p.Spec.Affinity = daemonutil.ReplaceDaemonSetPodNodeNameNodeAffinity(nil, node)
		daemonutil.AddOrUpdateDaemonPodTolerations(&p.Spec)
	})
}

func TestWhichPodsAreBoundAndInWhatOrder(t *testing.T) {
	createdAt := func(second int64) func(*v1.Pod) {
		return func(p *v1.Pod) { p.CreationTimestamp = metav1.Unix(second, 0) }
	}
	nextToDB := func(p *v1.Pod) {
		p.Spec.Affinity = &v1.Affinity{PodAffinity: &v1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []v1.PodAffinityTerm{{TopologyKey: v1.LabelHostname, LabelSelector: selecting("db")}},
		}}
	}
	shared := schedulerWith(t, nil)
	for name, c := range map[string]struct {
		pods pods
		want []string
	}{
		"priority, then creation, then position": {
			pods{pod("first", "1", 0), pod("second", "1", 0), with(pod("new", "1", 0), createdAt(9)), with(pod("old", "1", 0), createdAt(1)), pod("urgent", "1", 5)},
			[]string{"urgent a", "old a", "new a", "first a"},
		},
		"a pod that fails does not hold up the rest": {pods{pod("large", "5", 9), pod("small", "1", 0)}, []string{"small a"}},
		"a pod that failed is tried again after the rest": {
			pods{with(pod("web1", "1", 0), nextToDB), pod("db", "1", 0), with(pod("web2", "1", 0), nextToDB)},
			[]string{"db a", "web2 a", "web1 a"},
		},
		"gated and deleted pods wait": {pods{
			with(pod("gated", "1", 0), func(p *v1.Pod) { p.Spec.SchedulingGates = []v1.PodSchedulingGate{{Name: "wait"}} }),
			with(pod("deleted", "1", 0), func(p *v1.Pod) { p.DeletionTimestamp = &metav1.Time{} }),
		}, nil},
		"finished pods hold nothing": {
			pods{with(on("a", pod("done", "4", 0)), func(p *v1.Pod) { p.Status.Phase = v1.PodSucceeded }), pod("web", "4", 0)}, []string{"web a"},
		},
		"any scheduler name": {pods{with(pod("web", "1", 0), func(p *v1.Pod) { p.Spec.SchedulerName = "other" })}, []string{"web a"}},
	} {
		t.Run(name, func(t *testing.T) {
			onBothEngines(t, shared, kube.Cluster{Nodes: nodes{node("a")}, Pods: c.pods}, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
				requireBinds(t, b, c.want...)
			})
		})
	}
}

func TestNodesAndPodsComeAndGo(t *testing.T) {
	old := on("a", pod("old", "4", 0))
	web := pod("web", "3", 0)
	agent := daemonPod("agent", "1", "a")
	web.Status.NominatedNodeName = "a"
	cluster := kube.Cluster{Nodes: nodes{node("a")}, Pods: pods{old, web, agent}}
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		requireBinds(t, b)
		first := b.Objects()
		require.Empty(t, first.Pods[1].Status.NominatedNodeName, "or the autoscaler would count it as running")
		rejection, err := b.Explain(t.Context(), agent, "a")
		require.NoError(t, err)
		require.Equal(t, &scheduler.Rejection{Plugin: "NodeResourcesFit", Messages: []string{"Insufficient cpu"}}, rejection)

		b.Add(kube.Cluster{Nodes: nodes{with(node("a"), func(n *v1.Node) { n.Spec.Unschedulable = true })}})
		requireBinds(t, b)
		b.RemovePods(pod("old", "0", 0))
		requireBinds(t, b, "agent a")
		b.Add(kube.Cluster{Nodes: nodes{node("b")}})
		requireBinds(t, b, "web b")

		b.RemoveNodes(node("a"))
		require.Equal(t, kube.Cluster{Nodes: nodes{node("b")}, Pods: pods{on("b", pod("web", "3", 0))}}, b.Objects())
		require.Equal(t, pods{old, pod("web", "3", 0), agent}, first.Pods)
		_, err = b.Explain(t.Context(), agent, "a")
		require.EqualError(t, err, `node "a" not found`)
	})
}

func TestACancelledBindCanBeRepeated(t *testing.T) {
	cluster := kube.Cluster{Nodes: nodes{node("a")}, Pods: pods{pod("web", "1", 0)}}
	onBothEngines(t, schedulerWith(t, nil), cluster, scheduler.BinderOptions{}, func(t *testing.T, b *binder) {
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := b.Bind(cancelled)
		require.ErrorIs(t, err, context.Canceled)
		requireBinds(t, b, "web a")
	})
}

func TestNewBinderRefusesBadInput(t *testing.T) {
	shared := schedulerWith(t, nil)
	_, err := shared.NewBinder(t.Context(), cluster.New(kube.Cluster{Nodes: nodes{node("a"), node("a")}}), scheduler.BinderOptions{})
	require.EqualError(t, err, `node "a" is listed twice`)
	_, err = shared.NewBinder(t.Context(), cluster.New(kube.Cluster{}), scheduler.BinderOptions{Engine: "slow"})
	require.ErrorContains(t, err, `unknown engine "slow"`)
}
