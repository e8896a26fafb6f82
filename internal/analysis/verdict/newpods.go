package verdict

import (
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
	if q.source.Controllers == nil {
		return
	}
	for _, pod := range q.source.Controllers.NewBarePods() {
		if pod.Spec.NodeName != "" {
			q.admit(kube.Workload(pod), pod, 1)
		}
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
		q.admit(workload, sample, len(made))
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

// admit is examineAdmission for the pods of a run, which a class that the dump lacks may help to a node.
func (q *inquiry) admit(workload string, pod *v1.Pod, count int) {
	for _, class := range q.examineAdmission(workload, pod, count) {
		q.diagnostics.Add(class.notDumped(workload))
	}
}

// examineAdmission is for pods that are yet to be created. It returns their classes of which the dump cannot tell.
func (q *inquiry) examineAdmission(workload string, pod *v1.Pod, count int) []reference {
	refusals, unknown := q.refusalsOf(pod)
	for _, why := range refusals {
		q.add(diag.NotCreated.New(diag.Workload(workload), "the pods of %s are refused: %s", workload, why), count)
	}
	return unknown
}

func (q *inquiry) refusalsOf(pod *v1.Pod) (refusals []string, unknown []reference) {
	owners := q.source.Controllers
	if name := owners.Admitter().RefusingRange(pod); name != "" {
		refusals = append(refusals, "they are outside LimitRange "+name)
	}
	for _, class := range classesOf(pod) {
		switch {
		case q.has(class):
		case owners.Describes(class.kind):
			refusals = append(refusals, "there is no "+class.String())
		case class.kind != "PriorityClass" || pod.Spec.Priority == nil: // The dump's pods may show a class's priority.
			unknown = append(unknown, class)
		}
	}
	return refusals, unknown
}
