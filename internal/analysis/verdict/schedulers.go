package verdict

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// kubeSchedulerNames are its profiles that filter as the default one does.
var kubeSchedulerNames = []string{"", v1.DefaultSchedulerName, "gke.io/default-scheduler", "gke.io/optimize-utilization-scheduler"}

func (q *inquiry) isSimulatedScheduler(pod *v1.Pod) bool {
	name := pod.Spec.SchedulerName
	return slices.Contains(kubeSchedulerNames, name) || name == q.source.SchedulerName
}

// examineScheduler is for a workload's pending pods. isNew says that some are not in the dump.
func (q *inquiry) examineScheduler(workload string, pod *v1.Pod, count int, isNew bool) {
	if q.isSimulatedScheduler(pod) {
		return
	}
	name := pod.Spec.SchedulerName
	subject := diag.Workload(workload)
	atWork := q.isAtWork(name)
	switch {
	case !atWork && q.showsItsSchedulers():
		q.add(diag.NoScheduler.New(subject, "%s names the scheduler %s, which the cluster does not have", workload, name), count)
	case !atWork || isNew || q.change.alters(workload) || q.source.Controllers == nil:
		q.excused.Insert(workload)
		q.add(diag.OtherScheduler.New(subject, "%s is bound by the scheduler %s, whose rules are not simulated", workload, name), count)
	}
}

// showsItsSchedulers is false for an input without the pods that run.
func (q *inquiry) showsItsSchedulers() bool {
	return slices.ContainsFunc(q.history.Input.Cluster.Pods, func(pod *v1.Pod) bool { return pod.Spec.NodeName != "" && q.isFromTheDump(pod) })
}

// isAtWork looks for a pod that the scheduler has answered, or for one of the scheduler itself.
func (q *inquiry) isAtWork(name string) bool {
	if atWork, known := q.schedulers[name]; known {
		return atWork
	}
	q.schedulers[name] = slices.ContainsFunc(q.history.Input.Cluster.Pods, func(pod *v1.Pod) bool {
		if pod.Spec.SchedulerName == name {
			return pod.Spec.NodeName != "" || kube.Unschedulable(&pod.Status) != nil
		}
		return strings.Contains(pod.Name, "scheduler") && strings.Contains(pod.Name, name)
	})
	return q.schedulers[name]
}
