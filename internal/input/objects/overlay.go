package objects

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

const (
	// NewAnnotation says whether a DaemonSet has yet to get pods on the nodes of the input.
	NewAnnotation = apis.Group + "/new"
	// RestartAnnotation is what kubectl rollout restart puts on a template.
	RestartAnnotation = "kubectl.kubernetes.io/restartedAt"
)

// inherit keeps what kubectl apply would keep: what the cluster, and not the manifest, had put there.
func inherit(object, old metav1.Object) {
	object.SetUID(cmp.Or(object.GetUID(), old.GetUID()))
	if object.GetCreationTimestamp().Time.IsZero() {
		object.SetCreationTimestamp(old.GetCreationTimestamp())
	}
	if template := TemplateOf(object); template != nil && !metav1.HasAnnotation(template.ObjectMeta, RestartAnnotation) {
		if at, restarted := TemplateOf(old).Annotations[RestartAnnotation]; restarted {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, RestartAnnotation, at)
		}
	}
	switch object := object.(type) {
	case *appsv1.Deployment:
		if object.Status.Conditions == nil {
			object.Status.Conditions = old.(*appsv1.Deployment).Status.Conditions
		}
	case *batchv1.Job:
		if equality.Semantic.DeepEqual(object.Status, batchv1.JobStatus{}) {
			object.Status = old.(*batchv1.Job).Status
		}
	case *CapacityBuffer:
		if was := old.(*CapacityBuffer); object.Status.Replicas == nil && equality.Semantic.DeepEqual(object.Spec, was.Spec) {
			object.Status = was.Status
		}
	case *v1.PersistentVolumeClaim:
		was := old.(*v1.PersistentVolumeClaim)
		object.Spec.StorageClassName = cmp.Or(object.Spec.StorageClassName, was.Spec.StorageClassName)
		if object.Spec.VolumeName == "" || object.Spec.VolumeName == was.Spec.VolumeName {
			object.Spec.VolumeName = was.Spec.VolumeName
			object.Status = was.Status
			object.Annotations = withDefaults(object.Annotations, was.Annotations)
		}
	}
}

// markIfNew notes that a DaemonSet's manifest comes from a later source than some of the nodes.
func markIfNew(entry *Entry, afterNodes bool) {
	if set, is := entry.Object.(*appsv1.DaemonSet); is && afterNodes && !entry.Created && !metav1.HasAnnotation(set.ObjectMeta, NewAnnotation) {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, NewAnnotation, "true")
	}
}
