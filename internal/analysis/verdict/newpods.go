package verdict

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// examineNewPods looks for what keeps a pod from being bound, and that a run does not heed.
func (q *inquiry) examineNewPods() {
	unusual := parallel.Filter(q.history.Pods.All(), func(pod *v1.Pod) bool {
		spec := &pod.Spec
		refers := spec.PriorityClassName != "" || spec.RuntimeClassName != nil || kube.HasSchedulingVolume(spec) || len(spec.ResourceClaims) > 0
		return refers || !q.isSimulatedScheduler(pod) || spec.SchedulingGroup != nil
	})
	for workload, pods := range inOrder(unusual) {
		q.examine(workload, pods)
	}
	if q.source.Workloads == nil {
		return
	}
	for _, pod := range q.source.Workloads.NewBarePods() {
		if pod.Spec.NodeName != "" {
			q.doubtClasses(kube.Workload(pod), pod)
		}
	}
}

// examine takes some pods of one workload.
func (q *inquiry) examine(workload string, pods []*v1.Pod) {
	pods = slices.DeleteFunc(pods, func(pod *v1.Pod) bool { return pod.DeletionTimestamp != nil })
	if len(pods) == 0 {
		return
	}
	made := slices.DeleteFunc(slices.Clone(pods), q.isFromTheDump)
	sample := pods[0]
	if len(made) > 0 {
		sample = made[len(made)-1]
		q.doubtClasses(workload, sample)
	}
	q.examineScheduler(workload, sample, len(pods), len(made) > 0)
	q.examineClaims(workload, pods)
	q.examineNewClaims(workload, sample)
	if sample.Spec.SchedulingGroup != nil {
		q.diagnostics.Add(diag.NotSimulated.New(diag.Workload(workload), "%s is scheduled as a group, and gang scheduling is not simulated", workload))
	}
}

// isFromTheDump reports whether an API server has admitted the pod. So it has for an input that was not read from files.
func (q *inquiry) isFromTheDump(pod *v1.Pod) bool {
	return q.source.Workloads == nil || kube.IsBuffer(pod) || q.dumped(pod) != nil
}

// dumped is the pod as the dump has it, or nil.
func (q *inquiry) dumped(pod *v1.Pod) *v1.Pod {
	entry := q.source.Workloads.Store().Find("", "Pod", pod.Namespace, pod.Name)
	if entry == nil || !entry.FromCluster || entry.Object.GetUID() != pod.UID {
		return nil
	}
	return entry.Object.(*v1.Pod)
}

// doubtClasses is for the pods of a run, which a class that the dump lacks may help to a node.
func (q *inquiry) doubtClasses(workload string, pod *v1.Pod) {
	for _, class := range q.unknownClasses(pod) {
		q.diagnostics.Add(class.notDumped(workload))
	}
}

// unknownClasses are those of a new pod of which the dump cannot tell. Admission has refused one that does not exist.
func (q *inquiry) unknownClasses(pod *v1.Pod) []reference {
	return slices.DeleteFunc(classesOf(pod), func(class reference) bool {
		shownByPods := class.kind == "PriorityClass" && pod.Spec.Priority != nil
		return q.has(class) || q.source.Workloads.Describes(class.kind) || shownByPods
	})
}
