package apiserver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourceapi "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storageutil "k8s.io/kubernetes/pkg/apis/storage/util"
	jobutil "k8s.io/kubernetes/pkg/controller/job/util"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// checkNeeds reports the deleted objects that an object which stays refers to.
// That is a failure for a workload, whose next pod cannot run. For any other it is a doubt.
func (d *deletion) checkNeeds(entry *objects.Entry) {
	report := func(kind *diag.Kind, needs []objectKey) {
		for _, need := range needs {
			if d.gone.Has(need) {
				subject := entry.Subject()
				d.diagnostics.AddNew(kind.New(subject, "%s %s is deleted, and %s still needs it", need.kind, need.name, subject.Name).On(need.name))
			}
		}
	}
	report(diag.DeletionNotSimulated, d.indirectNeeds(entry.Object))
	spec, makesPods := specOf(entry)
	namespace := entry.Object.GetNamespace()
	templates := customTemplates(d.store, entry)
	for _, set := range slices.Sorted(maps.Keys(templates)) {
		report(diag.DeletionNotSimulated, configsOf(&templates[set].Spec, namespace))
	}
	if spec != nil && !d.hasTemplateAbove(entry) && !d.hasCustomTemplateAbove(entry) { // Something outside the input may make these again.
		report(diag.DeletionNotSimulated, configsOf(spec, namespace))
	}
	switch {
	case spec == nil || d.hasTemplateAbove(entry):
	case makesPods:
		report(diag.StillNeeded, slices.Concat(neededForAdmission(spec, namespace), d.claimsOf(spec, namespace)))
	case entry.Kind == "Pod" && metav1.GetControllerOfNoCopy(entry.Object) == nil: // It has been admitted, and nothing will make it again.
		report(diag.DeletionNotSimulated, d.claimsOf(spec, namespace))
	default:
		report(diag.DeletionNotSimulated, slices.Concat(neededForAdmission(spec, namespace), d.claimsOf(spec, namespace)))
	}
}

// specOf is nil for what has no pods, or has finished. makesPods is false for a pod, and for a workload that is scaled to 0.
func specOf(entry *objects.Entry) (spec *v1.PodSpec, makesPods bool) {
	if pod, is := entry.Object.(*v1.Pod); is && !kube.Finished(pod) {
		return &pod.Spec, false
	}
	template := objects.AnyTemplateOf(entry.Object)
	job, isJob := entry.Object.(*batchv1.Job)
	if template == nil || isJob && jobutil.IsJobFinished(job) {
		return nil, false
	}
	return &template.Spec, ptr.Deref(objects.ReplicasOf(entry.Object), 1) > 0
}

// hasCustomTemplateAbove is for a ReplicaSet or a pod of a kind such as a Rollout.
func (d *deletion) hasCustomTemplateAbove(entry *objects.Entry) bool {
	owner := metav1.GetControllerOfNoCopy(entry.Object)
	if owner == nil {
		return false
	}
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	above := d.store.Find(group, owner.Kind, entry.Object.GetNamespace(), owner.Name)
	return above != nil && len(customTemplates(d.store, above)) > 0
}

// hasTemplateAbove reports whether the object's controller is in the input. Its template then says what later pods need.
func (d *deletion) hasTemplateAbove(entry *objects.Entry) bool {
	owner := metav1.GetControllerOfNoCopy(entry.Object)
	if owner == nil {
		return false
	}
	controller := find(d.store, d.ownerKey(entry, owner))
	return controller != nil && objects.AnyTemplateOf(controller.Object) != nil
}

// neededForAdmission are the objects without which an API server refuses a pod.
func neededForAdmission(spec *v1.PodSpec, namespace string) []objectKey {
	return []objectKey{
		{"", "ServiceAccount", namespace, spec.ServiceAccountName},
		{schedulingv1.GroupName, "PriorityClass", "", spec.PriorityClassName},
		{nodev1.GroupName, "RuntimeClass", "", ptr.Deref(spec.RuntimeClassName, "")},
	}
}

func (d *deletion) claimsOf(spec *v1.PodSpec, namespace string) []objectKey {
	var needs []objectKey
	for _, volume := range spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			needs = append(needs, objectKey{"", "PersistentVolumeClaim", namespace, claim.ClaimName})
		}
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			needs = append(needs, d.storageClassOf(&volume.Ephemeral.VolumeClaimTemplate.Spec))
		}
	}
	for _, claim := range spec.ResourceClaims {
		needs = append(needs,
			objectKey{resourceapi.GroupName, "ResourceClaim", namespace, ptr.Deref(claim.ResourceClaimName, "")},
			objectKey{resourceapi.GroupName, "ResourceClaimTemplate", namespace, ptr.Deref(claim.ResourceClaimTemplateName, "")})
	}
	return needs
}

// indirectNeeds are those of the objects through which pods get volumes and devices.
func (d *deletion) indirectNeeds(object metav1.Object) []objectKey {
	var needs []objectKey
	switch object := object.(type) {
	case *v1.PersistentVolumeClaim:
		if object.Spec.VolumeName == "" {
			return []objectKey{d.storageClassOf(&object.Spec)}
		}
		return []objectKey{{kind: "PersistentVolume", name: object.Spec.VolumeName}}
	case *appsv1.StatefulSet:
		first := ptr.Deref(object.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
		for _, claim := range object.Spec.VolumeClaimTemplates {
			needs = append(needs, d.storageClassOf(&claim.Spec))
			for i := range min(*object.Spec.Replicas, objects.MaxPods) {
				needs = append(needs, objectKey{"", "PersistentVolumeClaim", object.Namespace, fmt.Sprintf("%s-%s-%d", claim.Name, object.Name, first+i)})
			}
		}
	case *resourceapi.ResourceClaimTemplate:
		return deviceClassesOf(&object.Spec.Spec)
	case *resourceapi.ResourceClaim:
		return deviceClassesOf(&object.Spec)
	}
	return needs
}

// storageClassOf is, for a claim that names none, a default class: one that stays, if there is any.
func (d *deletion) storageClassOf(claim *v1.PersistentVolumeClaimSpec) objectKey {
	key := objectKey{storagev1.GroupName, "StorageClass", "", ptr.Deref(claim.StorageClassName, "")}
	if claim.StorageClassName != nil {
		return key
	}
	for _, class := range d.storageClasses {
		if storageutil.IsDefaultAnnotation(class.ObjectMeta) && (key.name == "" || d.gone.Has(key)) {
			key.name = class.Name
		}
	}
	return key
}

func deviceClassesOf(claim *resourceapi.ResourceClaimSpec) []objectKey {
	var needs []objectKey
	for _, request := range claim.Devices.Requests {
		if request.Exactly != nil {
			needs = append(needs, objectKey{resourceapi.GroupName, "DeviceClass", "", request.Exactly.DeviceClassName})
		}
		for _, alternative := range request.FirstAvailable {
			needs = append(needs, objectKey{resourceapi.GroupName, "DeviceClass", "", alternative.DeviceClassName})
		}
	}
	return needs
}
