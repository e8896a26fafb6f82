package verdict

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// examineNewPods looks for what keeps a pod from being created or bound, and that a run does not heed.
func (q *inquiry) examineNewPods() {
	limited := q.namespacesWithLimitRanges()
	var unusual []*v1.Pod
	for pod := range q.history.Pods.All() {
		spec := &pod.Spec
		refers := spec.PriorityClassName != "" || spec.RuntimeClassName != nil || len(spec.Volumes)+len(spec.ResourceClaims) > 0
		if refers || !q.isSimulatedScheduler(pod) || spec.SchedulingGroup != nil || limited.Has(pod.Namespace) {
			unusual = append(unusual, pod)
		}
	}
	for workload, pods := range inOrder(unusual) {
		q.examine(workload, pods)
	}
}

func (q *inquiry) namespacesWithLimitRanges() sets.Set[string] {
	if q.source.Controllers == nil {
		return nil
	}
	return q.source.Controllers.Admitter().LimitedNamespaces()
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
		q.examineAdmission(workload, sample, len(made))
	}
	q.examineScheduler(workload, sample, len(pods), len(made) > 0)
	q.examineClaims(workload, pods)
	if sample.Spec.SchedulingGroup != nil {
		q.diagnostics.Add(diag.NotSimulated.New(diag.Workload(workload), "%s is scheduled as a group, and gang scheduling is not simulated", workload))
	}
}

// isFromTheDump reports whether an API server has admitted the pod. So it has for an input that was not read from files.
func (q *inquiry) isFromTheDump(pod *v1.Pod) bool {
	return q.source.Controllers == nil || kube.IsBuffer(pod) || q.dumped(pod) != nil
}

// dumped is the pod as the dump has it, or nil.
func (q *inquiry) dumped(pod *v1.Pod) *v1.Pod {
	entry := q.source.Controllers.Store().Find("", "Pod", pod.Namespace, pod.Name)
	if entry == nil || !entry.Created || entry.Object.GetUID() != pod.UID {
		return nil
	}
	return entry.Object.(*v1.Pod)
}

// examineAdmission is for pods that are yet to be created.
func (q *inquiry) examineAdmission(workload string, pod *v1.Pod, count int) {
	owners := q.source.Controllers
	refuse := func(format string, args ...any) {
		q.add(diag.NotCreated.New(diag.Workload(workload), "the pods of %s are refused: %s", workload, fmt.Sprintf(format, args...)), count)
	}
	if name := owners.Admitter().RefusingRange(pod); name != "" {
		refuse("they are outside LimitRange %s", name)
	}
	for _, class := range classesOf(pod) {
		switch {
		case q.has(class):
		case owners.Describes(class.kind):
			refuse("there is no %s %s", class.kind, class.name)
		case class.kind != "PriorityClass" || pod.Spec.Priority == nil: // The dump's pods may show a class's priority.
			q.diagnostics.Add(class.notDumped(workload))
		}
	}
}
