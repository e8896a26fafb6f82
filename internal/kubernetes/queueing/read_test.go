package queueing_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

func v1beta1(documents string) string { return strings.ReplaceAll(documents, "v1beta2", "v1beta1") }

func TestBothVersionsGiveTheSameAnswer(t *testing.T) {
	rest := []any{flavor("one"), flavor("two"), check("budget", "example.com/budget"), queue("peer", inCohort, cpus("one 4")), job("a", "cpu: 2")}
	newer := simulate(t, append(rest, queue("q", inCohort, cpus("one 1", "two 4"), checks("budget"), "flavorFungibility: {whenCanBorrow: MayStopSearch}"))...)
	older := simulate(t, append(rest, v1beta1(queue("q", "cohort: all", cpus("one 1", "two 4"), "admissionChecks: [budget]", checks("overridden"),
		"flavorFungibility: {whenCanBorrow: Borrow, whenCanPreempt: Preempt}")))...)

	assert.Equal(t, []string{"a Undecided UnknownAdmissionCheck"}, newer.verdicts())
	assert.Equal(t, "one", newer.job("a").Flavors["cpu"])
	assert.Equal(t, newer.Jobs, older.Jobs)
	assert.Empty(t, older.Warnings)
}

func TestBadQueueObjectsNameTheField(t *testing.T) {
	const quota = "ClusterQueue q: spec.resourceGroups[0].flavors[0].resources"
	for want, document := range map[string]any{
		quota + `[0].nominalQuota: this is not a quantity`:                  queue("q", cpus("one lots")),
		quota + `[0].nominalQuota: this is not a quantity; write`:           queue("q", cpus("one '1e999999999'")),
		quota + "[0].nominalQuota: must not be negative":                    queue("q", cpus("one -1")),
		quota + "[0].nominalQuota: missing":                                 queue("q", cpus("one null")),
		quota + "[0].borrowingLimit: is a limit on sharing":                 queue("q", cpus("one 1, borrowingLimit: 1")),
		quota + "[0].lendingLimit: 2 is more than the nominalQuota of 1":    queue("q", inCohort, cpus("one 1, lendingLimit: 2")),
		quota + ": lists [memory], but must list exactly":                   strings.Replace(queue("q", cpus("one 1")), "name: cpu", "name: memory", 1),
		"spec.resourceGroups[0].flavors[1].name: one is listed twice":       queue("q", cpus("one 1", "one 2")),
		"spec.resourceGroups[1].coveredResources[0]: cpu is listed twice":   queue("q", groups(group("cpu", "one 1"), group("cpu", "two 1"))),
		`spec.queueingStrategy: "FIFO" is not one of`:                       queue("q", "queueingStrategy: FIFO"),
		`spec.flavorFungibility.whenCanBorrow: "Borrow" is not one of`:      queue("q", "flavorFungibility: {whenCanBorrow: Borrow}"),
		"spec.flavorFungibility.preference: needs both":                     queue("q", "flavorFungibility: {preference: PreemptionOverBorrowing}"),
		"Cohort c: spec.resourceGroups[0].flavors[0].resources[0].lendingL": kueueObject("Cohort", "c", "spec: {"+cpus("one 1, lendingLimit: 1")+"}"),
		"LocalQueue q: spec.clusterQueue: missing":                          kueueObject("LocalQueue", "q"),
		"spec.nodeLabels.spot: must be text":                                flavor("one", "nodeLabels: {spot: true}"),
		`kind: "Localqueue" has the wrong letter case`:                      kueueObject("Localqueue", "q"),
		`apiVersion: "kueue.x-k8s.io/v1" cannot be read`:                    strings.Replace(flavor("one"), "v1beta2", "v1", 1),
		"ProvisioningRequest r: spec.podSets[0].count: must be from 1":      request("r", provisioning.CheckCapacity, 0, ""),
		"Job default/a: metadata.annotations[kueue.x-k8s.io/job-min-parall": job("a", "").meta("annotations: {kueue.x-k8s.io/job-min-parallelism: some}"),
	} {
		_, err := run.Prepare(t.Context(), read(t, document), nil)

		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "in.yaml:")
	}
}

func TestWhatIsNotSimulatedGivesAWarning(t *testing.T) {
	for want, document := range map[string]any{
		"ResourceFlavor f: spec.nodeLabel: unknown field, ignored":          flavor("f", "nodeLabel: {a: b}"),
		"spec.cohort: unknown field in kueue.x-k8s.io/v1beta2, ignored":     queue("r", "cohort: all"),
		"spec.fairSharing: fair sharing is not simulated":                   queue("r", "fairSharing: {weight: 2}"),
		"spec.topologyName: topology-aware placement is not simulated":      flavor("f", "topologyName: racks"),
		"elastic Jobs are not simulated":                                    job("a", "").meta("annotations: {kueue.x-k8s.io/elastic-job: 'true'}"),
		"quota for dynamic resource allocation (DRA) is not simulated":      job("a", "").podSpec("resourceClaims: [{name: gpu, resourceClaimName: gpu}]"),
		"Kueue's Configuration is not read":                                 "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration",
		"Pod default/p: only Jobs are queued":                               pod("name: p, labels: {kueue.x-k8s.io/queue-name: q}", ""),
		"Workload w: waits for quota, but belongs to no queued Job":         kueueObject("Workload", "w", "spec: {queueName: q}"),
		`status.admission.clusterQueue: "absent" is not in the input, so t`: usage("w", "absent", "one", 1),
	} {
		assert.Contains(t, simulate(t, oneCore, document).warned(), want)
	}
}
