package decision_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func load(t *testing.T, documents ...string) (decision.Input, decision.Options) {
	prepared, err := run.Prepare(t.Context(), in.Store(t, documents...), nil)
	require.NoError(t, err)
	return prepared.Input, prepared.Options
}

func decide(t *testing.T, input decision.Input, options decision.Options) (*decision.Record, *decision.Outcomes) {
	record, err := decision.Once(t.Context(), input, options)
	require.NoError(t, err)
	outcomes, err := record.Outcomes(t.Context())
	require.NoError(t, err)
	return record, outcomes
}

func TestPlacementsNameTheirNodes(t *testing.T) {
	input, options := load(t, in.Group("g", "4", "maxSize: 9, targetSize: 2"), in.Node("old", "g", "", "", ""), in.Deployment("web", "3", "3", ""))
	record, _ := decide(t, input, options)
	placed := map[string]decision.Node{}
	for pod, node := range record.Layout().Placed() {
		placed[pod.Name] = record.Layout().Nodes[node]
	}
	assert.Equal(t, map[string]decision.Node{"web-0": {Name: "old"}, "web-1": {NodeGroup: "g"}, "web-2": {NodeGroup: "g", Added: true}}, placed)
}

func TestALoopIsAFunctionOfItsState(t *testing.T) {
	input, options := load(t, in.Group("a", "4", "maxSize: 1"), in.Group("b", "4", "maxSize: 1"), in.Deployment("web", "2", "3", ""))
	view, err := decision.Read(t.Context(), input, options)
	require.NoError(t, err)
	step := func(state decision.State) *decision.Record {
		record, err := view.Decide(t.Context(), state)
		require.NoError(t, err)
		return record
	}
	first := step(decision.FirstState(1))
	assert.Equal(t, map[string]int{"a": 1, "b": 1}, step(first.Next).Next.Added)
	assert.Equal(t, first.ScaleUps, step(decision.FirstState(1)).ScaleUps, "a later loop leaves no trace")
}

func TestTheSeedVariesThePacking(t *testing.T) {
	input, options := load(t, in.Group("g", "4", "maxSize: 9"), in.Deployment("large", "8", "3", ""), in.Deployment("small", "1", "100m", ""))
	nodes := map[int]bool{}
	for seed := range int64(10) {
		options.Seed = seed
		record, _ := decide(t, input, options)
		for pod, node := range record.Layout().Placed() {
			if pod.Name == "small-0" {
				nodes[node] = true
			}
		}
	}
	assert.Greater(t, len(nodes), 1)
}

func TestSkippedGroupsAreSimulatedOnClones(t *testing.T) {
	input, options := load(t, in.Group("small", "2", "maxSize: 5"), in.Group("big", "8", "maxSize: 0"), in.Pod("a", "2", "", ""), in.Pod("b", "6", "", ""))
	record, outcomes := decide(t, input, options)
	assert.Empty(t, outcomes.Awaiting)
	assert.Contains(t, outcomes.Unschedulable[0].Skipped, "big")
	assert.False(t, record.PodGroups[1].Schedulable)
}

func TestInjectedPodsGoFirstAndAreNeverIgnored(t *testing.T) {
	for nonTriggering, wantFit := range map[bool][]string{false: {"default/injected"}, true: {}} {
		input, options := load(t, in.Args("--allowed-scheduler-names=default-scheduler"), in.Group("g", "4", "maxSize: 9"), in.Node("n1", "g", "", "", ""),
			in.Pod("ordinary", "3", "", "priority: 100"), in.Pod("injected", "3", "", "schedulerName: other, priority: -100"))
		input.Injected = []decision.InjectedPods{{Pods: []*v1.Pod{input.Cluster.Pods[1]}, NonTriggering: nonTriggering}}
		input.Cluster.Pods = input.Cluster.Pods[:1]
		_, outcomes := decide(t, input, options)
		assert.Equal(t, wantFit, kube.Keys(outcomes.Fit))
		assert.Equal(t, []string{"default/ordinary"}, kube.Keys(outcomes.Triggered))
		assert.Empty(t, outcomes.Ignored)
	}
}

func TestAQuotaHoldsOnlyInItsScope(t *testing.T) {
	for cores, want := range map[int64]string{
		4:  `b +3, a: exceeded quota: "team", resources: cpu`,
		11: "a +1, a: ",
		16: "a +3, a: ",
	} {
		input, options := load(t, in.Group("a", "4", "maxSize: 9"), in.Group("b", "5", "maxSize: 9"), in.Node("in", "a", "", "", ""), in.Node("out", "c", "", "", ""),
			in.Deployment("web", "5", "4", ""))
		input.Quotas = []decision.Quota{{Name: "team", Scope: labels.Set{"pool": "a"}.AsSelector(), Limits: map[string]int64{"cpu": cores}}}
		record, _ := decide(t, input, options)
		up := record.ScaleUps[0]
		skip := ""
		if skips := record.Group("a").Skips; len(skips) > 0 {
			skip = skips[0].Message()
		}
		assert.Equal(t, want, fmt.Sprintf("%s +%d, a: %s", up.NodeGroup, up.NewSize-up.CurrentSize, skip))
	}
}
