package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// maker collects new pods, with the claims and namespaces that they need.
type maker struct {
	store    *objects.Store
	admitter *apiserver.Admitter
	made     kube.Cluster
	// taken holds the names of all claims, namespaces and ReplicaSets.
	taken map[objectKey]bool
	// claimsMade counts those for volumes and for devices.
	claimsMade int
}

func newMaker(store *objects.Store, admitter *apiserver.Admitter, cluster *kube.Cluster) *maker {
	k := &maker{store: store, admitter: admitter, taken: map[objectKey]bool{}}
	takeAll(k, "PersistentVolumeClaim", cluster.PersistentVolumeClaims)
	takeAll(k, "ResourceClaim", cluster.ResourceClaims)
	takeAll(k, "Namespace", cluster.Namespaces)
	takeAll(k, "ReplicaSet", cluster.ReplicaSets)
	return k
}

func takeAll[T metav1.Object](k *maker, kind string, list []T) {
	for _, object := range list {
		k.take(kind, object.GetNamespace(), object.GetName())
	}
}

// take reports whether the name was free.
func (k *maker) take(kind, namespace, name string) bool {
	count := len(k.taken)
	k.taken[objectKey{kind, namespace, name}] = true
	return len(k.taken) > count
}

// addPod returns the pod, or a copy that names its new device claims.
func (k *maker) addPod(pod *v1.Pod) *v1.Pod {
	if pod.Spec.NodeName == "" {
		for i := range pod.Spec.Volumes {
			if v := &pod.Spec.Volumes[i]; v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
				k.addVolumeClaim(ownedBy(pod, ephemeral.VolumeClaimName(pod, v)), &v.Ephemeral.VolumeClaimTemplate.Spec)
			}
		}
		pod = k.withDeviceClaims(pod)
	}
	// A selector on a namespace's name must find it.
	if last := len(k.made.Pods) - 1; (last < 0 || k.made.Pods[last].Namespace != pod.Namespace) && k.take("Namespace", "", pod.Namespace) {
		k.made.Namespaces = append(k.made.Namespaces, &v1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Namespace, Labels: map[string]string{v1.LabelMetadataName: pod.Namespace}},
		})
	}
	k.made.Pods = append(k.made.Pods, pod)
	return pod
}

// releaseClaims lets a later pod of the same name have ephemeral volumes of its own.
func (k *maker) releaseClaims(pod *v1.Pod) {
	for i := range pod.Spec.Volumes {
		if v := &pod.Spec.Volumes[i]; v.Ephemeral != nil {
			delete(k.taken, objectKey{"PersistentVolumeClaim", pod.Namespace, ephemeral.VolumeClaimName(pod, v)})
		}
	}
}

func (k *maker) addVolumeClaim(meta metav1.ObjectMeta, spec *v1.PersistentVolumeClaimSpec) {
	if k.take("PersistentVolumeClaim", meta.Namespace, meta.Name) {
		meta.UID = objects.UID("PersistentVolumeClaim", meta.Namespace, meta.Name)
		claim := k.admitter.VolumeClaim(&v1.PersistentVolumeClaim{ObjectMeta: meta, Spec: *spec})
		k.made.PersistentVolumeClaims = append(k.made.PersistentVolumeClaims, claim)
		k.claimsMade++
	}
}

func (k *maker) withDeviceClaims(pod *v1.Pod) *v1.Pod {
	for _, wanted := range unmadeDeviceClaims(pod) {
		template := claimTemplate(k.store, pod, wanted)
		if template == nil {
			continue
		}
		name := pod.Name + "-" + wanted.Name
		for !k.take("ResourceClaim", pod.Namespace, name) {
			name += "x"
		}
		claim := &resourceapi.ResourceClaim{ObjectMeta: ownedBy(pod, name), Spec: template.Object.(*resourceapi.ResourceClaimTemplate).Spec.Spec}
		claim.UID = objects.UID("ResourceClaim", claim.Namespace, claim.Name)
		k.made.ResourceClaims = append(k.made.ResourceClaims, claim)
		k.claimsMade++
		pod = new(*pod)
		pod.Status.ResourceClaimStatuses = append(slices.Clip(pod.Status.ResourceClaimStatuses), v1.PodResourceClaimStatus{Name: wanted.Name, ResourceClaimName: &claim.Name})
	}
	return pod
}

// unmadeDeviceClaims lists those whose template has not given the pod a claim yet.
func unmadeDeviceClaims(pod *v1.Pod) []v1.PodResourceClaim {
	return slices.DeleteFunc(slices.Clone(pod.Spec.ResourceClaims), func(wanted v1.PodResourceClaim) bool {
		return wanted.ResourceClaimTemplateName == nil ||
			slices.ContainsFunc(pod.Status.ResourceClaimStatuses, func(s v1.PodResourceClaimStatus) bool { return s.Name == wanted.Name })
	})
}

func claimTemplate(store *objects.Store, pod *v1.Pod, wanted v1.PodResourceClaim) *objects.Entry {
	return store.Find(resourceapi.GroupName, "ResourceClaimTemplate", pod.Namespace, *wanted.ResourceClaimTemplateName)
}

func ownedBy(pod *v1.Pod, name string) metav1.ObjectMeta {
	owner := metav1.NewControllerRef(pod, v1.SchemeGroupVersion.WithKind("Pod"))
	return metav1.ObjectMeta{Namespace: pod.Namespace, Name: name, OwnerReferences: []metav1.OwnerReference{*owner}}
}
