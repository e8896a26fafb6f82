package decision_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
)

func labelled(key, value string) func(*v1.Node) {
	return func(node *v1.Node) { node.Labels[key] = value }
}

func removePod(name string) func(*cluster.State) {
	return func(state *cluster.State) {
		state.RemovePods(state.Pods.Get(types.NamespacedName{Namespace: "default", Name: name}))
	}
}

func editNode(name string, edit func(*v1.Node)) func(*cluster.State) {
	return func(state *cluster.State) {
		node := state.Nodes.Named(name).DeepCopy()
		edit(node)
		state.Nodes.Put(node)
	}
}

func bringPods(p *podsBuilder) func(*cluster.State) {
	return func(state *cluster.State) { state.Add(given{p}.input().Cluster) }
}

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// webPod waits, with a rule about the pods of db.
func webPod(topologyKey string, attracted bool) *podsBuilder {
	terms := []v1.PodAffinityTerm{{TopologyKey: topologyKey, LabelSelector: selecting("db")}}
	return pods("web", 1, "1").with(func(pod *v1.Pod) {
		pod.Spec.Affinity = &v1.Affinity{PodAntiAffinity: &v1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
		if attracted {
			pod.Spec.Affinity = &v1.Affinity{PodAffinity: &v1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
		}
	})
}

func TestAStuckPodIsTriedAgainOnceAChangeCouldHelpIt(t *testing.T) {
	const (
		zone = v1.LabelTopologyZone
		host = v1.LabelHostname
	)
	one := func(changes ...func(*v1.Node)) *groupBuilder {
		return group("a").label(zone, "a").atMost(1).nodes(1, changes...)
	}
	db := func(node string) *podsBuilder { return pods("db", 1, "1").on(node) }
	spread := func(pod *v1.Pod) {
		pod.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: zone, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: selecting("db")}}
		pod.Labels["app"] = "db"
	}

	for name, c := range map[string]struct {
		given  given
		change func(*cluster.State)
		want   counts
	}{
		"a neighbour leaves room": {
			given{one(), pods("db", 1, "4").on("a-0"), pods("web", 1, "1")}, removePod("db-0"), counts{"web fits": 1},
		},
		"a taint goes": {
			given{one(tainted("busy")), pods("web", 1, "1")}, editNode("a-0", func(node *v1.Node) { node.Spec.Taints = nil }), counts{"web fits": 1},
		},
		"another taint comes, which does not help": {
			given{one(tainted("busy")), pods("web", 1, "1")}, editNode("a-0", tainted("more")), counts{"web remains": 1},
		},
		"a pod that repels it leaves the node": {
			given{one(), db("a-0"), webPod(host, false)}, removePod("db-0"), counts{"web fits": 1},
		},
		"or another node with the same hostname": {
			given{one(), otherNodes(1, labelled(host, "a-0")), db("ungrouped-0"), webPod(host, false)}, removePod("db-0"), counts{"web fits": 1},
		},
		"or the zone of a group, with its node": {
			given{group("a").label(zone, "a"), otherNodes(1, labelled(zone, "a")), db("ungrouped-0"), webPod(zone, false)},
			func(state *cluster.State) { state.RemoveNodes(state.Nodes.Named("ungrouped-0")) }, counts{"web triggers": 1},
		},
		"a pod that attracts it comes to the node": {
			given{one(), webPod(host, true)}, bringPods(db("a-0")), counts{"web fits": 1},
		},
		"or to the zone of a group": {
			given{group("a").label(zone, "a"), otherNodes(1, labelled(zone, "a")), webPod(zone, true)}, bringPods(db("ungrouped-0")), counts{"web triggers": 1},
		},
		"the empty zone of its spread goes": {
			given{one(), otherNodes(1, labelled(zone, "b")), db("a-0"), pods("web", 1, "1").with(spread)},
			func(state *cluster.State) { state.RemoveNodes(state.Nodes.Named("ungrouped-0")) }, counts{"db fits": 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := c.given.input()
			state := cluster.New(input.Cluster)
			autoscaler, err := decision.New(t.Context(), state, &input, withScheduler(t, decision.Options{}))
			require.NoError(t, err)
			loop := func() *decision.Record {
				view, err := autoscaler.View(input.Moment())
				require.NoError(t, err)
				record, err := view.Decide(t.Context(), decision.FirstState(0))
				require.NoError(t, err)
				return record
			}

			first := loop()
			openings := first.Snapshot.Openings()
			for range 2 {
				again := loop()
				require.Same(t, first.Pending, again.Pending)
				require.Positive(t, again.Snapshot.Openings())
				require.Equal(t, openings, again.Snapshot.Openings())
				require.Len(t, outcomesOf(t, again).Stuck(), 1)
			}
			c.change(state)
			require.Equal(t, c.want, podOutcomes(t, loop()))
		})
	}
}
