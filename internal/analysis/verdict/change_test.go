package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestOnlyWhatAChangeMakesWorseCounts(t *testing.T) {
	stuck := cluster(3, running("old", "9", "", "", ""))
	web := deployment("web", 2, "1", "")
	release := func(values string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "spec: {values: {"+values+"}}")
	}
	class := object("scheduling.k8s.io/v1", "PriorityClass", "urgent", "value: 1")
	refused := join(strings.TrimSuffix(dumped(small), "}") + ", status: {conditions: [{type: ReplicaFailure, status: 'True'}]}}")
	hpa := func(least string) string {
		return object("autoscaling/v2", "HorizontalPodAutoscaler", "h", "spec: {scaleTargetRef: {kind: Deployment, name: gone}, maxReplicas: 99, minReplicas: "+least+"}")
	}
	for name, c := range map[string]struct {
		dump, before, after, want string
		unchanged                 int
	}{
		"another workload was stuck":                 {stuck, web, bumped(web), "Pass", 1},
		"fewer of it are stuck":                      {stuck, "", deployment("old", 1, "9", ""), "Pass", 1},
		"more of it are stuck":                       {stuck, "", deployment("old", 3, "9", ""), "Fail Unschedulable(old)", 0},
		"its new template cannot run either":         {stuck, "", with("strategy: {type: Recreate}", deployment("old", 1, "8", "")), "Fail RolloutStuck(old) Unschedulable(old)", 0},
		"its new template runs, as far as room goes": {stuck, "", with("strategy: {type: Recreate}", deployment("old", 2, "4", "")), "Pass", 2},
		"a CronJob that never ran is left alone":     {cluster(2), join(cronJob("9", ""), web), join(cronJob("9", ""), bumped(web)), "Pass", 0},
		"it gets a new image":                        {cluster(2), cronJob("9", ""), bumped(cronJob("9", "")), "Fail TemplateCannotRun(nightly)", 0},
		"it is suspended":                            {cluster(2), cronJob("9", ""), with("suspend: true", cronJob("9", "")), "Pass", 0},
		"it is resumed":                              {cluster(2), with("suspend: true", cronJob("9", "")), cronJob("9", ""), "Fail TemplateCannotRun(nightly)", 0},
		"a doubt on another workload":                {cluster(2, refused), web, bumped(web), "Pass", 1},
		"a doubt on the changed workload":            {cluster(2, refused), "", bumped(small), "Unknown ReplicaFailure(api)", 0},
		"a doubt that grows":                         {cluster(2), hpa("2"), hpa("30"), "Unknown PodsLeftOut(h)", 0},
		"an unknown kind on both sides":              {cluster(2), release("a: 1, b: 2"), release("b: 2, a: 1"), "Pass", 0},
		"it loses a field":                           {cluster(2), release("a: 1, b: 2"), release("a: 1"), "Unknown UnknownKind(shop)", 0},
		"it differs between two dumps":               {"", cluster(2, dumped(release("a: 1"))), cluster(2, dumped(release("a: 2"))), "Unknown UnknownKind(shop)", 0},
		"it is removed":                              {cluster(2), join(web, release("")), web, "Unknown UnknownKind(shop)", 0},
		"it is removed, and the dump has it":         {cluster(2, dumped(release(""))), join(web, release("")), web, "Unknown UnknownKind(shop)", 0},
		"an unused class is removed":                 {cluster(2, dumped(class)), join(web, class), web, "Pass", 0},
		"the earlier side is empty":                  {cluster(2), "# Nothing.", web, "Unknown InputCutShort(0.yaml)", 0},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, c.dump, c.before, c.after)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{})
			require.NoError(t, err)
			assert.Equal(t, c.want, brief(status))
			assert.Len(t, status.Unchanged, c.unchanged)
		})
	}
}

func TestLimitsJudgeAfterMinusBefore(t *testing.T) {
	backlog := cluster(9, running("old", "4", "", "", "", ""))
	twin := func(price string) string { return in.Group("twin", "4", "maxSize: 9, "+price) }
	unpriced := join(cluster(2), twin(""))
	for name, c := range map[string]struct {
		dump, change string
		gates        verdict.Gates
		want         verdict.State
	}{
		"within the limit":             {backlog, needsNode, verdict.Gates{MaxNewNodes: new(1), MaxHourlyCost: new(1.0)}, verdict.Pass},
		"past the limit on nodes":      {backlog, needsNode, verdict.Gates{MaxNewNodes: new(0)}, verdict.Fail},
		"past the limit on cost":       {backlog, needsNode, verdict.Gates{MaxHourlyCost: new(0.99)}, verdict.Fail},
		"no scale-up of its own":       {backlog, small, verdict.Gates{FailOn: []string{verdict.FailOnScaleUp}}, verdict.Pass},
		"a tie that stays within it":   {cluster(9, twin("pricePerHour: 2")), needsNode, verdict.Gates{MaxHourlyCost: new(2.0)}, verdict.Pass},
		"no price":                     {unpriced, needsNode, verdict.Gates{MaxHourlyCost: new(9.0)}, verdict.Unknown},
		"no price, and not its growth": {join(unpriced, running("old", "4", "", "")), small, verdict.Gates{MaxHourlyCost: new(0.0)}, verdict.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, c.dump, "", c.change)
			status, err := verdict.OfChange(t.Context(), before, after, c.gates)
			require.NoError(t, err)
			assert.Equal(t, c.want, status.State, brief(status))
		})
	}
}

func TestNoSeedPassesALimitThatATieMayBreak(t *testing.T) {
	states := map[verdict.State]bool{}
	for seed := range 8 {
		dump := cluster(9, in.Group("twin", "4", "maxSize: 9, pricePerHour: 5"), in.Args(fmt.Sprint("--seed=", seed)))
		status, err := verdict.Of(t.Context(), simulate(t, dump, needsNode), verdict.Gates{MaxHourlyCost: new(2.0)})
		require.NoError(t, err)
		states[status.State] = true
	}
	assert.Equal(t, map[verdict.State]bool{verdict.Fail: true, verdict.Unknown: true}, states)
}

func TestWhichGatesAFailureStops(t *testing.T) {
	for _, c := range []struct {
		change string
		failOn []string
		want   []string
	}{
		{tooLarge, []string{verdict.FailOnScaleUp}, []string{"--fail-on scale-up"}},
		{tooLarge, []string{verdict.FailOnScaleUp, verdict.FailOnNone}, nil},
		{cronJob("9", ""), []string{verdict.FailOnUnschedulable}, []string{"--fail-on unschedulable"}},
		{cronJob("9", ""), []string{verdict.FailOnDeferred}, nil},
	} {
		status, err := verdict.Of(t.Context(), simulate(t, cluster(9), c.change), verdict.Gates{FailOn: c.failOn})
		require.NoError(t, err)
		assert.Equal(t, c.want, status.Reasons[0].Gates, c.failOn)
	}
}
