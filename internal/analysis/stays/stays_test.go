package stays_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

const (
	unsafe  = "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}"
	scratch = "volumes: [{name: tmp, emptyDir: {}}]"
)

func ask(t *testing.T, node string, documents ...string) *stays.Answer {
	t.Helper()
	answer, err := in.Prepare(t, append([]string{in.Nodes("none", "roomy")}, documents...)...).ExplainNodes(t.Context(), node)
	require.NoError(t, err)
	return answer
}

func group(name, spec string) string { return in.Group(name, "4", "maxSize: 99, "+spec) }

func TestWhyANodeStaysAndWhatFreesIt(t *testing.T) {
	join := func(documents ...string) string { return strings.Join(documents, "\n---\n") }
	a := in.Nodes("g", "a")
	web := func(cpu, metadata, spec string) string { return join(a, in.Running("web", cpu, metadata, spec, "a")) }
	system := strings.ReplaceAll(web("1", "", ""), "metadata: {name: web", "metadata: {namespace: kube-system, name: web")
	orphan := in.Pod("p", "1", "uid: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: gone, controller: true}]", "nodeName: a")
	disabled := in.Node("a", "g", "annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'}", "", "")
	for name, c := range map[string]struct {
		spec, objects, detail, fix string
		risky                      bool
	}{
		"a minimum":     {"minSize: 1", a, "g has 1 node, and its minimum size is 1", "lower the minimum size of g from 1 to 0", false},
		"an annotation": {"", disabled, "it has the annotation", "remove the annotation cluster-autoscaler.kubernetes.io/scale-down-disabled from node a", false},
		"its use":       {"", web("2001m", "", ""), "pods request 50.1% of its cpu, above the threshold of 50%", "set --scale-down-utilization-threshold=0.55", false},
		"its group's threshold": {
			"scaleDown: {utilizationThreshold: 0.1}", web("1", "", ""), "threshold of 10%", "raise the scale-down-utilization-threshold of g to 0.3", false,
		},
		"a bare pod":   {"", join(a, in.Pod("p", "1", "", "nodeName: a")), "pod default/p has no controller", `safe-to-evict: "true"`, true},
		"an orphan":    {"", join(web("1", "", ""), orphan), "belongs to ReplicaSet gone, which does not exist", "delete pod default/p", true},
		"local data":   {"", web("1", "", scratch), "in the emptyDir or hostPath tmp", `safe-to-evict-local-volumes: "tmp"`, true},
		"a system pod": {"", system, "under no PodDisruptionBudget", "add a PodDisruptionBudget with maxUnavailable: 1 for kube-system/web", true},
		"a budget": {
			"", join(web("1", "", ""), in.Budget("strict", "web", "maxUnavailable: 0")), "PodDisruptionBudget default/strict, which allows no disruption",
			"give PodDisruptionBudget default/strict maxUnavailable: 1", true,
		},
		"two causes":       {"", web("1", unsafe, scratch), `safe-to-evict: "false"`, "from the pods of default/web; annotate the pods of default/web", true},
		"no place":         {"", web("1", "", "nodeSelector: {pool: g}"), "fits no other node: 0/1 nodes are available: 1 node(s) didn't match", "", false},
		"no place in turn": {"", web("1", unsafe, "nodeSelector: {pool: g}"), `safe-to-evict: "false"`, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			answer := ask(t, "a", group("g", "pricePerHour: 1, "+c.spec), c.objects)
			require.Len(t, answer.Nodes, 1)
			assert.Contains(t, answer.Nodes[0].Detail, c.detail)
			assert.Nil(t, answer.Nodes[0].GoesAfterSeconds)
			if c.fix == "" {
				assert.Empty(t, answer.Fixes)
				return
			}
			require.Len(t, answer.Fixes, 1)
			fix := answer.Fixes[0]
			assert.Contains(t, fix.Change, c.fix)
			assert.Equal(t, c.risky, fix.Risk != "")
			assert.Equal(t, []string{"a"}, fix.Nodes)
			assert.InDelta(t, 730, fix.Saves.Monthly, 0)
		})
	}
}

func TestTheDearestCauseComesFirstAndOneFixServesManyNodes(t *testing.T) {
	answer := ask(t, "", group("cheap", "pricePerHour: 1"), group("dear", "pricePerHour: 5"), in.Nodes("cheap", "a", "b", "busy", "empty"), in.Nodes("dear", "c"),
		in.Running("cache", "500m", "", scratch, "a", "b"), in.Running("job", "1", unsafe, "", "c"), in.Running("web", "3", "", "", "busy"))
	require.Len(t, answer.Blocked, 2)
	assert.Equal(t, "NotSafeToEvictAnnotation", answer.Blocked[0].Cause)
	assert.Equal(t, []string{"a", "b"}, answer.Blocked[1].Nodes)
	assert.Equal(t, new(1460.0), answer.Blocked[1].Cost.Monthly)

	require.Len(t, answer.Fixes, 2)
	assert.Equal(t, []string{"a", "b"}, answer.Fixes[1].Nodes)
	assert.Equal(t, "empty", answer.Nodes[4].Node)
	assert.Equal(t, new(620.0), answer.Nodes[4].GoesAfterSeconds)
	assert.Contains(t, answer.Assumptions[0], "no PodDisruptionBudget was seen")
}

func TestANodeBeyondTheFirstLoopsLimitStillGetsItsFacts(t *testing.T) {
	answer := ask(t, "c", in.Args("--max-scale-down-parallelism=1"), group("g", ""), in.Nodes("g", "a", "b", "c"), in.Running("job", "1", unsafe, "", "c"))
	assert.EqualValues(t, "NotUnneededOtherReason", answer.Nodes[0].Reason)
	assert.Contains(t, answer.Nodes[0].Detail, "later, pod default/job-0 has the annotation")
	assert.Len(t, answer.Fixes, 1)
}

func TestNoNodeIsUnneededOnMissingFacts(t *testing.T) {
	owned := "uid: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}]"
	answer := ask(t, "", group("g", ""), in.Nodes("g", "a", "empty"), in.Pod("p", "1", owned, "nodeName: a"))
	assert.NotEmpty(t, answer.ScaleDownUnknown)
	for _, node := range answer.Nodes[:2] {
		assert.False(t, node.Unneeded)
		assert.Equal(t, stays.Unknown, node.Reason)
	}
}

func TestAnUnknownNodeIsAnError(t *testing.T) {
	_, err := in.Prepare(t, in.Nodes("g", "a")).ExplainNodes(t.Context(), "b")
	assert.EqualError(t, err, `the input has no node named "b"; it has a`)
}

func TestNoNodeIsUnneededBesideOneWhoseControllerIsUnseen(t *testing.T) {
	owned := "uid: p, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: j, uid: j, controller: true}]"
	answer := ask(t, "", group("g", ""), in.Nodes("g", "a", "b"), in.Pod("p", "1", owned, "nodeName: a"), in.Running("web", "1", "", "", "b"))
	require.Len(t, answer.ScaleDownUnknown, 1)
	assert.Contains(t, answer.ScaleDownUnknown[0], "belongs to a Job")
	assert.Equal(t, stays.Unknown, answer.Nodes[1].Reason)
}

func TestWhatTheRunFindsIsPartOfTheAnswer(t *testing.T) {
	web := in.Running("web", "1", "", "", "a")
	twice := ask(t, "a", group("g", ""), in.Nodes("g", "a"), web, in.Budget("b", "web", "maxUnavailable: 1"), in.Budget("c", "web", "maxUnavailable: 1"))
	assert.True(t, twice.Nodes[0].Unneeded)
	assert.Equal(t, stays.NeededLater, twice.Nodes[0].HeldBy)
	assert.Empty(t, twice.Unsettled)

	room := `{apiVersion: v1, kind: PodTemplate, metadata: {name: room}, template: {spec: ` + in.PodSpec("3500m", "") + `}}`
	flapping := ask(t, "", in.Args("--capacity-buffer-pod-injection-enabled, --capacity-buffer-controller-enabled"), group("g", ""), in.Nodes("g", "a", "spare"),
		web, in.Running("other", "3", "", "", "roomy"), room, in.Buffer("podTemplateRef: {name: room}, replicas: 1", ""))
	assert.Equal(t, "a node of g is added and removed again and again, for default/capacity-buffer-spare", flapping.Unsettled)

	off := ask(t, "", in.Args("--scale-down-enabled=false"), group("g", ""), in.Nodes("g", "a"))
	assert.Equal(t, "--scale-down-enabled is false", off.Inactive)
}

func TestANodeThatIgnoredPodsFillIsFull(t *testing.T) {
	static := in.Pod("static", "4", "annotations: {kubernetes.io/config.mirror: x}", "nodeName: a")
	answer := ask(t, "a", in.Args("--ignore-mirror-pods-utilization"), group("g", ""), in.Nodes("g", "a"), static, in.Running("web", "1", "", "", "a"))
	assert.InDelta(t, 1, answer.Nodes[0].Utilization, 0)
	assert.Contains(t, answer.Nodes[0].Detail, "ignored take all of its cpu")
}
