package decision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// The rows are from the table of releases in docs/differences.md.
func TestWhatChangedBetweenReleases(t *testing.T) {
	web := pods("web", 1, "4")
	critical := func(pod *v1.Pod) { pod.Spec.PriorityClassName = "system-node-critical" }
	nominatedToNothing := func(pod *v1.Pod) { pod.Status.NominatedNodeName = "gone" }
	suspended := func(node *v1.Node) {
		node.Status.Conditions = append(node.Status.Conditions, v1.NodeCondition{Type: "Suspended", Status: v1.ConditionTrue})
	}
	withGPU := func(name v1.ResourceName) given {
		return given{otherNodes(4).label("k8s.amazonaws.com/accelerator", "x").offers(name, "1"), group("g"), web}
	}

	cases := map[string]struct {
		given                 given
		options               decision.Options
		before, from          string
		wantBefore, wantAfter counts
	}{
		"a copy gets node-critical DaemonSets": {
			given:  given{group("g").nodes(1, full), daemonSet(pods("agent", 1, "1").with(critical)), web},
			before: "1.32", wantBefore: counts{"web triggers": 1},
			from: "1.33", wantAfter: counts{"web remains": 1},
		},
		"a node with an AMD GPU is ready": {
			given:  withGPU("amd.com/gpu"),
			before: "1.33", wantBefore: counts{"web deferred: ClusterUnhealthy": 1},
			from: "1.34", wantAfter: counts{"web triggers": 1},
		},
		"a node with an Intel GPU is ready": {
			given:  withGPU("gpu.intel.com/xe"),
			before: "1.34", wantBefore: counts{"web deferred: ClusterUnhealthy": 1},
			from: "1.35", wantAfter: counts{"web triggers": 1},
		},
		"a total of 0 is a limit": {
			given:   given{group("g"), web},
			options: decision.Options{MaxCores: new(int64(0))},
			before:  "1.34", wantBefore: counts{"web triggers": 1},
			from: "1.35", wantAfter: counts{"web remains": 1},
		},
		"a cordoned node counts toward --max-nodes-total": {
			given:   given{otherNodes(1, cordoned), group("g"), pods("web", 2, "4")},
			options: decision.Options{MaxNodesTotal: 2},
			before:  "1.34", wantBefore: counts{"web triggers": 2},
			from: "1.35", wantAfter: counts{"web triggers": 1, "web deferred: NodeLimit": 1},
		},
		"a group in backoff has no upcoming nodes": {
			given:  given{group("g").upcoming(1).state(decision.StateBackoff), web},
			before: "1.35", wantBefore: counts{"web fits": 1},
			from: "1.36", wantAfter: counts{"web remains": 1},
		},
		"a pod that is nominated to a missing node is passed over": {
			given:  given{group("g"), pods("web", 1, "4").with(nominatedToNothing)},
			before: "1.35", wantBefore: counts{"web triggers": 1},
			from: "1.36", wantAfter: counts{},
		},
		"a suspended node is not unready": {
			given:  given{otherNodes(4, notReady, suspended), group("g"), web},
			before: "1.35", wantBefore: counts{"web deferred: ClusterUnhealthy": 1},
			from: "1.36", wantAfter: counts{"web triggers": 1},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			for release, want := range map[string]counts{c.before: c.wantBefore, c.from: c.wantAfter, "": c.wantAfter} {
				c.options.AutoscalerVersion = release
				assert.Equal(t, want, podOutcomes(t, c.given.decide(t, c.options)), "release %q", release)
			}
		})
	}
}
