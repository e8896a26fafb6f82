package verdict

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

func (q *inquiry) isSimulatedScheduler(pod *v1.Pod) bool {
	return q.history.Scheduler(pod.Spec.SchedulerName) == timeline.SchedulerSimulated
}

// examineScheduler is for a workload's pending pods. isNew says that some are not in the dump.
func (q *inquiry) examineScheduler(workload string, pod *v1.Pod, count int, isNew bool) {
	name := pod.Spec.SchedulerName
	subject := diag.Workload(workload)
	switch state := q.history.Scheduler(name); {
	case state == timeline.SchedulerSimulated:
	case state == timeline.SchedulerMissing:
		q.add(diag.NoScheduler.New(subject, "%s names the scheduler %s, which the cluster does not have", workload, name), count)
	case state == timeline.SchedulerUnseen || isNew || q.change.alters(workload) || q.source.Workloads == nil:
		q.excused.Insert(workload)
		q.add(diag.OtherScheduler.New(subject, "%s is bound by the scheduler %s, whose rules are not simulated", workload, name), count)
	}
}
