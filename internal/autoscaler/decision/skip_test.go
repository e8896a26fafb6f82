package decision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestWhyAGroupIsSkipped(t *testing.T) {
	const (
		notReadyForScaleUp = "not ready for scale-up"
		inBackoff          = "in backoff after failed scale-up"
		atMaximum          = "max node group size reached"
		atomicTooLarge     = "atomic scale-up exceeds cluster node count limit"
		overQuota          = `exceeded quota: "cluster-wide", resources: `
	)
	threeCores := decision.Options{MaxCores: new(int64(3))}

	cases := map[string]struct {
		group   *groupBuilder
		options decision.Options
		want    string
	}{
		"unhealthy":                             {group: group("g").state(decision.StateUnhealthy), want: notReadyForScaleUp},
		"in backoff":                            {group: group("g").state(decision.StateBackoff), want: inBackoff},
		"at its maximum":                        {group: group("g").nodes(2, full).atMost(2), want: atMaximum},
		"above its maximum":                     {group: group("g").nodes(3, full).atMost(2), want: atMaximum},
		"no template":                           {group: group("g").withoutTemplate(), want: notReadyForScaleUp},
		"its one step passes --max-nodes-total": {group: group("g").zeroOrMax(), options: decision.Options{MaxNodesTotal: 9}, want: atomicTooLarge},
		"its one step passes --cores-total":     {group: group("g").zeroOrMax(), options: decision.Options{MaxCores: new(int64(39))}, want: overQuota + "cpu"},
		"a node passes --cores-total":           {group: group("g"), options: threeCores, want: overQuota + "cpu"},
		"a node passes --memory-total":          {group: group("g"), options: decision.Options{MaxMemoryGiB: new(int64(15))}, want: overQuota + "memory"},
		"a node passes both":                    {group: group("g"), options: decision.Options{MaxCores: new(int64(3)), MaxMemoryGiB: new(int64(15))}, want: overQuota + "cpu, memory"},
		"a node passes --gpu-total":             {group: group("g").gpus("t4", "2"), options: decision.Options{MaxGPUs: map[string]int64{"t4": 1}}, want: overQuota + "t4"},

		"health comes before the maximum":       {group: group("g").state(decision.StateUnhealthy).atMost(0), want: notReadyForScaleUp},
		"backoff comes before the maximum":      {group: group("g").state(decision.StateBackoff).atMost(0), want: inBackoff},
		"the maximum comes before the template": {group: group("g").withoutTemplate().atMost(0), want: atMaximum},
		"the maximum comes before a quota":      {group: group("g").atMost(0), options: threeCores, want: atMaximum},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			c.options.DisableSkippedGroupSimulation = true
			record := given{c.group, pods("web", 1, "3")}.decide(t, c.options)
			assert.Equal(t, decision.ScaleUpNoOptionsAvailable, record.Result)

			remaining := outcomesOf(t, record).Unschedulable
			require.Len(t, remaining, 1)
			require.Contains(t, remaining[0].Skipped, "g")
			assert.Equal(t, []string{c.want}, remaining[0].Skipped["g"].Messages)
		})
	}
}

func TestASkippedGroupLeavesThePodsToAnother(t *testing.T) {
	record := given{group("snug").state(decision.StateBackoff), group("roomy").cpu("16"), pods("web", 1, "4")}.decide(t, decision.Options{})
	assert.Equal(t, counts{"roomy": 1}, addedNodes(record))
}
