package benchmarks_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
)

// BenchmarkQueueAdmission takes 10,000 Jobs over 100 queues from decoded objects to Workloads, verdicts and unsuspended Jobs.
func BenchmarkQueueAdmission(b *testing.B) {
	// A Job takes 2 GPUs, and a queue brings as many of each of two flavors.
	for _, c := range []struct {
		name       string
		gpus       int
		preemption string
		want       map[queueing.State]int
	}{
		{"roomy", 100, `{}`, map[queueing.State]int{queueing.Admitted: 10_000}},
		{"tight", 60, `{}`, map[queueing.State]int{queueing.Admitted: 6000, queueing.WaitingForQuota: 4000}},
		// Queues are served by priority, so a Job that finds no room finds nobody below it either.
		{"tight-seeking-victims", 60, `{"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}`,
			map[queueing.State]int{queueing.Admitted: 6000, queueing.WaitingForQuota: 4000}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var store objects.Store
			require.NoError(b, store.Read(b.Context(), manifest.FromBytes("queues.json", queuedJobs(c.gpus, c.preemption))))
			var jobs []queueing.Job
			b.ReportAllocs()
			for b.Loop() {
				admission, err := queueing.Admit(b.Context(), &store, queueing.Options{}, &diag.List{})
				require.NoError(b, err)
				jobs = admission.Jobs(nil, &decision.Outcomes{}, nil)
			}
			states := map[queueing.State]int{}
			for _, job := range jobs {
				states[job.State]++
			}
			require.Equal(b, c.want, states)
		})
	}
}

// queuedJobs has 10 Cohorts of 10 queues, and 100 Jobs of four priorities in each queue.
func queuedJobs(gpus int, preemption string) []byte {
	const (
		queues     = 100
		cohorts    = 10
		priorities = 4
		jobs       = 10_000
	)
	var items [][]byte
	add := func(kind, name, format string, args ...any) {
		items = append(items, fmt.Appendf(nil, `{"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": %q, "metadata": {"name": %q}, %s}`,
			kind, name, fmt.Sprintf(format, args...)))
	}
	for _, flavor := range []string{"reserved", "spot"} {
		add("ResourceFlavor", flavor, `"spec": {"nodeLabels": {"capacity": %q}, "tolerations": [{"key": "gpu", "operator": "Exists"}]}`, flavor)
	}
	for i := range priorities {
		add("WorkloadPriorityClass", fmt.Sprint("priority-", i), `"value": %d`, i)
	}
	quotas := fmt.Sprintf(`[{"name": "cpu", "nominalQuota": 1000}, {"name": "memory", "nominalQuota": "4Ti"}, {"name": "nvidia.com/gpu", "nominalQuota": %d}]`, gpus)
	for i := range queues {
		name := fmt.Sprint("queue-", i)
		add("LocalQueue", name, `"spec": {"clusterQueue": %q}`, name)
		add("ClusterQueue", name, `"spec": {"cohortName": "cohort-%d", "namespaceSelector": {}, "preemption": %s, "resourceGroups": [{
			"coveredResources": ["cpu", "memory", "nvidia.com/gpu"],
			"flavors": [{"name": "reserved", "resources": %s}, {"name": "spot", "resources": %[3]s}]}]}`, i%cohorts, preemption, quotas)
	}
	for i := range jobs {
		items = append(items, fmt.Appendf(nil, `{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job-%d",
			"labels": {"kueue.x-k8s.io/queue-name": "queue-%d", "kueue.x-k8s.io/priority-class": "priority-%d"}},
			"spec": {"suspend": true, "parallelism": 2, "template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "trainer",
			"resources": {"requests": {"cpu": %d, "memory": "8Gi"}, "limits": {"nvidia.com/gpu": 1}}}]}}}}`, i, i%queues, i/queues%priorities, 1+i%3))
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(",")))
}
