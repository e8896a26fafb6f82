package queueing_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// These are twelve worked cases, whose answers are known from Kueue, Kubernetes and the autoscaler.

const inCohort = "cohortName: all"

func TestCase01CompletionsLowerTheCountAndALongUIDLeavesTheLabelOff(t *testing.T) {
	o := simulate(t, flavor("one"), queue("q", cpus("one 100")),
		job("a", "cpu: 2").spec("parallelism: 10", "completions: 4").meta("uid: "+strings.Repeat("u", 64)),
		job("b", "cpu: 2").meta("uid: "+strings.Repeat("u", 63)))

	require.Len(t, o.Workloads, 2)
	long := o.Workloads[0]
	assert.EqualValues(t, 4, long.Spec.PodSets[0].Count)
	assert.Equal(t, "8", long.Status.Admission.PodSetAssignments[0].ResourceUsage.Cpu().String())
	assert.NotContains(t, long.Labels, kueue.JobUIDLabel)
	assert.Contains(t, o.warned(), "Job default/a: metadata.uid: is not a valid label value")
	assert.Equal(t, strings.Repeat("u", 63), o.Workloads[1].Labels[kueue.JobUIDLabel])
}

func TestCase02EachResourceGroupPicksItsOwnFlavor(t *testing.T) {
	o := simulate(t, flavor("one"), flavor("two"), flavor("b_one"), flavor("b_two"),
		queue("q", groups(group("cpu", "one 2", "two 4"), group("memory", "b_one 1Gi", "b_two 5Gi"))), job("a", "cpu: 3, memory: 10Mi"))

	assert.Equal(t, map[string]string{"cpu": "two", "memory": "b_one"}, o.job("a").Flavors)
	assert.Equal(t, map[string]string{"one": "needs 3 cpu, the queue can have at most 2"}, o.job("a").PassedOver)
}

func TestCase03ATaintedFlavorIsSkipped(t *testing.T) {
	o := simulate(t, flavor("tainted", "nodeTaints: [{key: spot, effect: NoSchedule}]"), flavor("two"),
		queue("q", cpus("tainted 4", "two 4")), job("a", "cpu: 3"))

	assert.Equal(t, "two", o.job("a").Flavors["cpu"])
	assert.Equal(t, map[string]string{"tainted": "its taint spot:NoSchedule is not tolerated"}, o.job("a").PassedOver)
}

func requiring(expression string) string {
	return "nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{" + expression + "}]}]}}"
}

func TestCase04OnlyTheFlavorsOwnLabelsCount(t *testing.T) {
	o := simulate(t, flavor("one", "nodeLabels: {type: one}"), flavor("two", "nodeLabels: {type: two}"), queue("q", cpus("one 4", "two 4")),
		job("a", "cpu: 1").podSpec("nodeSelector: {type: two, x: foo}", "affinity: {"+requiring("key: 'y', operator: Exists")+"}"),
		job("b", "cpu: 1").podSpec("affinity: {"+requiring("key: type, operator: In, values: [three]")+"}"))

	assert.Equal(t, "two", o.job("a").Flavors["cpu"])
	assert.Equal(t, []string{"a Admitted WithinQuota", "b Inadmissible NoMatchingFlavor"}, o.verdicts())
}

func TestCase05BorrowingOrTheNextFlavor(t *testing.T) {
	for policy, want := range map[string][2]string{"MayStopSearch": {"one", "Borrowing"}, "TryNextFlavor": {"two", "WithinQuota"}} {
		a := simulate(t, flavor("one"), flavor("two"), queue("peer", inCohort, cpus("one 1")),
			queue("q", inCohort, cpus("one 10, borrowingLimit: 1", "two 10"), "flavorFungibility: {whenCanBorrow: "+policy+"}"),
			usage("w", "q", "one", 2), job("a", "cpu: 9")).job("a")

		assert.Equal(t, want, [2]string{a.Flavors["cpu"], a.Reason}, policy)
	}
}

func TestCase06APeerThatLendsNothing(t *testing.T) {
	o := simulate(t, flavor("one"), queue("q", inCohort, cpus("one 1")), queue("peer", inCohort, cpus("one 10, lendingLimit: 0")),
		usage("w", "peer", "one", 9), job("a", "cpu: 2"))

	assert.Equal(t, []string{"a WaitingForQuota ExceedsMaxQuota"}, o.verdicts())
	assert.Equal(t, "needs 2 cpu, the queue can have at most 1", o.job("a").PassedOver["one"])
}

func TestCase07BeyondTheBorrowingLimit(t *testing.T) {
	for policy, want := range map[string]queueing.State{"LowerPriority": queueing.NeedsPreemption, "Never": queueing.WaitingForQuota} {
		o := simulate(t, flavor("one"), priorityClass("high", 1), queue("peer", inCohort, cpus("one 98")),
			queue("q", inCohort, cpus("one 2, borrowingLimit: 8"), "preemption: {withinClusterQueue: "+policy+"}"),
			usage("own", "q", "one", 9), usage("other", "peer", "one", 9), job("a", "cpu: 2").priority("high"))

		assert.Equal(t, want, o.job("a").State, policy)
		assert.Equal(t, map[string]string{"cpu": "1"}, o.job("a").MissingQuota)
		assert.Zero(t, o.PendingPods)
	}
}

// The rounds themselves are tested in package quota.
func TestCase08AWaitingHeadKeepsItsRoom(t *testing.T) {
	for setting, want := range map[string]string{
		"":                             "b Admitted Borrowing",
		"queueingStrategy: StrictFIFO": "b WaitingForQuota QuotaHeld",
		"queueingStrategy: StrictFIFO, preemption: {reclaimWithinCohort: Any}": "b Admitted Borrowing",
	} {
		o := simulate(t, flavor("one"), queue("a", inCohort, cpus("one 2"), setting), queue("b", inCohort, cpus("one 0")),
			usage("w", "a", "one", 1), job("a", "cpu: 2").in("a"), job("b", "cpu: 1").in("b"))

		assert.Equal(t, []string{"a WaitingForQuota QuotaInUse", want}, o.verdicts(), setting)
	}
}

func TestCase09PartialAdmission(t *testing.T) {
	o := simulate(t, flavor("one"), queue("q", cpus("one 50")),
		job("a", "cpu: 2").pods(50).meta("annotations: {kueue.x-k8s.io/job-min-parallelism: '20'}"))

	assert.Equal(t, []string{"a Admitted PartiallyAdmitted"}, o.verdicts())
	assert.Equal(t, 25, o.job("a").Pods)
	assert.Equal(t, 25, o.PendingPods)
	assert.Equal(t, "50", o.Workloads[0].Status.Admission.PodSetAssignments[0].ResourceUsage.Cpu().String())
}

func TestCase10MultiKueueRules(t *testing.T) {
	o := simulate(t, flavor("one"), check("other", "example.com/other", "Active"), check("nodes", kueue.ProvisioningController, "Active"),
		check("east", kueue.MultiKueueController, "Active"), check("west", kueue.MultiKueueController, "Active"),
		queue("q", cpus("one 1"), checks("other", "east", "west")), queue("r", cpus("one 1"), checks("east", "nodes")),
		job("a", "cpu: 1"), job("b", "cpu: 1").in("r"))

	assert.Equal(t, []string{"a Inadmissible MultipleMultiKueueAdmissionChecks", "b Inadmissible MultiKueueWithProvisioningRequest"}, o.verdicts())
}

// The other half of this case is in TestAffinityTransitions.
func TestCase11AConflictingSelectorFailsToStart(t *testing.T) {
	o := simulate(t, flavor("one", "nodeLabels: {zone: a}"), check("pin", "example.com/pin"), queue("q", cpus("one 2"), checks("pin")),
		job("a", "cpu: 1").podSpec("nodeSelector: {pool: x}"),
		usage("a", "q", "one", 1)+"\n  admissionChecks: [{name: pin, state: Ready, podSetUpdates: [{name: main, nodeSelector: {pool: z}}]}]")

	assert.Equal(t, []string{"a Inadmissible FailedToStart"}, o.verdicts())
	assert.Equal(t, "admission check pin sets the node selector pool=z, which conflicts with pool=x", o.job("a").Detail)
	assert.Zero(t, o.PendingPods)
}

func TestCase12AtomicScaleUp(t *testing.T) {
	cluster := []any{serving, nodeGroup("g", "maxSize: 150, nodeSelector: {pool: g}", "capacity: {cpu: 100m, memory: 10}")}
	for i := range 100 {
		cluster = append(cluster, node(i, "cpu: 100m, memory: 10"))
	}
	o := simulate(t, append(cluster, request("r", provisioning.AtomicScaleUp, 120, "cpu: 100m, memory: 1"))...)
	assert.Equal(t, map[string]int{"g": 20}, o.added())
	assert.Equal(t, provisioning.CapacityIsProvisioned, o.ProvisioningRequests[0].Reason)

	o = simulate(t, append(cluster, request("r", provisioning.AtomicScaleUp, 5001, "cpu: 1m, memory: 1"))...)
	assert.Empty(t, o.ScaleUps)
	assert.Contains(t, o.warned(), "ProvisioningRequest r: CapacityIsNotFound")
}
