package kube

import (
	"unsafe"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// IsCopy reports whether two values have the same bytes in memory, as when one was assigned from the other.
// They then share all that they point to. Values that are equal in any other way may give false.
func IsCopy[T any](a, b *T) bool { return bytesOf(a) == bytesOf(b) }

func bytesOf[T any](value *T) string {
	return unsafe.String((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// AreReplicas reports whether one controller has made both pods from one model, so that they schedule alike.
// It is much cheaper than a fingerprint, and may give false for pods that have the same one.
func AreReplicas(a, b *v1.Pod) bool {
	if !IsCopy(&a.OwnerReferences, &b.OwnerReferences) || metav1.GetControllerOfNoCopy(a) == nil {
		return false
	}
	return AreSelectedAlike(a, b) && IsCopy(&a.Spec, &b.Spec) && IsCopy(&a.Status, &b.Status)
}

// AreSelectedAlike is true only if no affinity term or spread constraint can tell the pods apart.
func AreSelectedAlike(a, b *v1.Pod) bool {
	return IsCopy(&a.Labels, &b.Labels) && a.Namespace == b.Namespace && a.DeletionTimestamp == b.DeletionTimestamp
}
