package queueing_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

var (
	serving   = args("--enable-provisioning-requests", "--until-stable")
	fourCores = nodeGroup("g", "maxSize: 5, pricePerHour: 0.1, nodeSelector: {pool: g}", "capacity: {cpu: 4, memory: 16Gi}")
)

func node(number int, capacity string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Node\nmetadata: {name: node-%d, labels: {pool: g}}\nstatus: {capacity: {%s}}", number, capacity)
}

func pod(metadata, requests string, spec ...string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {%s}\nspec: {containers: [{name: main, resources: {requests: {%s}}}], %s}", metadata, requests, fields(spec))
}

// request is a ProvisioningRequest after its PodTemplate.
func request(name, class string, count int, requests string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: PodTemplate
metadata: {name: %[1]s}
template: {spec: {containers: [{name: main, resources: {requests: {%[4]s}}}]}}
---
apiVersion: autoscaling.x-k8s.io/v1
kind: ProvisioningRequest
metadata: {name: %[1]s}
spec: {provisioningClassName: %[2]s, podSets: [{count: %[3]d, podTemplateRef: {name: %[1]s}}]}`, name, class, count, requests)
}

// provisionedQueue is the queue q, whose check sends requests of a class.
func provisionedQueue(quota int, class string, config ...string) string {
	return flavor("one") + "\n---\n" + queue("q", cpus(fmt.Sprint("one ", quota)), checks("nodes")) + "\n---\n" +
		check("nodes", kueue.ProvisioningController) + "\n---\n" +
		kueueObject("ProvisioningRequestConfig", "config", "spec: {provisioningClassName: "+class+", "+fields(config)+"}")
}

func TestEachRequestBooksItsRoomBeforeTheNext(t *testing.T) {
	o := simulate(t, serving, fourCores, provisionedQueue(100, provisioning.AtomicScaleUp),
		job("small", "cpu: 1").pods(3), job("large", "cpu: 4").pods(2), job("filler", "cpu: 1"), job("vast", "cpu: 4").pods(3), job("last", "cpu: 2"),
		pod("name: ordinary", "cpu: 3"))

	assert.Equal(t, []string{
		"small Admitted CapacityIsProvisioned", "large Admitted CapacityIsProvisioned", "filler Admitted CapacityIsFound",
		"vast WaitingForCapacity CapacityIsNotFound", "last Admitted CapacityIsProvisioned",
	}, o.verdicts())
	assert.Equal(t, []decision.ScaleUp{{NodeGroup: "g", CurrentSize: 0, NewSize: 5, MaxSize: 5}}, o.ScaleUps)
	assert.Equal(t, map[string]int{"g": 5}, o.FinalSizes)
	assert.InDelta(t, 0.5, *o.HourlyCost, 1e-9)
	assert.Len(t, o.Loops, 4)
	assert.Zero(t, o.NodeGroups[0].TargetSize)
	assert.Equal(t, 8, o.PendingPods)
	assert.False(t, o.job("vast").NeverFits)
	assert.Equal(t, provisioning.AtomicScaleUp, o.pod("small-0").Annotations[provisioning.ClassAnnotation])
}

func TestAnUnprovisionedJobKeepsItsQuota(t *testing.T) {
	o := simulate(t, serving, fourCores, provisionedQueue(8, provisioning.AtomicScaleUp), job("wide", "cpu: 8"), job("next", "cpu: 1"))

	assert.Equal(t, []string{"wide WaitingForCapacity CapacityIsNotFound", "next WaitingForQuota QuotaInUse"}, o.verdicts())
	assert.True(t, o.job("wide").NeverFits)
	assert.Equal(t, decision.ScaleUpNoOptionsAvailable, o.Verdict)
}

func TestCheckCapacityNeverAddsNodes(t *testing.T) {
	o := simulate(t, serving, fourCores, node(0, "cpu: 4"), provisionedQueue(100, provisioning.CheckCapacity), job("a", "cpu: 3"), job("b", "cpu: 3"))

	assert.Equal(t, []string{"a Admitted CapacityIsFound", "b WaitingForCapacity CapacityIsNotFound"}, o.verdicts())
	assert.Equal(t, []string{"default/a-0"}, o.PodsFitExistingNodes)
	assert.Empty(t, o.ScaleUps)
}

func TestAFailedRequestGivesItsQuotaToTheNextJob(t *testing.T) {
	o := simulate(t, serving, fourCores, node(0, "cpu: 4"), provisionedQueue(8, provisioning.CheckCapacity),
		job("a", "cpu: 4").pods(2).meta("annotations: {provreq.kueue.x-k8s.io/noRetry: 'true'}"), job("b", "cpu: 3"))

	assert.Equal(t, []string{"a Inadmissible CapacityIsNotFound", "b Admitted CapacityIsFound"}, o.verdicts())
}

func TestRequestsThatGetNoAnswer(t *testing.T) {
	o := simulate(t, fourCores, provisionedQueue(8, provisioning.AtomicScaleUp), job("a", "cpu: 1"), request("r", provisioning.AtomicScaleUp, 1, "cpu: 1"))
	assert.Equal(t, []string{"a WaitingForCapacity ProvisioningRequestsDisabled"}, o.verdicts())
	assert.Contains(t, o.warned(), "ProvisioningRequest r: gets no answer: the autoscaler serves none without --enable-provisioning-requests")
	assert.Empty(t, o.ScaleUps)

	o = simulate(t, serving, fourCores, provisionedQueue(8, "example.com/queued"), job("a", "cpu: 1"))
	assert.Equal(t, []string{"a WaitingForCapacity UnknownProvisioningClass"}, o.verdicts())
	assert.Empty(t, o.ScaleUps)
}

func TestUnmanagedResourcesPassTheCheckAtOnce(t *testing.T) {
	o := simulate(t, serving, fourCores, provisionedQueue(100, provisioning.AtomicScaleUp, "managedResources: [nvidia.com/gpu]"), job("a", "cpu: 4").pods(6))

	assert.Equal(t, []string{"a Admitted WithinQuota"}, o.verdicts())
	assert.Equal(t, map[string]int{"g": 5}, o.added(), "ordinary pods are not all or nothing")
}

func TestAProvisionedRequestKeepsItsRoomForTenMinutes(t *testing.T) {
	booked := request("old", provisioning.CheckCapacity, 1, "cpu: 4") +
		"\nstatus: {conditions: [{type: Provisioned, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}]}"
	for now, want := range map[string]map[string]int{"00:09": {"g": 1}, "00:11": {}} {
		o := simulate(t, args("--enable-provisioning-requests", "'--now=2026-01-01T"+now+":00Z'"), fourCores, node(0, "cpu: 4"),
			request("new", provisioning.AtomicScaleUp, 1, "cpu: 4"), booked)

		assert.Equal(t, want, o.added(), now)
	}
}

func TestAPodThatConsumesARequestCausesNoScaleUp(t *testing.T) {
	consumer := pod("name: p, annotations: {"+kube.ConsumeAnnotation+": r}", "cpu: 1")

	o := simulate(t, serving, fourCores, consumer)
	assert.Equal(t, []result.IgnoredPods{{Pods: []string{"default/p"}, Reason: "ProvisioningRequest"}}, o.PodsIgnored)
	assert.Empty(t, o.ScaleUps)
	assert.Equal(t, map[string]int{"g": 1}, simulate(t, fourCores, consumer).added(), "without the feature it is an ordinary pod")
}

func TestRequestsAreServedAnewWhenTheOptionsChange(t *testing.T) {
	o := simulate(t, serving, fourCores, provisionedQueue(100, provisioning.AtomicScaleUp), job("a", "cpu: 4").pods(3))

	limited := *o.scenario
	limited.Options.MaxNodesTotal = 2
	got, err := limited.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	assert.Equal(t, provisioning.CapacityIsNotFound, got.Jobs[0].Reason)
	assert.Zero(t, got.PendingPods)

	again, err := o.scenario.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)
	again.Finished = o.Finished
	assert.Equal(t, o.Outcome, again)
}
