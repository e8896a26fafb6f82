package verdict

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourceapi "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	schedulinghelpers "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// reference is an object that a pod needs. Without a name it is the default one of its kind.
type reference struct{ kind, namespace, name string }

// referredKinds has each kind's API group, and its name for kubectl.
var referredKinds = map[string]struct{ group, resource string }{
	"PriorityClass":         {schedulingv1.GroupName, "priorityclasses"},
	"RuntimeClass":          {nodev1.GroupName, "runtimeclasses"},
	"PersistentVolumeClaim": {v1.GroupName, "persistentvolumeclaims"},
	"PersistentVolume":      {v1.GroupName, "persistentvolumes"},
	"StorageClass":          {storagev1.GroupName, "storageclasses"},
	"ResourceClaim":         {resourceapi.GroupName, "resourceclaims"},
	"ResourceClaimTemplate": {resourceapi.GroupName, "resourceclaimtemplates"},
	"DeviceClass":           {resourceapi.GroupName, "deviceclasses"},
}

func (q *inquiry) find(r reference) *objects.Entry {
	return q.source.Workloads.Store().Find(referredKinds[r.kind].group, r.kind, r.namespace, r.name)
}

func (q *inquiry) has(r reference) bool { return q.find(r) != nil }

func (r reference) String() string {
	if r.name == "" {
		return "some " + r.kind
	}
	return r.kind + " " + r.name
}

func (r reference) notDumped(workload string) diag.Diagnostic {
	doubt := diag.KindNotDumped.New(diag.Workload(workload), "%s needs %s, and the dump holds none of that kind; add %s to it",
		workload, r, referredKinds[r.kind].resource)
	return doubt.On(r.kind)
}

// classesOf leaves out the PriorityClasses that every cluster has.
func classesOf(pod *v1.Pod) []reference {
	var classes []reference
	name := pod.Spec.PriorityClassName
	builtIn := slices.ContainsFunc(schedulinghelpers.SystemPriorityClasses(), func(class *schedulingv1.PriorityClass) bool { return class.Name == name })
	if name != "" && !builtIn {
		classes = append(classes, reference{kind: "PriorityClass", name: name})
	}
	if name := pod.Spec.RuntimeClassName; name != nil {
		classes = append(classes, reference{kind: "RuntimeClass", name: *name})
	}
	return classes
}

// examineClaims doubts pods whose claims lead to a kind that the dump lacks. If it has the kind, the scheduler has refused them.
func (q *inquiry) examineClaims(workload string, pods []*v1.Pod) {
	if q.source.Workloads == nil {
		return
	}
	for _, pod := range pods {
		for _, r := range q.missingClaims(pod) {
			if !q.source.Workloads.Describes(r.kind) {
				q.diagnostics.Add(r.notDumped(workload))
				return
			}
		}
	}
}

// missingClaims follows the pod's claims as far as the input goes.
func (q *inquiry) missingClaims(pod *v1.Pod) []reference {
	var needed []reference
	for i := range pod.Spec.Volumes {
		needed = append(needed, q.neededForVolume(pod, &pod.Spec.Volumes[i])...)
	}
	for _, claim := range pod.Spec.ResourceClaims {
		needed = append(needed, q.neededForDevices(pod, claim), reference{kind: "DeviceClass"})
	}
	return slices.DeleteFunc(needed, func(r reference) bool {
		return r.name == "" && q.source.Workloads.Describes(r.kind) || q.has(r) || q.isClassOfSomeVolume(r)
	})
}

// isClassOfSomeVolume is for volumes that are made by hand, whose class is only a name.
func (q *inquiry) isClassOfSomeVolume(r reference) bool {
	ofClass := func(volume *v1.PersistentVolume) bool { return volume.Spec.StorageClassName == r.name }
	return r.kind == "StorageClass" && r.name != "" && slices.ContainsFunc(q.history.Input.Cluster.PersistentVolumes, ofClass)
}

func (q *inquiry) neededForDevices(pod *v1.Pod, claim v1.PodResourceClaim) reference {
	if claim.ResourceClaimTemplateName == nil {
		return reference{"ResourceClaim", pod.Namespace, ptr.Deref(claim.ResourceClaimName, "")}
	}
	given := q.dumped(pod)
	if given != nil && len(given.Status.ResourceClaimStatuses) > 0 { // Its claims have been made.
		return reference{kind: "ResourceClaim"}
	}
	return reference{"ResourceClaimTemplate", pod.Namespace, *claim.ResourceClaimTemplateName}
}

func (q *inquiry) neededForVolume(pod *v1.Pod, volume *v1.Volume) []reference {
	own := claimOfVolume(pod, volume)
	if own.name == "" {
		return nil
	}
	claim := q.claims()[own]
	// A StatefulSet makes a missing claim here, where the real one finds that of its earlier pod.
	remade := volume.PersistentVolumeClaim != nil && q.source.Workloads.Store().Find("", "Pod", pod.Namespace, pod.Name) != nil
	switch {
	case claim == nil && volume.Ephemeral != nil:
		return classNamedBy(volume.Ephemeral.VolumeClaimTemplate)
	case claim == nil || remade && !q.has(own):
		return []reference{own}
	case claim.Spec.VolumeName != "" && q.has(own):
		return []reference{{kind: "PersistentVolume", name: claim.Spec.VolumeName}}
	case ptr.Equal(claim.Spec.StorageClassName, new("")):
		return []reference{{kind: "PersistentVolume"}}
	}
	return []reference{{kind: "StorageClass", name: ptr.Deref(claim.Spec.StorageClassName, "")}}
}

func classNamedBy(template *v1.PersistentVolumeClaimTemplate) []reference {
	if template == nil || ptr.Deref(template.Spec.StorageClassName, "") == "" {
		return nil
	}
	return []reference{{kind: "StorageClass", name: *template.Spec.StorageClassName}}
}

func claimsOf(h *timeline.History) map[reference]*v1.PersistentVolumeClaim {
	claims := map[reference]*v1.PersistentVolumeClaim{}
	for _, claim := range slices.Concat(h.Last.Cluster.PersistentVolumeClaims.All(), h.Input.Cluster.PersistentVolumeClaims) {
		claims[reference{"PersistentVolumeClaim", claim.Namespace, claim.Name}] = claim // The input's, which no run has bound, win.
	}
	return claims
}
