package queueing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const refusal = "the API server refuses it: "

func TestAffinityTransitions(t *testing.T) {
	nearWeb := "podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}"
	inA := requiring("key: zone, operator: In, values: [a]")
	inB := requiring("key: zone, operator: In, values: [b]")
	with := func(parts ...string) jobBuilder {
		if len(parts) == 0 {
			return job("a", "cpu: 1")
		}
		return job("a", "cpu: 1").podSpec("affinity: {" + fields(parts) + "}")
	}
	for name, c := range map[string]struct {
		old, changed jobBuilder
		refused      bool
	}{
		"set to nil":                      {with(inA), with(), false},
		"set to nil, losing pod affinity": {with(inA, nearWeb), with(), true},
		"nil to set":                      {with(), with(inA), false},
		"nil to set, with pod affinity":   {with(), with(inA, nearWeb), true},
		"set to set":                      {with(inA, nearWeb), with(inB, nearWeb), false},
		"set to set, losing pod affinity": {with(inA, nearWeb), with(inB), true},
	} {
		t.Run(name, func(t *testing.T) {
			o := simulate(t, flavor("one"), queue("q", cpus("one 1")), c.old.meta("uid: u1"), c.changed)
			standing := c.changed
			if c.refused {
				standing = c.old
				assert.Contains(t, o.warned(), "Job default/a: "+refusal+"spec.template.spec.affinity")
			} else {
				assert.NotContains(t, o.warned(), refusal)
			}
			assert.Equal(t, simulate(t, flavor("one"), queue("q", cpus("one 1")), standing).pod("a-0").Spec.Affinity, o.pod("a-0").Spec.Affinity)
		})
	}
}

func TestOnlyAStoppedJobMayChangeItsDirectives(t *testing.T) {
	plain := job("a", "cpu: 1").unqueued()
	dumped := plain.meta("uid: u1")
	stopped := "conditions: [{type: Suspended, status: 'True'}]"
	for name, c := range map[string]struct {
		old     jobBuilder
		refused bool
	}{
		"never started":         {dumped, false},
		"stopped":               {dumped.status(startTime, stopped), false},
		"not from a cluster":    {plain.unsuspended(), false},
		"started":               {dumped.status(startTime), true},
		"stopping":              {dumped.status(startTime, stopped, "active: 1"), true},
		"not suspended":         {dumped.unsuspended(), true},
		"started, without UID":  {plain.unsuspended().status(startTime), true},
		"running, as in a dump": {plain.running(), true},
	} {
		warned := simulate(t, c.old, plain.unsuspended().podSpec("nodeSelector: {zone: a}", "tolerations: [{operator: Exists}]")).warned()
		if c.refused {
			assert.Contains(t, warned, refusal+"spec.template.spec.nodeSelector: Invalid value: field is immutable; spec.template.spec.tolerations", name)
		} else {
			assert.NotContains(t, warned, refusal, name)
		}
	}
}

func TestOtherChangesToAJob(t *testing.T) {
	old := job("a", "cpu: 1").unqueued().spec("completions: 2").meta("uid: u1")

	assert.NotContains(t, simulate(t, old, job("a", "cpu: 2").unqueued().spec("completions: 2", "parallelism: 2")).warned(), refusal)
	assert.Contains(t, simulate(t, old, old.spec("completions: 3")).warned(), refusal+"spec.completions")
	assert.Contains(t, simulate(t, old, old.podSpec("schedulerName: other")).warned(), refusal+"spec.template.spec.schedulerName")
	assert.NotContains(t, simulate(t, old, old.spec("completions: 3").meta("uid: u2")).warned(), refusal, "a new UID is a new Job")
}

func TestAManifestLaidOverItsAdmittedJob(t *testing.T) {
	dump := []any{
		flavor("one", "nodeLabels: {type: one}"), queue("q", cpus("one 3")),
		job("a", "cpu: 1").pods(1).running().podSpec("nodeSelector: {type: one}"), usage("a", "q", "one", 1),
	}

	o := simulate(t, append(dump, job("a", "cpu: 1").pods(1))...)
	assert.NotContains(t, o.warned(), refusal, "the selector that admission added is not the manifest's to remove")
	assert.Equal(t, []string{"a Admitted AlreadyAdmitted"}, o.verdicts())

	o = simulate(t, append(dump, job("a", "cpu: 1").pods(3))...)
	assert.Equal(t, []string{"a Admitted WithinQuota"}, o.verdicts(), "more pods make a new Workload, in the place of the old")
	assert.Equal(t, 3, o.PendingPods)
}

func TestAdmissionCannotChangeAStartedJob(t *testing.T) {
	o := simulate(t, flavor("one", "nodeLabels: {type: one}"), queue("q", cpus("one 1")), job("a", "cpu: 1").status(startTime), job("b", "cpu: 1"))

	assert.Equal(t, []string{"a Inadmissible FailedToStart", "b Admitted WithinQuota"}, o.verdicts())
	assert.Contains(t, o.job("a").Detail, "spec.template.spec.nodeSelector")
}
