package apiserver

import (
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// resizeErrors is the rule of the admission plugin PersistentVolumeClaimResize, which only works with informers.
// A class that is written by hand, or is in an earlier build's capture, does not tell whether it allows expansion.
func (a *applier) resizeErrors(entry, live *objects.Entry) field.ErrorList {
	claim, isClaim := entry.Object.(*v1.PersistentVolumeClaim)
	if !isClaim || live == nil || !a.served || !live.Deployed().FromCluster {
		return nil
	}
	old := live.Deployed().Object.(*v1.PersistentVolumeClaim)
	size := old.Spec.Resources.Requests.Storage()
	if size.IsZero() || claim.Spec.Resources.Requests.Storage().Cmp(*size) <= 0 || a.mayExpand(volume.GetPersistentVolumeClaimClass(old)) {
		return nil
	}
	path := field.NewPath("spec", "resources", "requests", "storage")
	return field.ErrorList{field.Forbidden(path, "a claim grows only if its StorageClass has allowVolumeExpansion")}
}

// mayExpand asks each version of the class, since a merge keeps what only the live one has.
func (a *applier) mayExpand(name string) bool {
	class := find(a.given, objectKey{storagev1.GroupName, "StorageClass", "", name})
	if class == nil {
		return name != "" && !a.dumpHas("StorageClass")
	}
	for ; class != nil; class = class.Replaced {
		if ptr.Deref(class.Object.(*storagev1.StorageClass).AllowVolumeExpansion, false) {
			return true
		}
	}
	return false
}
