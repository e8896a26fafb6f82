package queueing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

var oneCore = flavor("one") + "\n---\n" + queue("q", cpus("one 1"))

func TestAdmissionPutsTheFlavorOnAClone(t *testing.T) {
	input := []any{
		flavor("one", "nodeLabels: {type: one}", "nodeTaints: [{key: gpu, effect: NoSchedule}]",
			"tolerations: [{key: gpu, operator: Exists}, {key: spot, operator: Exists}]"),
		queue("q", cpus("one 1")), job("a", "cpu: 1").meta("uid: u1").podSpec("nodeSelector: {zone: a}", "tolerations: [{key: spot, operator: Exists}]"),
	}
	pod := simulate(t, input...).pod("a-0")
	assert.Equal(t, map[string]string{"type": "one", "zone": "a"}, pod.Spec.NodeSelector)
	assert.Equal(t, []v1.Toleration{{Key: "spot", Operator: "Exists"}, {Key: "gpu", Operator: "Exists"}}, pod.Spec.Tolerations[:2]) // Admission adds its own after these.
	assert.Subset(t, pod.Labels, map[string]string{kueue.PodSetLabel: "main", kueue.LocalQueueLabel: "q", kueue.ClusterQueueLabel: "q"})
	assert.Equal(t, "job-a-abf80", pod.Annotations[kueue.WorkloadAnnotation])

	store := read(t, input...)
	_, err := run.Prepare(t.Context(), store, nil)
	require.NoError(t, err)
	assert.Equal(t, objects.All[*batchv1.Job](read(t, input...)), objects.All[*batchv1.Job](store))
}

func TestFlavorsThatDisagreeReleaseTheQuota(t *testing.T) {
	o := simulate(t, flavor("one", "nodeLabels: {zone: a}"), flavor("two", "nodeLabels: {zone: b}"),
		queue("q", groups(group("cpu", "one 1"), group("memory", "two 1Gi"))), job("a", "cpu: 1, memory: 1Gi"), job("b", "cpu: 1"))

	assert.Equal(t, []string{"a Inadmissible FailedToStart", "b Admitted WithinQuota"}, o.verdicts())
}

func TestInputWithoutQueuesIsLeftAlone(t *testing.T) {
	store := read(t, job("a", "cpu: 1").unqueued())
	admission, err := queueing.Admit(t.Context(), store, queueing.Options{}, &diag.List{})
	require.NoError(t, err)
	assert.Same(t, store, admission.Store)
}

func TestQueuedJobsInADumpWithoutKueuesObjects(t *testing.T) {
	o := simulate(t, fourCores, job("waiting", "cpu: 1"), job("running", "cpu: 1").running())

	assert.Equal(t, []string{"waiting Inadmissible LocalQueueNotFound"}, o.verdicts())
	assert.Equal(t, []string{"default/running-0"}, o.PodsTriggeredScaleUp)
	assert.Contains(t, o.warned(), "names a Kueue queue, but the input has none")
}

func TestWhichJobsAreManaged(t *testing.T) {
	annotated := "annotations: {kueue.x-k8s.io/queue-name: q}"
	o := simulate(t, flavor("one"), queue("q", cpus("one 2")),
		job("annotated", "cpu: 1").unqueued().meta(annotated), job("label-wins", "cpu: 1").in("absent").meta(annotated),
		job("first", "cpu: 1").unsuspended(), job("second", "cpu: 1").unsuspended(),
		job("unqueued", "cpu: 1").unqueued(), job("system", "cpu: 1").meta("namespace: kube-system"),
		job("done", "cpu: 1").status("conditions: [{type: Complete, status: 'True'}]"),
		job("part", "cpu: 1").meta("ownerReferences: [{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, name: s, controller: true}]"))

	assert.Equal(t, []string{
		"annotated Admitted WithinQuota", "label-wins Inadmissible LocalQueueNotFound", "first Admitted WithinQuota", "second WaitingForQuota QuotaInUse",
	}, o.verdicts())
	assert.Equal(t, 2, o.PendingPods)
	assert.Contains(t, o.warned(), "has ignored this annotation since v0.15")

	o = simulate(t, flavor("one"), queue("default", cpus("one 1")), job("a", "cpu: 1").unqueued(), job("older", "cpu: 1").unqueued().running())
	assert.Equal(t, []string{"a Admitted WithinQuota"}, o.verdicts())
}

func TestOrderIsPriorityThenAgeThenInput(t *testing.T) {
	created := func(day int) string { return fmt.Sprintf("creationTimestamp: '2026-01-0%dT00:00:00Z'", day) }
	podClass := "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: pods}\nvalue: 5"
	jobs := []any{
		job("new", "cpu: 1").meta(created(2)), job("old", "cpu: 1").meta(created(1)), job("old-too", "cpu: 1").meta(created(1)),
		job("middle", "cpu: 1").meta(created(3)).podSpec("priorityClassName: pods"), job("top", "cpu: 1").meta(created(4)).priority("high"),
	}
	for i, last := range []string{"top", "middle", "old", "old-too", "new"} {
		o := simulate(t, append(jobs, podClass, priorityClass("high", 9), flavor("one"), queue("q", cpus(fmt.Sprint("one ", i+1))))...)

		assert.Equal(t, queueing.Admitted, o.job(last).State, last)
		assert.Equal(t, i+1, o.PendingPods)
		assert.Zero(t, *o.pod("top-0").Spec.Priority, "a WorkloadPriorityClass is not the pods' priority")
	}
}

func TestAMissingPriorityClassPreventsTheWorkload(t *testing.T) {
	o := simulate(t, oneCore, job("a", "cpu: 1").priority("absent"), job("b", "cpu: 1").podSpec("priorityClassName: absent"))

	assert.Equal(t, []string{"a Inadmissible PriorityClassNotFound", "b Inadmissible PriorityClassNotFound"}, o.verdicts())
	assert.Empty(t, o.Workloads)
}

func TestQueueingStrategies(t *testing.T) {
	for strategy, want := range map[string]string{"BestEffortFIFO": "small Admitted WithinQuota", "StrictFIFO": "small WaitingForQuota BlockedByHead"} {
		o := simulate(t, flavor("one"), queue("q", cpus("one 2"), "queueingStrategy: "+strategy), job("large", "cpu: 3"), job("small", "cpu: 1"))

		assert.Equal(t, []string{"large WaitingForQuota ExceedsMaxQuota", want}, o.verdicts())
	}
}

func TestANamespaceMismatchBlocksNobody(t *testing.T) {
	o := simulate(t, flavor("one"), "apiVersion: v1\nkind: Namespace\nmetadata: {name: ml, labels: {team: ml}}",
		kueueObject("ClusterQueue", "q", "spec: {queueingStrategy: StrictFIFO, namespaceSelector: {matchLabels: {team: ml}}, "+cpus("one 9")+"}"),
		kueueObject("ClusterQueue", "closed", "spec: {"+cpus("one 9")+"}"), kueueObject("LocalQueue", "closed", "spec: {clusterQueue: closed}"),
		kueueObject("LocalQueue", "q", "spec: {clusterQueue: q}"), kueueObject("LocalQueue", "q, namespace: ml", "spec: {clusterQueue: q}"),
		job("a", "cpu: 1"), job("b", "cpu: 1").meta("namespace: ml"), job("c", "cpu: 1").in("closed"))

	assert.Equal(t, []string{"a Inadmissible NamespaceMismatch", "ml/b Admitted WithinQuota", "c Inadmissible NamespaceMismatch"}, o.verdicts())
}

func TestWhatAJobIsCharged(t *testing.T) {
	limitsOnly := job("a", "").pods(2)
	limitsOnly.resources = "limits: {cpu: 3}"
	limitRange := func(item string) string {
		return "apiVersion: v1\nkind: LimitRange\nmetadata: {name: l}\nspec: {limits: [{type: Container, " + item + "}]}"
	}
	charged := func(documents ...any) string {
		o := simulate(t, append(documents, flavor("one"), queue("q", cpus("one 1E")))...)
		if admission := o.Workloads[0].Status.Admission; admission != nil {
			return admission.PodSetAssignments[0].ResourceUsage.Cpu().String()
		}
		return o.job("a").Reason
	}

	assert.Equal(t, "6", charged(limitsOnly))
	assert.Equal(t, "2", charged(limitsOnly, limitRange("defaultRequest: {cpu: 1}")))
	assert.Equal(t, "3500m", charged(
		job("a", "cpu: 1").podSpec("runtimeClassName: vm", "initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 2}}}]"),
		"apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: vm}\nhandler: vm\noverhead: {podFixed: {cpu: 500m}}"))
	assert.Equal(t, "RequestExceedsLimit", charged(job("a", "cpu: 3"), limitRange("default: {cpu: 2}")))
	assert.Equal(t, "LimitRangeViolated", charged(limitsOnly, limitRange("max: {cpu: 2}")))
	assert.Equal(t, "ExceedsMaxQuota", charged(job("a", "cpu: 9e15").pods(2_000_000_000)), "the product must not overflow")
}

func TestResourcesOutsideTheQuota(t *testing.T) {
	o := simulate(t, oneCore, queue("counted", groups(group("pods", "one 2"))),
		job("a", "cpu: 1, memory: 1Gi").pods(2), job("nothing", ""), job("three", "").in("counted").pods(3))

	assert.Equal(t, []string{"a Inadmissible ResourceUnavailable", "nothing Admitted WithinQuota", "three WaitingForQuota ExceedsMaxQuota"}, o.verdicts())
	assert.Equal(t, "resource memory unavailable in ClusterQueue", o.job("a").Detail)
	assert.Equal(t, map[string]string{"memory": "2Gi"}, o.job("a").MissingQuota)
	assert.Empty(t, o.job("nothing").Flavors)
	assert.Equal(t, map[string]string{"pods": "1"}, o.job("three").MissingQuota)
}

func TestWhichWorkloadsAreUsage(t *testing.T) {
	held := strings.Replace(usage("w", "q", "one", 4), "count: 1", "count: 4", 1)
	for name, c := range map[string]struct{ workload, missing string }{
		"admitted":      {held, "4"},
		"only reserved": {strings.Replace(held, "type: Admitted", "type: Other", 1), "4"},
		"reclaimable":   {held + "\n  reclaimablePods: [{name: main, count: 3}]", "1"},
		"finished":      {strings.Replace(held, "type: Admitted", "type: Finished", 1), ""},
		"deactivated":   {strings.Replace(held, "queueName:", "active: false, queueName:", 1), ""},
		"not reserved":  {strings.Replace(held, "type: QuotaReserved", "type: Other", 1), ""},
	} {
		o := simulate(t, flavor("one"), queue("q", cpus("one 4")), c.workload, job("a", "cpu: 4"))

		assert.Equal(t, c.missing, o.job("a").MissingQuota["cpu"], name)
	}
}

func TestARunningJobIsChargedOnce(t *testing.T) {
	input := []any{
		flavor("one", "nodeLabels: {type: one}"), flavor("two", "nodeLabels: {type: two}"), queue("q", cpus("one 1", "two 2")),
		job("b", "cpu: 1"), job("c", "cpu: 1"), job("d", "cpu: 1"), job("a", "cpu: 1").running().podSpec("nodeSelector: {type: two}"),
	}
	for _, o := range []outcome{simulate(t, input...), simulate(t, append(input, usage("a", "q", "two", 1))...)} {
		assert.Equal(t, []string{"b Admitted WithinQuota", "c Admitted WithinQuota", "d WaitingForQuota QuotaInUse", "a Admitted AlreadyAdmitted"}, o.verdicts())
		assert.Equal(t, "two", o.job("a").Flavors["cpu"])
		assert.Len(t, o.Workloads, 3)
	}
}

func TestStopPolicies(t *testing.T) {
	for policy, want := range map[string][]string{
		"Hold":         {"a Admitted AlreadyAdmitted", "b WaitingForQuota QuotaInUse"},
		"HoldAndDrain": {"a Inadmissible Stopped", "b Admitted Borrowing"},
	} {
		o := simulate(t, fourCores, node(0, "cpu: 4"), flavor("one"), queue("q", inCohort, cpus("one 4"), "stopPolicy: "+policy), queue("peer", inCohort, cpus("one 0")),
			job("a", "cpu: 4").running(), usage("a", "q", "one", 4), job("b", "cpu: 4").in("peer"),
			pod("name: a-x, ownerReferences: [{kind: Job, name: a, controller: true}]", "cpu: 4", "nodeName: node-0"))

		assert.Equal(t, want, o.verdicts())
		assert.Empty(t, o.ScaleUps, "a drained Job frees its node")
	}
}

func TestPreemptionIsReportedAndLaterVerdictsAreUncertain(t *testing.T) {
	o := simulate(t, flavor("one"), queue("q", inCohort, cpus("one 4"), "preemption: {reclaimWithinCohort: Any}"), queue("peer", inCohort, cpus("one 0")),
		queue("apart", cpus("one 1")), usage("w", "peer", "one", 3), job("a", "cpu: 4"), job("b", "cpu: 1"), job("c", "cpu: 1").in("apart"))

	assert.Equal(t, []string{"a NeedsPreemption Reclaim", "b Admitted WithinQuota", "c Admitted WithinQuota"}, o.verdicts())
	assert.Equal(t, map[string]string{"cpu": "3"}, o.job("a").MissingQuota)
	assert.Equal(t, []bool{false, true, false}, []bool{o.job("a").Uncertain, o.job("b").Uncertain, o.job("c").Uncertain})
}

func TestNeverFitsIsForPodsThatNoLimitHoldsBack(t *testing.T) {
	o := simulate(t, fourCores, nodeGroup("full", "maxSize: 0", "capacity: {cpu: 8}"), flavor("one"), queue("q", cpus("one 99")),
		job("fits", "cpu: 4"), job("limited", "cpu: 8"), job("never", "cpu: 9"))

	assert.Equal(t, []bool{false, false, true}, []bool{o.job("fits").NeverFits, o.job("limited").NeverFits, o.job("never").NeverFits})
}
