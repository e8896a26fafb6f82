package apiserver

import (
	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	storageutil "k8s.io/kubernetes/pkg/apis/storage/util"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// VolumeClaim returns a shallow copy of a new claim, with the default class or bound to the volume that it names.
func (a *Admitter) VolumeClaim(claim *v1.PersistentVolumeClaim) *v1.PersistentVolumeClaim {
	claim = new(*claim)
	if name := claim.Spec.VolumeName; name != "" && a.store.Find("", "PersistentVolume", "", name) != nil {
		claim.Annotations = labels.Merge(claim.Annotations, labels.Set{volume.AnnBindCompleted: "yes"})
	} else if name == "" && claim.Spec.StorageClassName == nil {
		claim.Spec.StorageClassName = a.defaultStorageClass
	}
	return claim
}

// TakeClaim admits a volume claim that is new or grows, and charges it to its namespace's quotas.
func (a *Admitter) TakeClaim(claim *v1.PersistentVolumeClaim, quotas Quotas) Denial {
	if denial := a.ClaimDenial(claim); denial.Refuses() {
		return denial
	}
	return quotas.Take(claim)
}

// ClaimDenial is that of the LimitRanges, which may bound a claim's size.
func (a *Admitter) ClaimDenial(claim *v1.PersistentVolumeClaim) Denial {
	internal := &core.PersistentVolumeClaim{}
	_ = coredefaults.Convert_v1_PersistentVolumeClaim_To_core_PersistentVolumeClaim(claim, internal, nil) // It only copies fields.
	return denialOf(limitranger.PluginName, a.plugins().applyRanges(rangeActions.ValidateLimit, claim.Namespace, "persistentvolumeclaims", internal))
}

// defaultStorageClass names the newest that is marked so. Kubernetes' GetDefaultClass would link in gRPC and SELinux.
func defaultStorageClass(store *objects.Store) (name *string) {
	var newest metav1.Time
	for class := range objects.Each[*storagev1.StorageClass](store) {
		if storageutil.IsDefaultAnnotation(class.ObjectMeta) && (name == nil || newest.Before(&class.CreationTimestamp)) {
			name = &class.Name
			newest = class.CreationTimestamp
		}
	}
	return name
}
