package decision_test

import (
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// balancing has the expander choose the group a, so that a row is about the other groups.
func balancing(options decision.Options, parts given, want counts) loopCase {
	options.BalanceSimilarNodeGroups = true
	options.Expanders = []string{"priority"}
	return loopCase{given: append(parts, priorities("{10: [^a$]}")), options: options, wantNodes: want}
}

func TestWhichGroupsAreSimilar(t *testing.T) {
	shared := counts{"a": 2, "b": 2}
	alone := counts{"a": 4}
	defaults := decision.Options{}
	beside := func(b *groupBuilder) given { return given{group("a"), b, pods("web", 4, "3")} }
	agentOnB := daemonSet(pods("agent", 1, "500m").selects(v1.LabelTopologyZone, "b"))

	checkLoops(t, map[string]loopCase{
		"equal":               balancing(defaults, beside(group("b")), shared),
		"another zone":        balancing(defaults, beside(group("b").label(v1.LabelTopologyZone, "b")), shared),
		"another region":      balancing(defaults, beside(group("b").label(v1.LabelTopologyRegion, "b")), shared),
		"another kops group":  balancing(defaults, beside(group("b").label("kops.k8s.io/instancegroup", "b")), shared),
		"any other label":     balancing(defaults, beside(group("b").label("team", "b")), alone),
		"1% more memory":      balancing(defaults, beside(group("b").memory("16548Mi")), shared),
		"2% more memory":      balancing(defaults, beside(group("b").memory("16712Mi")), alone),
		"1% more cpu":         balancing(defaults, beside(group("b").cpu("4040m")), alone),
		"4% less allocatable": balancing(defaults, beside(group("b").allocatable("cpu", "3840m")), shared),
		"6% less allocatable": balancing(defaults, beside(group("b").allocatable("cpu", "3760m")), alone),
		"12% less free":       balancing(defaults, append(beside(group("b").label(v1.LabelTopologyZone, "b")), agentOnB), alone),
		"skipped":             balancing(defaults, beside(group("b").state(decision.StateBackoff)), alone),
		"zero-or-max":         balancing(defaults, beside(group("b").zeroOrMax()), alone),
		"it rejects the pods": balancing(defaults, beside(group("b").taint("reserved")), alone),

		"--balancing-ignore-label":   balancing(decision.Options{BalancingIgnoredLabels: []string{"team"}}, beside(group("b").label("team", "b")), shared),
		"--memory-difference-ratio":  balancing(decision.Options{MemoryDifferenceRatio: new(0.03)}, beside(group("b").memory("16712Mi")), shared),
		"--balancing-label is equal": balancing(decision.Options{BalancingLabels: []string{"os"}}, beside(group("b").cpu("5").label("team", "b")), shared),
		"--balancing-label differs":  balancing(decision.Options{BalancingLabels: []string{"os"}}, beside(group("b").label("os", "windows")), alone),
	})
}

func TestHowNodesAreShared(t *testing.T) {
	defaults := decision.Options{}
	web := pods("web", 6, "3")
	var oneNodeInZoneB inputChange = func(input *decision.Input) {
		scope := labels.Set{v1.LabelTopologyZone: "b"}.AsSelector()
		input.Quotas = []decision.Quota{{Name: "zone", Scope: scope, Limits: map[string]int64{"nodes": 1}}}
	}

	checkLoops(t, map[string]loopCase{
		"not at all, by default":             {given: given{group("a"), group("b"), web, priorities("{10: [a]}")}, options: expanders("priority"), wantNodes: counts{"a": 6}},
		"evenly":                             balancing(defaults, given{group("a"), group("b"), group("c"), web}, counts{"a": 2, "b": 2, "c": 2}),
		"the smallest group first":           balancing(defaults, given{group("a").nodes(4, full), group("b"), web}, counts{"a": 1, "b": 5}),
		"the winner may get none":            balancing(defaults, given{group("a").nodes(7, full), group("b"), web}, counts{"b": 6}),
		"each up to its maximum":             balancing(defaults, given{group("a").atMost(1), group("b"), web}, counts{"a": 1, "b": 5}),
		"what a quota cuts goes to no other": balancing(defaults, given{group("a"), group("b").label(v1.LabelTopologyZone, "b"), web, oneNodeInZoneB}, counts{"a": 3, "b": 1}),
		"after the cut":                      balancing(decision.Options{MaxCores: new(int64(16))}, given{group("a"), group("b"), web}, counts{"a": 2, "b": 2}),
	})
}
