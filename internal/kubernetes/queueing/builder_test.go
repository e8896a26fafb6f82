package queueing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// The builders return YAML documents. Their further arguments are fields, in flow style.

func fields(list []string) string { return strings.Join(list, ", ") }

func kueueObject(kind, name string, rest ...string) string {
	return fmt.Sprintf("apiVersion: kueue.x-k8s.io/v1beta2\nkind: %s\nmetadata: {name: %s}\n%s", kind, name, strings.Join(rest, "\n"))
}

func flavor(name string, spec ...string) string {
	return kueueObject("ResourceFlavor", name, "spec: {"+fields(spec)+"}")
}

// queue is a ClusterQueue for all namespaces, and a LocalQueue of the same name.
func queue(name string, spec ...string) string {
	return kueueObject("ClusterQueue", name, "spec: {namespaceSelector: {}, "+fields(spec)+"}") + "\n---\n" +
		kueueObject("LocalQueue", name, "spec: {clusterQueue: "+name+"}")
}

func groups(list ...string) string { return "resourceGroups: [" + fields(list) + "]" }

// group takes each flavor as its name and nominal quota, and perhaps limits: "one 4, borrowingLimit: 1".
func group(resource string, flavors ...string) string {
	quotas := make([]string, len(flavors))
	for i, text := range flavors {
		name, quota, _ := strings.Cut(text, " ")
		quotas[i] = fmt.Sprintf("{name: %s, resources: [{name: %s, nominalQuota: %s}]}", name, resource, quota)
	}
	return fmt.Sprintf("{coveredResources: [%s], flavors: [%s]}", resource, fields(quotas))
}

func cpus(flavors ...string) string { return groups(group("cpu", flavors...)) }

func checks(rules ...string) string {
	for i, rule := range rules {
		rules[i] = "{name: " + rule + "}"
	}
	return "admissionChecksStrategy: {admissionChecks: [" + fields(rules) + "]}"
}

func check(name, controller string, trueConditions ...string) string {
	for i, condition := range trueConditions {
		trueConditions[i] = "{type: " + condition + ", status: 'True'}"
	}
	return kueueObject("AdmissionCheck", name,
		"spec: {controllerName: "+controller+", parameters: {name: config}}", "status: {conditions: ["+fields(trueConditions)+"]}")
}

func priorityClass(name string, value int) string {
	return kueueObject("WorkloadPriorityClass", name, fmt.Sprint("value: ", value))
}

// usage is an admitted Workload of priority 0, which belongs to the Job of its name if there is one.
func usage(name, queue, flavor string, cpu int) string {
	return kueueObject("Workload", name+", ownerReferences: [{kind: Job, name: "+name+", controller: true}]",
		"spec: {queueName: "+queue+", podSets: [{name: main, count: 1}]}",
		"status:\n  conditions: [{type: QuotaReserved, status: 'True'}, {type: Admitted, status: 'True'}]",
		fmt.Sprintf("  admission: {clusterQueue: %s, podSetAssignments: [{name: main, flavors: {cpu: %s}, resourceUsage: {cpu: %d}}]}", queue, flavor, cpu))
}

func nodeGroup(name, spec, template string) string {
	return fmt.Sprintf("apiVersion: scaleupsim/v1\nkind: NodeGroup\nmetadata: {name: %s}\nspec: {%s, template: {%s}}", name, spec, template)
}

func args(list ...string) string {
	return "apiVersion: scaleupsim/v1\nkind: Autoscaler\nspec: {args: [" + fields(list) + "]}"
}

type jobBuilder struct {
	name, resources                              string
	suspended                                    bool
	metadata, labels, specFields, pod, statusSet []string
}

// job is suspended, in the queue q, and has one pod.
func job(name, requests string) jobBuilder {
	return jobBuilder{name: name, resources: "requests: {" + requests + "}", suspended: true}.in("q")
}

func (b jobBuilder) in(queue string) jobBuilder {
	b.labels = []string{"kueue.x-k8s.io/queue-name: " + queue}
	return b
}

func (b jobBuilder) priority(class string) jobBuilder {
	b.labels = []string{b.labels[0], "kueue.x-k8s.io/priority-class: " + class}
	return b
}

func (b jobBuilder) unqueued() jobBuilder              { b.labels = nil; return b }
func (b jobBuilder) unsuspended() jobBuilder           { b.suspended = false; return b }
func (b jobBuilder) meta(list ...string) jobBuilder    { b.metadata = list; return b }
func (b jobBuilder) spec(list ...string) jobBuilder    { b.specFields = list; return b }
func (b jobBuilder) podSpec(list ...string) jobBuilder { b.pod = list; return b }
func (b jobBuilder) status(list ...string) jobBuilder  { b.statusSet = list; return b }
func (b jobBuilder) pods(count int) jobBuilder         { return b.spec(fmt.Sprint("parallelism: ", count)) }

const startTime = "startTime: '2026-01-01T00:00:00Z'"

func (b jobBuilder) running() jobBuilder {
	return b.unsuspended().meta("uid: u1").status(startTime, "active: 1")
}

func (b jobBuilder) String() string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %s, labels: {%s}, %s}
spec: {suspend: %t, template: {spec: {containers: [{name: main, resources: {%s}}], %s}}, %s}
status: {%s}`, b.name, fields(b.labels), fields(b.metadata), b.suspended, b.resources, fields(b.pod), fields(b.specFields), fields(b.statusSet))
}

func read(t *testing.T, documents ...any) *objects.Store {
	t.Helper()
	var text strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&text, "---\n%s\n", document)
	}
	var store objects.Store
	require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in.yaml", []byte(text.String()))))
	return &store
}

type outcome struct {
	*run.Outcome
	scenario *run.Prepared
	t        *testing.T
}

// simulate runs the documents, and checks that every pending pod is in exactly one list.
func simulate(t *testing.T, documents ...any) outcome {
	t.Helper()
	built, err := run.Prepare(t.Context(), read(t, documents...), nil)
	require.NoError(t, err)
	result, err := built.Outcome(t.Context(), result.Extras{})
	require.NoError(t, err)

	listed := testcluster.ListedPods(mirror.As[*orchestrator.Result](result.Result))
	var pending []string
	for _, pod := range built.Input.Cluster.Pods {
		if kube.NodeOf(pod) == "" {
			pending = append(pending, kube.Key(pod))
		}
	}
	require.Equal(t, slices.Sorted(slices.Values(pending)), slices.Sorted(slices.Values(listed)))
	require.Len(t, listed, result.PendingPods)
	return outcome{result, built, t}
}

func (o outcome) job(name string) queueing.Job {
	o.t.Helper()
	at := slices.IndexFunc(o.Jobs, func(j queueing.Job) bool { return strings.HasSuffix(j.Name, "/"+name) })
	require.GreaterOrEqual(o.t, at, 0, "no Job %s among %v", name, o.Jobs)
	return o.Jobs[at]
}

// verdicts has a line for each Job: its name, state and reason.
func (o outcome) verdicts() []string {
	var lines []string
	for _, j := range o.Jobs {
		lines = append(lines, fmt.Sprintf("%s %s %s", strings.TrimPrefix(j.Name, "default/"), j.State, j.Reason))
	}
	return lines
}

func (o outcome) pod(name string) *v1.Pod {
	o.t.Helper()
	pods := o.scenario.Input.Cluster.Pods
	at := slices.IndexFunc(pods, func(pod *v1.Pod) bool { return pod.Name == name })
	require.GreaterOrEqual(o.t, at, 0, "no pod %s", name)
	return pods[at]
}

func (o outcome) added() map[string]int {
	added := map[string]int{}
	for _, scaleUp := range o.ScaleUps {
		added[scaleUp.NodeGroup] = scaleUp.NewSize - scaleUp.CurrentSize
	}
	return added
}

func (o outcome) warned() string { return strings.Join(o.Warnings, "\n") }
