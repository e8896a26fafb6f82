package verdict_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestALimitOnCostGoesByWhatLasts(t *testing.T) {
	priced := in.Group("g", "4", "maxSize: 9, pricePerHour: 1")
	nodes := join(node("n1", ""), node("n2", ""))
	full := join(nodes, running("web", "3", "", "n1", "n2"))
	light := join(nodes, running("web", "1", "", "n1", "n2"))
	unbounded := strings.ReplaceAll(full, "pool: g,", "eks.amazonaws.com/nodegroup: old,")
	oldPrice := object("scaleupsim/v1", "NodeGroup", "old", "spec: {pricePerHour: 1}")
	strict := in.Budget("web", "web", "maxUnavailable: 0")
	olderPlanner := in.Args("--parallel-drain=false")
	restless := join(in.Args("--node-boot-time=10m, --max-simulated-time=5m"), deployment("big", 1, "3500m", ""))
	idle := deployment("idle", 0, "1", "")
	for name, c := range map[string]struct{ dump, change, want string }{
		"a surge node that goes again": {join(priced, full), bumped(deployment("web", 2, "3", "")), "Pass"},
		"a node that stays":            {join(priced, full), deployment("web", 3, "3", ""), "Fail LimitPassed(web)"},
		"a node that no longer goes":   {join(priced, light), deployment("web", 2, "2100m", ""), "Fail LimitPassed(g)"},
		"that, without a price":        {join(in.Group("g", "4", "maxSize: 2"), light), with("strategy: {type: Recreate}", deployment("web", 2, "3", "")), "Unknown Unpriced(g)"},
		"a cluster that never settles": {join(priced, light, in.Args("--max-simulated-time=5m")), bumped(deployment("web", 2, "1", "")), "Unknown CostNotSettled(max-simulated-time)"},
		"a saving below no minimum":    {join(priced, unbounded, oldPrice), deployment("web", 2, "3", "nodeSelector: {pool: g}"), "Unknown UnknownMinimum(old)"},
		"a cost above no minimum":      {join(strings.ReplaceAll(light, "pool: g,", "eks.amazonaws.com/nodegroup: old,"), oldPrice), strict, "Unknown UnknownMinimum(old)"},
		"a cost above a known one":     {join(priced, light), strict, "Fail LimitPassed(g)"},
		"that, without scale-down":     {join(priced, light, olderPlanner), strict, "Unknown CostNotSimulated(max-hourly-cost)"},
		"larger pods, without it":      {join(priced, light, olderPlanner), deployment("web", 2, "2100m", ""), "Unknown CostNotSimulated(max-hourly-cost)"},
		"a higher price, without it":   {join(priced, light, olderPlanner), strings.Replace(priced, "Hour: 1", "Hour: 2", 1), "Fail LimitPassed(g) CostNotSimulated(max-hourly-cost)"},
		"a change that stops it":       {join(priced, light), olderPlanner, "Unknown CostNotSimulated(max-hourly-cost)"},
		"no pod, without it":           {join(priced, light, olderPlanner, deployment("api", 2, "100m", "")), idle, "Pass"},
		"no pod, and never settled":    {join(priced, light, in.Args("--max-simulated-time=5m")), idle, "Pass"},
		"a budget, and never at rest":  {join(in.Group("g", "4", "maxSize: 3, pricePerHour: 1"), light, restless), strict, "Unknown CostNotSettled(max-simulated-time)"},
		"no pod, and never at rest":    {join(in.Group("g", "4", "maxSize: 3, pricePerHour: 1"), light, restless), idle, "Pass"},
		"no pod, and flapping":         {flapping(), idle, "Pass"},
		"a cure for flapping":          {flapping(), deployment("web", 0, "1", ""), "Pass"},
		"a new image, and flapping":    {flapping(), bumped(with("strategy: {type: Recreate}", deployment("other", 1, "3", "nodeSelector: {pool: none}"))), "Pass"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, c.dump, "", c.change)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{MaxHourlyCost: new(0.0)})
			require.NoError(t, err)
			assert.Equal(t, c.want, strings.ReplaceAll(brief(status), "--", ""))
		})
	}
}

// flapping has a buffer that needs a whole node, and the scheduler puts the evicted pod of web there.
func flapping() string {
	room := object("v1", "PodTemplate", "room", "template: {spec: "+in.PodSpec("3500m", "")+"}")
	return join(in.Args("--capacity-buffer-pod-injection-enabled, --capacity-buffer-controller-enabled"),
		in.Group("g", "4", "maxSize: 9, pricePerHour: 1"), in.Nodes("g", "a", "spare"), in.Nodes("none", "tight"),
		running("web", "1", "", "a"), running("other", "3", "nodeSelector: {pool: none}", "tight"), room, in.Buffer("podTemplateRef: {name: room}, replicas: 1", ""))
}

func TestADoubtOnTheLastingCostStopsOnlyThatLimit(t *testing.T) {
	for _, args := range []string{"--parallel-drain=false", "--max-simulated-time=5m"} {
		dump := join(in.Args(args), in.Group("g", "4", "maxSize: 9, pricePerHour: 1"), node("n1", ""), node("n2", ""), running("web", "1", "", "n1", "n2"))
		before, after := sides(t, dump, "", in.Budget("web", "web", "maxUnavailable: 0"))
		gates := verdict.Gates{MaxHourlyCost: new(0.0), FailOn: []string{verdict.FailOnPending}}
		status, err := verdict.OfChange(t.Context(), before, after, gates)
		require.NoError(t, err)
		require.Len(t, status.Reasons, 1, args)
		assert.Equal(t, []string{"--max-hourly-cost 0"}, status.Reasons[0].Gates, args)

		gates.AllowIncomplete = true
		status, err = verdict.OfChange(t.Context(), before, after, gates)
		require.NoError(t, err)
		assert.Empty(t, verdict.Blocking(status), args)
	}
}

func TestALimitThatOnlySomeSeedsPassIsChance(t *testing.T) {
	// The new pod keeps its node. The scheduler sees no difference between the one that would go and the one that stays anyway.
	dump := join(in.Group("g", "4", "maxSize: 9, pricePerHour: 1"), in.Nodes("g", "a", "b"), in.Args("--max-bulk-soft-taint-count=0"),
		in.Pod("bare", "1", "uid: bare", "nodeName: a"), running("web", "1", "", "b"))
	for _, args := range []string{"--seed=0", "--seed=1", "--seed=2", "--runs=10"} {
		before, after := sides(t, strings.Replace(dump, "args: [", "args: ["+args+", ", 1), "", in.Pod("pinned", "100m", "", ""))
		status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{MaxHourlyCost: new(0.0)})
		require.NoError(t, err)
		require.Equal(t, "Unknown Chance(g)", brief(status), args)
		assert.Contains(t, status.Reasons[0].Message, "it is 0 to 1 an hour")
	}
}

func TestADoubtCountsIfOnlyScaleDownRestsOnIt(t *testing.T) {
	// The scheduler puts the small pod where only the large one fits, so a group of no known maximum has to grow again.
	pinned := "annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}"
	dump := join(in.Nodes("x, eks.amazonaws.com/nodegroup: ng", "a"), in.Nodes("none", "tight", "wide"),
		in.Running("small", "500m", "", "priority: 1", "a"), in.Running("large", "1500m", "", "", "a"),
		in.Running("on-tight", "3500m", pinned, "", "tight"), in.Running("on-wide", "2500m", pinned, "", "wide"))
	status, err := verdict.Of(t.Context(), simulate(t, dump), verdict.Gates{})
	require.NoError(t, err)
	assert.Equal(t, "Unknown UnknownMaximum(ng)", brief(status))
}

func TestWhatScaleDownBreaks(t *testing.T) {
	slack := func(more ...string) string {
		return join(append([]string{in.Group("g", "4", "maxSize: 9"), node("n1", ""), node("n2", ""), running("web", "2100m", "", "n2")}, more...)...)
	}
	job := func(backoffLimit string) string {
		owned := "uid: p, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: batch, uid: u, controller: true}]"
		return join(dumped(object("batch/v1", "Job", "batch", "spec: {backoffLimit: "+backoffLimit+", "+template("batch", "1", "restartPolicy: Never")+"}")),
			withImage("v1", in.Pod("batch-x", "1", owned, "nodeName: n1, restartPolicy: Never")))
	}
	dispensable := in.Pod("p", "1", "uid: p, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}", "nodeName: n1")
	for name, c := range map[string]struct{ dump, want string }{
		"a replica moves":                {slack(running("api", "1", "", "n1")), "Pass"},
		"a bare pod that may be evicted": {slack(dispensable), "Pass"},
		"a Job that tries again":         {slack(job("1")), "Pass"},
		"a Job that does not":            {slack(job("0")), "Pass"},
		"a replacement that is refused":  {slack(running("api", "1", "", "n1"), dumped(enforcing("restricted"))), "Fail NotCreated(api)"},
		"an expendable pod's room":       {slack(running("filler", "3", "priority: -20", "n1")), "Fail NoRoom(filler)"},
	} {
		t.Run(name, func(t *testing.T) {
			status, err := verdict.Of(t.Context(), simulate(t, c.dump), verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))

			before, after := sides(t, c.dump, "", deployment("idle", 0, "1", ""))
			status, err = verdict.OfChange(t.Context(), before, after, verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, "Pass", brief(status), "a change that has no part in it")
		})
	}
}
