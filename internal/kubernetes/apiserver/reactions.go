package apiserver

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// react does to an updated object what admission, or its controller, does at once.
func react(object, live metav1.Object) {
	switch object := object.(type) {
	case *v1.Pod:
		object.Spec.Tolerations = withTolerations(live.(*v1.Pod).Spec.Tolerations, object.Spec.Tolerations)
	case *batchv1.Job:
		keepAdmission(object, live.(*batchv1.Job))
	case *objects.CapacityBuffer:
		if !equality.Semantic.DeepEqual(object.Spec, live.(*objects.CapacityBuffer).Spec) {
			object.Status = objects.CapacityBuffer{}.Status
		}
	}
}

// keepAdmission leaves a Job running, and on its flavor, once Kueue has let it go. Its manifest still says that it is suspended.
func keepAdmission(job, live *batchv1.Job) {
	queue := live.Labels[kueue.QueueNameLabel]
	if queue == "" || ptr.Deref(live.Spec.Suspend, false) {
		return
	}
	job.Spec.Suspend = live.Spec.Suspend
	job.Labels = labels.Merge(labels.Set{kueue.QueueNameLabel: queue}, job.Labels)
	wanted := &job.Spec.Template.Spec
	running := &live.Spec.Template.Spec
	wanted.NodeSelector = labels.Merge(running.NodeSelector, wanted.NodeSelector)
	wanted.Tolerations = withTolerations(running.Tolerations, wanted.Tolerations)
}

func withTolerations(given, more []v1.Toleration) []v1.Toleration {
	all := slices.Clone(given)
	for _, toleration := range more {
		if !slices.ContainsFunc(all, func(other v1.Toleration) bool { return other.MatchToleration(&toleration) }) {
			all = append(all, toleration)
		}
	}
	return all
}
