package controllers

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// readCluster admits the store's objects, and lists its workloads. Pods keep the input's order.
func (l *loader) readCluster(cronJobs bool) {
	store := l.store
	l.cluster = kube.Cluster{
		Nodes:                objects.All[*v1.Node](store),
		Namespaces:           objects.All[*v1.Namespace](store),
		PersistentVolumes:    objects.All[*v1.PersistentVolume](store),
		StorageClasses:       objects.All[*storagev1.StorageClass](store),
		CSINodes:             objects.All[*storagev1.CSINode](store),
		CSIDrivers:           objects.All[*storagev1.CSIDriver](store),
		CSIStorageCapacities: objects.All[*storagev1.CSIStorageCapacity](store),
		VolumeAttachments:    objects.All[*storagev1.VolumeAttachment](store),
		DeviceClasses:        objects.All[*resourceapi.DeviceClass](store),
		ResourceSlices:       objects.All[*resourceapi.ResourceSlice](store),
		ResourceClaims:       objects.All[*resourceapi.ResourceClaim](store),
		Services:             objects.All[*v1.Service](store),
		ReplicaSets:          objects.All[*appsv1.ReplicaSet](store),
		StatefulSets:         objects.All[*appsv1.StatefulSet](store),
	}
	for _, entry := range objects.Each[*v1.PersistentVolumeClaim](store) {
		if claim := l.admitGivenClaim(entry); claim != nil {
			l.cluster.PersistentVolumeClaims = append(l.cluster.PersistentVolumeClaims, claim)
		}
	}
	maker := newMaker(store, l.admitter, &l.cluster)
	maker.made = l.cluster
	maker.made.Pods = slices.Grow(maker.made.Pods, store.PodCount())
	deleted := map[types.NamespacedName]bool{}
	for _, entry := range store.InHookOrder() {
		position := len(maker.made.Pods)
		if entry.IsEarlyHook() {
			l.earlyHooks = append(l.earlyHooks, entry)
		}
		switch object := entry.Object.(type) {
		case *v1.Pod:
			job := l.remadeJobOf(object, entry)
			if job != nil && (!job.IsInstallHook() || object.Spec.NodeName == "") {
				deleted[kube.NameOf(object)] = true
				continue
			}
			if job != nil { // Helm would leave it running, so it keeps its room. It is no pod of the new Job.
				object = new(*object)
				object.OwnerReferences = nil
			}
			if pod := l.admitPod(object, entry); pod != nil {
				maker.addPod(pod)
			}
			if entry.IsHook() {
				l.bareHooks = append(l.bareHooks, kube.NameOf(object))
			}
		case *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet, *batchv1.Job:
			l.add(newWorkload(entry.Kind, entry, position))
		case *appsv1.ReplicaSet:
			if owner := metav1.GetControllerOfNoCopy(object); owner == nil || owner.Kind != "Deployment" ||
				store.Find(appsv1.GroupName, owner.Kind, object.Namespace, owner.Name) == nil {
				l.add(newWorkload(entry.Kind, entry, position))
			}
		case *objects.Custom:
			l.addCustom(entry, position)
		case *batchv1.CronJob:
			l.addCronJob(object, entry, position, cronJobs)
		}
	}
	l.cluster = maker.made
	if len(deleted) > 0 {
		l.cluster.PersistentVolumeClaims = applyClaims(l.cluster.PersistentVolumeClaims, nil, deleted)
		l.cluster.ResourceClaims = applyClaims(l.cluster.ResourceClaims, nil, deleted)
	}
	for _, set := range l.cluster.ReplicaSets {
		if key := (objectKey{"ReplicaSet", set.Namespace, set.Name}); l.byOwner[key] == nil {
			deployment := l.byOwner[objectKey{"Deployment", set.Namespace, metav1.GetControllerOfNoCopy(set).Name}]
			l.byOwner[key] = deployment
			deployment.replicaSets = append(deployment.replicaSets, set)
		}
	}
}

// remadeJobOf is the Job of a pod in the dump, if that Job is deleted and made anew.
func (l *loader) remadeJobOf(pod *v1.Pod, entry *objects.Entry) *objects.Entry {
	owner := metav1.GetControllerOfNoCopy(pod)
	if !entry.FromCluster || owner == nil || owner.Kind != "Job" {
		return nil
	}
	job := l.store.Find(batchv1.GroupName, "Job", pod.Namespace, owner.Name)
	if job == nil || !job.RunsAgain {
		return nil
	}
	return job
}

// admitPod is nil for a pod that has finished or is refused.
func (l *loader) admitPod(pod *v1.Pod, entry *objects.Entry) *v1.Pod {
	if kube.Finished(pod) {
		if pod.DeletionTimestamp == nil {
			l.finishedPods[pod.Namespace] = append(l.finishedPods[pod.Namespace], pod)
		}
		return nil
	}
	if node := kube.NodeOf(pod); node != "" && l.store.Find("", "Node", "", node) == nil {
		l.warnOfUnknownNode(pod, entry)
	}
	admitted, err := l.admitter.Pod(pod, entry)
	l.note(err)
	if err != nil || !l.takesGivenPod(admitted, entry) {
		return nil
	}
	if pod.Spec.NodeName == "" {
		l.warnOfClaimTemplates(admitted.Pod, entry)
	}
	return admitted.Pod
}

func (l *loader) warnOfUnknownNode(pod *v1.Pod, entry *objects.Entry) {
	if kube.Nominated(pod) {
		l.diagnostics.Add(entry.Diagnose(diag.Simulated, "status.nominatedNodeName",
			"node %q is not in the input, so the pod waits until the scheduler drops the nomination", pod.Status.NominatedNodeName))
		return
	}
	kind := diag.NodeNotDumped
	if kube.StaysOnItsNode(pod) || pod.DeletionTimestamp != nil { // Nothing will replace it.
		kind = diag.Simulated
	} else if !entry.FromCluster && l.described.Has("Node") {
		kind = diag.NoSuchNode
	}
	l.diagnostics.Add(entry.Diagnose(kind, "spec.nodeName", "node %q is not in the input, so the pod is left out", pod.Spec.NodeName))
}

func (l *loader) warnOfClaimTemplates(pod *v1.Pod, origin *objects.Entry) {
	for _, wanted := range unmadeDeviceClaims(pod) {
		if claimTemplate(l.store, pod, wanted) == nil {
			l.admitter.WarnMissing(origin, "ResourceClaimTemplate", *wanted.ResourceClaimTemplateName, "its pods cannot be scheduled")
		}
	}
}

// DaemonSets lists the store's DaemonSets as the autoscaler reads them: from the template, with no admission.
func DaemonSets(store *objects.Store, diagnostics *diag.List) []*appsv1.DaemonSet {
	var sets []*appsv1.DaemonSet
	for set, entry := range objects.Each[*appsv1.DaemonSet](store) {
		sets = append(sets, set)
		for container := range kube.Containers(&set.Spec.Template.Spec) {
			for name := range container.Resources.Limits {
				if _, requested := container.Resources.Requests[name]; !requested && !entry.FromCluster {
					diagnostics.Add(entry.Diagnose(diag.AutoscalerMisled, "", "has a limit without a request; the autoscaler "+
						"counts that as nothing on a declared template, so real nodes will have less room than it expects"))
				}
			}
		}
	}
	return sets
}
