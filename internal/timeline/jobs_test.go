package timeline_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// batchJob has pods that each fill a node.
func batchJob(name, metadata, spec string) string {
	return `{apiVersion: batch/v1, kind: Job, metadata: {name: ` + name + `, ` + metadata + `},
	  spec: {template: {spec: ` + in.PodSpec("3", "restartPolicy: Never") + `}, ` + spec + `}}`
}

func queuedJob(name, spec string) string {
	return batchJob(name, "labels: {kueue.x-k8s.io/queue-name: team}", "suspend: true, "+spec)
}

// teamQueue has quota for some such pods on the group g, and for more on the group spare.
func teamQueue(pods, sparePods int) string {
	const kueue = "---\n{apiVersion: kueue.x-k8s.io/v1beta2, "
	return fmt.Sprintf(kueue+`kind: ResourceFlavor, metadata: {name: g}, spec: {nodeLabels: {pool: g}}}
`+kueue+`kind: ResourceFlavor, metadata: {name: spare}, spec: {nodeLabels: {pool: spare}}}
`+kueue+`kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: team}}
`+kueue+`kind: ClusterQueue, metadata: {name: team}, spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], flavors: [
	  {name: g, resources: [{name: cpu, nominalQuota: %d}]}, {name: spare, resources: [{name: cpu, nominalQuota: %d}]}]}]}}`, 3*pods, 3*sparePods)
}

func TestJobsFinish(t *testing.T) {
	const minute = 60
	holder := `{apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: other}, spec: {queueName: team, podSets: [{name: main, count: 1}]},
	  status: {admission: {clusterQueue: team, podSetAssignments: [{name: main, flavors: {cpu: g}, resourceUsage: {cpu: 3}}]},
	  conditions: [{type: QuotaReserved, status: "True"}, {type: Admitted, status: "True"}]}}`
	dumpedPod := in.Pod("a-x", "3", "ownerReferences: [{apiVersion: batch/v1, kind: Job, name: a, uid: a, controller: true}]", "nodeName: n1")
	for name, c := range map[string]struct {
		args       string
		documents  []string
		state      verdict.State
		seconds    float64
		unfinished []string
	}{
		"one larger than its group is late":  {documents: []string{batchJob("a", "", "parallelism: 5, completions: 5")}, seconds: 15 * minute},
		"completions beyond the parallelism": {documents: []string{batchJob("a", "", "parallelism: 1, completions: 4")}, seconds: 20 * minute},
		"each index runs once": {
			documents: []string{batchJob("a", "", "parallelism: 2, completions: 3, completionMode: Indexed, backoffLimitPerIndex: 1")}, seconds: 10 * minute,
		},
		"a work queue ends with its first pods":   {documents: []string{batchJob("a", "", "parallelism: 2")}, seconds: 5 * minute},
		"the time runs from when a pod is ready":  {args: "--pod-start-time=45s", documents: []string{batchJob("a", "", "")}, seconds: 5*minute + 45},
		"a pod of the dump gets the whole time":   {documents: []string{batchJob("a", "", "completions: 2"), dumpedPod}, seconds: 10 * minute},
		"and so does one whose Job is not dumped": {documents: []string{dumpedPod}, seconds: 5 * minute},
		"another workload gets the room": {
			documents: []string{batchJob("a", "", "parallelism: 2"), in.Deployment("web", "2", "3", "")}, seconds: 5 * minute,
		},
		"a deadline passes": {
			documents: []string{batchJob("a", "", "completions: 3, activeDeadlineSeconds: 400")}, state: verdict.Fail, seconds: 10 * minute, unfinished: []string{"default/a"},
		},
		"and so does that of a Job of the dump": {
			documents: []string{batchJob("a", "uid: a", "completions: 3, activeDeadlineSeconds: 400")}, state: verdict.Fail, seconds: 10 * minute, unfinished: []string{"default/a"},
		},
		"a pod's own deadline is shorter than its work": {
			documents: []string{strings.Replace(batchJob("a", "", ""), "restartPolicy:", "activeDeadlineSeconds: 60, restartPolicy:", 1)},
			state:     verdict.Fail, seconds: 5 * minute, unfinished: []string{"default/a"},
		},
		"a pod that fits nowhere is still stuck": {
			documents: []string{batchJob("a", "", ""), in.Pod("huge", "9", "", "")}, state: verdict.Fail, seconds: 5 * minute,
		},
		"the simulated time ends first": {
			args: "--max-simulated-time=12m", documents: []string{batchJob("a", "", "parallelism: 9, completions: 9")},
			state: verdict.Unknown, seconds: 10 * minute, unfinished: []string{"default/a"},
		},
		"queued Jobs take turns": {documents: []string{teamQueue(1, 0), queuedJob("a", ""), queuedJob("b", ""), queuedJob("c", "")}, seconds: 15 * minute},
		"the last pods of one leave quota for the next": {
			documents: []string{teamQueue(2, 0), queuedJob("a", "parallelism: 2, completions: 3"), queuedJob("b", "")}, seconds: 10 * minute,
		},
		"one that never runs keeps its quota": {
			documents: []string{teamQueue(1, 2), queuedJob("a", "parallelism: 2, completions: 2"), queuedJob("b", "")},
			state:     verdict.Fail, seconds: 5 * minute, unfinished: []string{"default/a"},
		},
		"quota that is never given back": {
			documents: []string{teamQueue(2, 0), holder, queuedJob("a", ""), queuedJob("b", "parallelism: 2, completions: 2")},
			state:     verdict.Unknown, seconds: 5 * minute, unfinished: []string{"default/b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := []string{in.Args("--job-time=5m, " + c.args), in.Group("g", "4", "minSize: 2, maxSize: 2"), in.Nodes("g", "n1", "n2")}
			outcome := in.Run(t, slices.Concat(cluster, c.documents)...)
			assert.Equal(t, cmp.Or(c.state, verdict.Pass), outcome.Status.State, outcome.Status.Reasons)
			assert.InDelta(t, c.seconds, outcome.Batch.Seconds, 0)
			assert.Equal(t, c.unfinished, outcome.Batch.Unfinished)
		})
	}
}

func TestALaterJobRunsInTheFlavorThatIsFreed(t *testing.T) {
	outcome := in.Run(t, in.Args("--job-time=5m, --runs=2"), in.Group("g", "4", "maxSize: 9"), in.Group("spare", "4", "maxSize: 9"), teamQueue(1, 1),
		queuedJob("long", "completions: 9"), queuedJob("short", ""), queuedJob("later", ""))
	require.Equal(t, verdict.Pass, outcome.Status.State, outcome.Status.Reasons)

	later := outcome.Jobs[2]
	assert.Equal(t, queueing.Admitted, later.State)
	assert.Equal(t, map[string]string{"cpu": "spare"}, later.Flavors)
	assert.InDelta(t, 315, later.AdmittedSeconds, 5)
	assert.Equal(t, 2, outcome.Finished.History.Nodes, "it takes the node that is freed")
	for _, pod := range outcome.Finished.History.Pods.All() {
		if pod.Name == "later-0" {
			assert.Equal(t, map[string]string{"pool": "spare"}, pod.Spec.NodeSelector)
		}
	}
	assert.Contains(t, outcome.PodsTriggeredScaleUp, "default/later-0")
}

func TestNodeHoursCountEachNodeWhileItIsThere(t *testing.T) {
	outcome := in.Run(t, in.Args("--job-time=1h, --node-boot-time=30m"), in.Group("g", "4", "minSize: 1, maxSize: 2, pricePerHour: 2"), in.Nodes("g", "n1"),
		batchJob("a", "", "parallelism: 2, completions: 2"))
	assert.InDelta(t, 90*60, outcome.Batch.Seconds, 0)

	// The first node goes ten minutes after its pod has finished, and the second is there for an hour.
	assert.InDelta(t, 70.0/60+1, outcome.Batch.NodeHours, 0.01)
	assert.InDelta(t, 2*outcome.Batch.NodeHours, *outcome.Batch.Cost, 0.001)
}
