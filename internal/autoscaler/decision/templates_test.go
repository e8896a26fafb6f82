package decision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestWhereATemplateComesFrom(t *testing.T) {
	beingDeleted := tainted("ToBeDeletedByClusterAutoscaler")
	cases := map[string]struct {
		group      *groupBuilder
		wantSource decision.TemplateSource
		wantNode   string
	}{
		"a ready member wins over the declared template": {group("g").nodes(1), decision.TemplateFromNode, "g-0"},
		"an unready member is passed over":               {group("g").nodes(1, notReady).nodes(1), decision.TemplateFromNode, "g-1"},
		"a cordoned member is passed over":               {group("g").nodes(1, cordoned), decision.TemplateDeclared, ""},
		"a member being deleted is passed over":          {group("g").nodes(1, beingDeleted), decision.TemplateDeclared, ""},
		"any member is the last resort":                  {group("g").withoutTemplate().nodes(1, notReady), decision.TemplateFromUnreadyNode, "g-0"},
		"without a member there may be none":             {group("g").withoutTemplate(), decision.TemplateNone, ""},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g := given{c.group}.decide(t, decision.Options{}).Group("g")
			assert.Equal(t, c.wantSource, g.TemplateSource)
			assert.Equal(t, c.wantNode, g.TemplateNode)
		})
	}
}

func TestWhichPodsANewNodeStartsWith(t *testing.T) {
	agent := func() *podsBuilder { return pods("agent", 1, "1") }
	critical := func(pod *v1.Pod) { pod.Spec.PriorityClassName = "system-node-critical" }
	neverPreempts := func(pod *v1.Pod) { pod.Spec.PreemptionPolicy = new(v1.PreemptNever) }
	tolerant := func(pod *v1.Pod) { pod.Spec.Tolerations = []v1.Toleration{{Operator: v1.TolerationOpExists}} }
	copied := group("g").nodes(1)
	forced := decision.Options{ForceDaemonSets: true}

	cases := map[string]struct {
		given   given
		options decision.Options
		want    int
	}{
		"a copy keeps a DaemonSet pod":          {given: given{copied, agent().ofDaemonSet().on("g-0")}, want: 1},
		"a copy keeps a mirror pod":             {given: given{copied, agent().annotation(v1.MirrorPodAnnotationKey, "x").on("g-0")}, want: 1},
		"a copy keeps no other pod":             {given: given{copied, agent().on("g-0")}, want: 0},
		"a copy gets no other DaemonSet":        {given: given{copied, daemonSet(agent())}, want: 0},
		"--force-ds adds it":                    {given: given{copied, daemonSet(agent())}, options: forced, want: 1},
		"--force-ds does not add it twice":      {given: given{copied, daemonSet(agent()), agent().ofDaemonSet().on("g-0")}, options: forced, want: 1},
		"a copy gets a node-critical DaemonSet": {given: given{copied, daemonSet(agent().with(critical))}, want: 1},
		"unless that never preempts":            {given: given{copied, daemonSet(agent().with(critical).with(neverPreempts))}, want: 0},

		"a declared template gets a DaemonSet": {given: given{group("g"), daemonSet(agent())}, want: 1},
		"not one that selects other nodes":     {given: given{group("g"), daemonSet(agent().selects("os", "windows"))}, want: 0},
		"not one that its taint keeps off":     {given: given{group("g").taint("reserved"), daemonSet(agent())}, want: 0},
		"but one that tolerates the taint":     {given: given{group("g").taint("reserved"), daemonSet(agent().with(tolerant))}, want: 1},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Len(t, c.given.decide(t, c.options).Group("g").Template.Pods, c.want)
		})
	}
}

func TestANewNodeLosesTransientTaints(t *testing.T) {
	options := decision.Options{
		StartupTaints:        []string{"example.com/cni"},
		StartupTaintPrefixes: []string{"boot.example.com/"},
		StatusTaints:         []string{"example.com/busy"},
	}
	for key, wantLost := range map[string]bool{
		"node.kubernetes.io/not-ready":                     true,
		"node.kubernetes.io/unreachable":                   true,
		"node.kubernetes.io/unschedulable":                 true,
		"node.kubernetes.io/memory-pressure":               true,
		"node.kubernetes.io/disk-pressure":                 true,
		"node.kubernetes.io/pid-pressure":                  true,
		"node.kubernetes.io/network-unavailable":           true,
		"node.cloudprovider.kubernetes.io/uninitialized":   true,
		"node.cloudprovider.kubernetes.io/shutdown":        true,
		"ToBeDeletedByClusterAutoscaler":                   true,
		"DeletionCandidateOfClusterAutoscaler":             true,
		"startup-taint.cluster-autoscaler.kubernetes.io/x": true,
		"ignore-taint.cluster-autoscaler.kubernetes.io/x":  true,
		"status-taint.cluster-autoscaler.kubernetes.io/x":  true,
		"example.com/cni":                                  true,
		"boot.example.com/disk":                            true,
		"example.com/busy":                                 true,
		"example.com/cni-2":                                false,
		"nvidia.com/gpu":                                   false,
	} {
		t.Run(key, func(t *testing.T) {
			want := counts{"web remains": 1}
			if wantLost {
				want = counts{"web triggers": 1}
			}
			record := given{group("g").withoutTemplate().nodes(1, tainted(key)), pods("web", 1, "1")}.decide(t, options)
			assert.Equal(t, want, podOutcomes(t, record))
		})
	}
}

func TestPackingOnNewNodes(t *testing.T) {
	checkLoops(t, map[string]loopCase{
		"DaemonSet pods take room": {
			given:     given{group("g"), daemonSet(pods("agent", 1, "1")), pods("web", 4, "2")},
			wantNodes: counts{"g": 4},
		},
		"the largest pods go first": {
			given:     given{group("g"), pods("small", 2, "1"), pods("large", 2, "3")},
			wantNodes: counts{"g": 2},
		},
		"each copy has its own hostname": {
			given:     given{group("g").nodes(1, full), pods("web", 3, "1").onePer(v1.LabelHostname)},
			wantNodes: counts{"g": 3},
		},
		"no copy has the member's hostname": {
			given:    given{group("g").nodes(1, full), pods("web", 1, "1").selects(v1.LabelHostname, "g-0")},
			wantPods: counts{"web remains": 1},
		},
	})
}
