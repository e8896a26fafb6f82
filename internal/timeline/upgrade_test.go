package timeline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

func TestADrainTakesItsNodesInTurn(t *testing.T) {
	old := []string{"o1", "o2", "o3", "o4"}
	web := in.Running("web", "3", "", "", old...)
	least := func(ready int) []controllers.Availability {
		return []controllers.Availability{{Workload: "default/web", Replicas: 4, LeastReady: ready}}
	}
	for name, c := range map[string]struct {
		args      string
		documents []string
		state     verdict.State
		want      timeline.Drain
	}{
		"all at once": {
			"--until-stable", []string{web}, verdict.Pass, timeline.Drain{Drained: 4, Seconds: new(300.0), PeakNodes: 4, Workloads: least(0)},
		},
		"one at a time": {
			"--drain-at-once=1", []string{web}, verdict.Pass, timeline.Drain{Drained: 4, AtOnce: 1, Seconds: new(1200.0), PeakNodes: 4, Workloads: least(3)},
		},
		"two at a time, and a pod has to be ready": {
			"--drain-at-once=2, --pod-start-time=1m", []string{web},
			verdict.Pass, timeline.Drain{Drained: 4, AtOnce: 2, Seconds: new(720.0), PeakNodes: 4, Workloads: least(2)},
		},
		"a budget is stricter, so a new node comes while an old one waits": {
			"--drain-at-once=4", []string{web, in.Budget("web", "web", "maxUnavailable: 1")},
			verdict.Pass, timeline.Drain{Drained: 4, AtOnce: 4, Seconds: new(1200.0), PeakNodes: 4, Workloads: least(3)},
		},
		"a budget that allows nothing stops it": {
			"--drain-at-once=1", []string{web, in.Budget("web", "web", "minAvailable: 4")}, verdict.Fail, timeline.Drain{AtOnce: 1, PeakNodes: 4},
		},
		"a pod with nowhere to go stops it": {
			"--drain-at-once=1, --out-of-stock=new", []string{web}, verdict.Fail, timeline.Drain{Drained: 1, AtOnce: 1, PeakNodes: 4, Workloads: least(3)},
		},
		"a single loop has no time": {
			"", []string{web}, verdict.Pass, timeline.Drain{Drained: 4, PeakNodes: 4, Workloads: least(0)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := []string{in.Args("--drain=pool=old, --node-boot-time=5m, " + c.args), in.Group("new", "4", "maxSize: 9"), in.Nodes("old", old...)}
			outcome := in.Run(t, slices.Concat(cluster, c.documents)...)
			c.want.Nodes = len(old)
			assert.Equal(t, c.want, *outcome.Drain)
			assert.Equal(t, c.state, outcome.Status.State, outcome.Status.Reasons)
		})
	}
}

func TestADrainThatStallsWithoutAFailureIsNoPass(t *testing.T) {
	gated := strings.Replace(in.Running("web", "1", "", "", "o1", "o2"), "containers:", "schedulingGates: [{name: wait}], containers:", 1)
	outcome := in.Run(t, in.Args("--drain=pool=old, --drain-at-once=1"), in.Group("new", "4", "maxSize: 9"), in.Nodes("old", "o1", "o2"), gated)
	assert.Equal(t, verdict.Unknown, outcome.Status.State)
	assert.Contains(t, outcome.Warnings, "the drain never gets to 1 more node, since a pod of default/web does not run again")
}
