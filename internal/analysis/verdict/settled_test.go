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
	for name, c := range map[string]struct{ dump, change, want string }{
		"a surge node that goes again": {join(priced, full), bumped(deployment("web", 2, "3", "")), "Pass"},
		"a node that stays":            {join(priced, full), deployment("web", 3, "3", ""), "Fail LimitPassed(web)"},
		"a node that no longer goes":   {join(priced, light), deployment("web", 2, "2100m", ""), "Fail LimitPassed(g)"},
		"that, without a price":        {join(in.Group("g", "4", "maxSize: 2"), light), with("strategy: {type: Recreate}", deployment("web", 2, "3", "")), "Unknown Unpriced(g)"},
		"a cluster that never settles": {join(priced, light, in.Args("--max-simulated-time=5m")), bumped(deployment("web", 2, "1", "")), "Unknown CostNotSettled(max-simulated-time)"},
		"a saving below no minimum":    {join(priced, unbounded, oldPrice), deployment("web", 2, "3", "nodeSelector: {pool: g}"), "Unknown UnknownMinimum(old)"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := sides(t, c.dump, "", c.change)
			status, err := verdict.OfChange(t.Context(), before, after, verdict.Gates{MaxHourlyCost: new(0.0)})
			require.NoError(t, err)
			assert.Equal(t, c.want, strings.Replace(brief(status), "--", "", 1))
		})
	}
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
		"a Job that does not":            {slack(job("0")), "Unknown EvictedJob(batch)"},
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
