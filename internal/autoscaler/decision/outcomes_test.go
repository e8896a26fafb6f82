package decision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

func TestWhatBecomesOfEachPod(t *testing.T) {
	twoTeams := given{group("linux"), group("windows").label("os", "windows"), pods("web", 2, "4").selects("os", "linux"), pods("iis", 1, "1").selects("os", "windows")}
	checkLoops(t, map[string]loopCase{
		"one that only another group fits awaits the next loop": {
			given:      twoTeams,
			wantNodes:  counts{"linux": 2},
			wantPods:   counts{"web triggers": 2, "iis awaits": 1},
			wantResult: decision.ScaleUpSuccessful,
		},
		"a salvo serves it in the same loop": {
			given:     twoTeams,
			options:   decision.Options{SalvoScaleUp: true},
			wantNodes: counts{"linux": 2, "windows": 1},
			wantPods:  counts{"web triggers": 2, "iis triggers": 1},
		},
		"one that no group fits remains, beside a scale-up": {
			given:      given{group("g"), pods("web", 1, "1"), pods("huge", 1, "5")},
			wantPods:   counts{"web triggers": 1, "huge remains": 1},
			wantResult: decision.ScaleUpSuccessful,
		},
		"one that only a skipped group fits remains, and does not await": {
			given:    given{group("g"), group("large").cpu("8").atMost(0), pods("web", 1, "1"), pods("huge", 1, "5")},
			wantPods: counts{"web triggers": 1, "huge remains": 1},
		},
		"one that its own replica keeps out is deferred, and gets no empty node": {
			given:     given{group("g").label(v1.LabelTopologyZone, "a"), pods("web", 3, "1").onePer(v1.LabelTopologyZone)},
			wantNodes: counts{"g": 1},
			wantPods:  counts{"web triggers": 1, "web deferred: Constraint": 2},
		},
	})
}

func TestWhyAPodRemains(t *testing.T) {
	type reasons = map[string]*scheduler.Rejection
	tooSmall := &scheduler.Rejection{Plugin: "NodeResourcesFit", Messages: []string{"Insufficient cpu"}}
	atMaximum := &scheduler.Rejection{Messages: []string{"max node group size reached"}}
	withdrawn := &scheduler.Rejection{Messages: []string{"not all pods would fit and scale-up is using all-or-nothing strategy"}}

	cases := map[string]struct {
		given                     given
		options                   decision.Options
		wantRejected, wantSkipped reasons
		wantNeverFits             bool
	}{
		"a group rejects it": {
			given:         given{group("g").cpu("2")},
			wantRejected:  reasons{"g": tooSmall},
			wantNeverFits: true,
		},
		"a skipped group that it would fit stays skipped": {
			given:        given{group("g").atMost(0), group("small").cpu("2")},
			wantRejected: reasons{"small": tooSmall},
			wantSkipped:  reasons{"g": atMaximum},
		},
		"a skipped group that it would not fit rejects it": {
			given:         given{group("g").cpu("2").atMost(0)},
			wantRejected:  reasons{"g": tooSmall},
			wantNeverFits: true,
		},
		"unless skipped groups are not simulated": {
			given:       given{group("g").cpu("2").atMost(0)},
			options:     decision.Options{DisableSkippedGroupSimulation: true},
			wantSkipped: reasons{"g": atMaximum},
		},
		"all-or-nothing was cut": {
			given:        given{group("g")},
			options:      decision.Options{AllOrNothing: true, MaxCores: new(int64(4))},
			wantRejected: reasons{"g": withdrawn},
		},
		"a full cluster gives no reason for any group": {
			given:   given{otherNodes(1), group("g")},
			options: decision.Options{MaxNodesTotal: 1},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			record := append(c.given, pods("web", 2, "3")).decide(t, c.options)
			remaining := outcomesOf(t, record).Unschedulable
			require.Len(t, remaining, 1)

			assert.Len(t, remaining[0].Pods, 2)
			assert.Equal(t, c.wantRejected, nilIfEmpty(remaining[0].Rejected))
			assert.Equal(t, c.wantSkipped, nilIfEmpty(remaining[0].Skipped))
			assert.Equal(t, c.wantNeverFits, remaining[0].NeverFits())
		})
	}
}

func nilIfEmpty[V any](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return m
}
