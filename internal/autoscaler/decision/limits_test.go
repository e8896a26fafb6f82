package decision_test

import (
	"testing"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestLimitsOnNodes(t *testing.T) {
	web := pods("web", 5, "3")
	checkLoops(t, map[string]loopCase{
		"the group's maximum": {
			given:     given{group("g").nodes(1, full).atMost(3), web},
			wantNodes: counts{"g": 2},
			wantPods:  counts{"web triggers": 2, "web deferred: NodeLimit": 3},
		},
		"--max-nodes-per-scaleup": {
			given:     given{group("g"), web},
			options:   decision.Options{MaxNodesPerScaleUp: new(2)},
			wantNodes: counts{"g": 2},
			wantPods:  counts{"web triggers": 2, "web deferred: NodeLimit": 3},
		},
		"--max-nodes-total counts ungrouped and upcoming nodes": {
			given:     given{otherNodes(2), group("g").upcoming(1), web},
			options:   decision.Options{MaxNodesTotal: 4},
			wantNodes: counts{"g": 1},
			wantPods:  counts{"web fits": 1, "web triggers": 1, "web deferred: NodeLimit": 3},
		},
		"--max-nodes-total is reached by ready nodes": {
			given:      given{otherNodes(2), group("g"), web},
			options:    decision.Options{MaxNodesTotal: 2},
			wantPods:   counts{"web remains": 5},
			wantResult: decision.ScaleUpLimitedByMaxNodesTotal,
		},
		"after a limit, smaller pods still fill the new nodes": {
			given:    given{group("g").atMost(1), pods("small", 1, "1"), web},
			wantPods: counts{"web triggers": 1, "small triggers": 1, "web deferred: NodeLimit": 4},
		},
		"a zero-or-max group grows to its maximum": {
			given:     given{group("g").zeroOrMax(), web},
			wantNodes: counts{"g": 10},
		},
	})
}

func TestLimitsOnResources(t *testing.T) {
	web := pods("web", 5, "3")
	quota := func(limits map[string]int64) inputChange {
		return func(input *decision.Input) { input.Quotas = []decision.Quota{{Name: "team", Limits: limits}} }
	}

	checkLoops(t, map[string]loopCase{
		"--cores-total may be reached": {
			given:     given{group("g"), web},
			options:   decision.Options{MaxCores: new(int64(12))},
			wantNodes: counts{"g": 3},
			wantPods:  counts{"web triggers": 3, "web deferred: Capped": 2},
		},
		"--cores-total counts capacity, not what is allocatable": {
			given:     given{group("g").allocatable("cpu", "3"), web},
			options:   decision.Options{MaxCores: new(int64(11))},
			wantNodes: counts{"g": 2},
		},
		"--cores-total counts ungrouped and upcoming nodes": {
			given:     given{otherNodes(1), group("g").upcoming(1), web},
			options:   decision.Options{MaxCores: new(int64(12))},
			wantNodes: counts{"g": 1},
		},
		"--memory-total is in GiB": {
			given:     given{group("g"), web},
			options:   decision.Options{MaxMemoryGiB: new(int64(32))},
			wantNodes: counts{"g": 2},
		},
		"--gpu-total holds for its type": {
			given:     given{group("g").gpus("t4", "2"), web},
			options:   decision.Options{MaxGPUs: map[string]int64{"t4": 5}},
			wantNodes: counts{"g": 2},
		},
		"--gpu-total holds for no other type": {
			given:     given{group("g").gpus("a100", "2"), web},
			options:   decision.Options{MaxGPUs: map[string]int64{"t4": 5}},
			wantNodes: counts{"g": 5},
		},
		"a quota on nodes": {
			given:    given{group("g"), web, quota(map[string]int64{"nodes": 4})},
			wantPods: counts{"web triggers": 4, "web deferred: Capped": 1},
		},
		"the tightest limit holds": {
			given:     given{group("g"), web, quota(map[string]int64{"nodes": 4, "cpu": 8})},
			options:   decision.Options{MaxCores: new(int64(12))},
			wantNodes: counts{"g": 2},
		},
	})
}

func TestAllOrNothing(t *testing.T) {
	web := pods("web", 5, "3")
	checkLoops(t, map[string]loopCase{
		"only an option that holds every pod counts": {
			given:     given{group("snug").atMost(4), group("roomy").cpu("5"), web},
			options:   decision.Options{AllOrNothing: true},
			wantNodes: counts{"roomy": 5},
		},
		"without one, the pods are deferred": {
			given:      given{group("g").atMost(4), web},
			options:    decision.Options{AllOrNothing: true},
			wantPods:   counts{"web deferred: AllOrNothing": 5},
			wantResult: decision.ScaleUpNoOptionsAvailable,
		},
		"a cut withdraws the scale-up": {
			given:      given{group("g"), web},
			options:    decision.Options{AllOrNothing: true, MaxCores: new(int64(16))},
			wantNodes:  counts{},
			wantPods:   counts{"web remains": 5},
			wantResult: decision.ScaleUpNoOptionsAvailable,
		},
	})
}

func TestTheMinimumSize(t *testing.T) {
	enforced := decision.Options{EnforceMinSize: true}
	checkLoops(t, map[string]loopCase{
		"is not enforced by default":  {given: given{group("g").nodes(1).atLeast(3)}, wantNodes: counts{}},
		"is reached when enforced":    {given: given{group("g").nodes(1).atLeast(3)}, options: enforced, wantNodes: counts{"g": 2}},
		"counts this loop's scale-up": {given: given{group("g").atLeast(3), pods("web", 1, "3")}, options: enforced, wantNodes: counts{"g": 3}},
		"holds only for ready groups": {given: given{group("g").atLeast(3).state(decision.StateBackoff)}, options: enforced, wantNodes: counts{}},
	})
}
