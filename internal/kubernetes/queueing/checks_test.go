package queueing_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

const gateOn = "--kueue-feature-gates=AdmissionCheckValidationRules=true"

func TestInactiveQueuesGiveKueuesReason(t *testing.T) {
	both := cpus("one 1", "two 1")
	for reason, q := range map[string]string{
		"Terminating":                              strings.Replace(queue("q", both), "name: q", "name: q, deletionTimestamp: '2026-01-01T00:00:00Z'", 1),
		"Stopped":                                  queue("q", cpus("absent 1"), "stopPolicy: Hold"),
		"FlavorNotFound":                           queue("q", cpus("one 1", "absent 1"), checks("absent")),
		"AdmissionCheckNotFound":                   queue("q", both, checks("unconfigured", "absent")),
		"AdmissionCheckInactive":                   queue("q", both, checks("unconfigured")),
		"MultipleMultiKueueAdmissionChecks":        queue("q", both, checks("east, onFlavors: [one]", "west")),
		"MultiKueueAdmissionCheckAppliedPerFlavor": queue("q", both, checks("east, onFlavors: [one]")),
		"TopologyNotFound":                         queue("q", cpus("racks 1")),
		"CohortCycle":                              queue("q", both, "cohortName: hen"),
	} {
		for _, flags := range []string{"", gateOn} {
			o := simulate(t, args(flags), q, flavor("one"), flavor("two"), flavor("racks", "topologyName: absent"), job("a", "cpu: 1"),
				check("unconfigured", kueue.ProvisioningController), check("east", kueue.MultiKueueController), check("west", kueue.MultiKueueController),
				kueueObject("Cohort", "hen", "spec: {parentName: egg}"), kueueObject("Cohort", "egg", "spec: {parentName: hen}"))

			assert.Equal(t, []string{"a Inadmissible " + reason}, o.verdicts(), flags)
		}
	}
}

func TestConditionRulesHoldOnlyWithTheGate(t *testing.T) {
	input := []any{
		flavor("one"), job("a", "cpu: 1"), job("b", "cpu: 1").in("r"),
		check("single", "example.com/budget", "Active", "SingleInstanceInClusterQueue"), check("second", "example.com/budget", "Active"),
		check("everywhere", "example.com/audit", "Active", "FlavorIndependent"),
		queue("q", cpus("one 1"), checks("single", "second")), queue("r", cpus("one 1"), checks("everywhere, onFlavors: [one]")),
	}

	assert.Equal(t, []string{"a Undecided UnknownAdmissionCheck", "b Undecided UnknownAdmissionCheck"}, simulate(t, input...).verdicts())
	assert.Equal(t, []string{
		"a Inadmissible MultipleSingleInstanceControllerAdmissionChecks", "b Inadmissible FlavorIndependentAdmissionCheckAppliedPerFlavor",
	}, simulate(t, append(input, args(gateOn))...).verdicts())
}

func TestParseGates(t *testing.T) {
	gates, err := queueing.ParseGates([]string{"AdmissionCheckValidationRules=false", " AdmissionCheckValidationRules = true"})
	require.NoError(t, err)
	assert.True(t, gates.AdmissionCheckValidationRules)

	_, err = queueing.ParseGates([]string{"AdmissionCheckValidationRules"})
	require.ErrorContains(t, err, "want AdmissionCheckValidationRules=true or")
	_, err = queueing.ParseGates([]string{"Other=true"})
	require.ErrorContains(t, err, `unknown gate "Other"`)
}

func TestMultiKueueJobsUseQuotaAndNoNodes(t *testing.T) {
	o := simulate(t, fourCores, flavor("one"), check("east", kueue.MultiKueueController), queue("q", cpus("one 1"), checks("east, onFlavors: [one]")),
		job("a", "cpu: 1"), job("b", "cpu: 1"))

	assert.Equal(t, []string{"a Remote MultiKueue", "b WaitingForQuota QuotaInUse"}, o.verdicts())
	assert.Zero(t, o.PendingPods)
}

func TestACheckAppliesOnlyToItsFlavors(t *testing.T) {
	o := simulate(t, flavor("one"), flavor("two"), check("budget", "example.com/budget"), queue("q", cpus("one 1", "two 1"), checks("budget, onFlavors: [two]")),
		job("a", "cpu: 1"), job("b", "cpu: 1"))

	assert.Equal(t, []string{"a Admitted WithinQuota", "b Undecided UnknownAdmissionCheck"}, o.verdicts())
	assert.Equal(t, 1, o.PendingPods)
}
