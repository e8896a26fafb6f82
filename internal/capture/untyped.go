package capture

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

var toMap = runtime.DefaultUnstructuredConverter.ToUnstructured

// metadataOf leaves out a UID that we made up, since one that is given means that admission is over.
func metadataOf(object metav1.Object, created bool) (map[string]any, error) {
	meta := &metav1.ObjectMeta{
		Name: object.GetName(), Namespace: object.GetNamespace(), Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
		OwnerReferences: object.GetOwnerReferences(), CreationTimestamp: object.GetCreationTimestamp(), DeletionTimestamp: object.GetDeletionTimestamp(),
	}
	if created {
		meta.UID = object.GetUID()
	}
	return toMap(meta)
}

// These say nothing when they are empty. Other empty maps stay: an empty selector selects everything.
var omittedWhenEmpty = []string{"metadata", "annotations", "resources", "strategy", "updateStrategy", "status"}

// prune takes out what says nothing, so that a person can read the rest.
func prune(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item)
		}
	case map[string]any:
		for key, child := range value {
			prune(child)
			if object, isMap := child.(map[string]any); isMap && len(object) == 0 && slices.Contains(omittedWhenEmpty, key) {
				delete(value, key)
			}
		}
	}
}
