package controllers

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	deploymentutil "k8s.io/kubernetes/pkg/controller/deployment/util"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// warnOfUnsimulated names what can keep a workload's new pods from running, and is left out of a run.
func (l *loader) warnOfUnsimulated() {
	claimQuotas := map[string]string{}
	for _, quota := range l.quotas {
		if limitsClaims(quota) {
			claimQuotas[quota.Namespace] = quota.Name
		}
	}
	for _, w := range l.list {
		if quota := claimQuotas[w.namespace]; quota != "" && l.missingPods(w) > 0 && w.makesClaims() {
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulated, "",
				"needs new volume claims, and the limits of ResourceQuota %s on those are not simulated", quota))
		}
		if claim := l.contestedClaim(w); claim != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.PodsMayNotStart, "spec.strategy", "starts a new pod while an old one holds the ReadWriteOnce claim %s, "+
				"so it hangs unless both are on one node; set the strategy to Recreate", claim))
		}
	}
}

func limitsClaims(quota *v1.ResourceQuota) bool {
	for name := range quota.Spec.Hard {
		if strings.HasSuffix(string(name), string(v1.ResourcePersistentVolumeClaims)) || strings.HasSuffix(string(name), string(v1.ResourceRequestsStorage)) {
			return true
		}
	}
	return false
}

func (w *workload) makesClaims() bool {
	set, is := w.object().(*appsv1.StatefulSet)
	return is && len(set.Spec.VolumeClaimTemplates) > 0 || kube.HasEphemeralVolume(&w.template.Spec)
}

// contestedClaim names a claim that attaches to one node, and that a rollout's old and new pods need at once.
func (l *loader) contestedClaim(w *workload) string {
	given, is := w.object().(*appsv1.Deployment)
	if !is || !w.rolls() || !deploymentutil.IsRollingUpdate(given) {
		return ""
	}
	deployment := *given
	deployment.Spec.Replicas = new(int32(w.replicas))
	if deploymentutil.MinAvailable(&deployment) == 0 {
		return ""
	}
	for _, volume := range w.template.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		entry := l.store.Find("", "PersistentVolumeClaim", w.namespace, volume.PersistentVolumeClaim.ClaimName)
		if entry != nil && mounts(w.oldPod, entry.Object.GetName()) && l.attachesToOneOfMany(entry.Object.(*v1.PersistentVolumeClaim)) {
			return entry.Object.GetName()
		}
	}
	return ""
}

func mounts(pod *v1.Pod, claim string) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(volume v1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
	})
}

// attachesToOneOfMany is false for a volume on a node's own disk, to which the scheduler sends all its pods.
func (l *loader) attachesToOneOfMany(claim *v1.PersistentVolumeClaim) bool {
	if !slices.Equal(claim.Spec.AccessModes, []v1.PersistentVolumeAccessMode{v1.ReadWriteOnce}) {
		return false
	}
	entry := l.store.Find("", "PersistentVolume", "", claim.Spec.VolumeName)
	if entry == nil {
		return true
	}
	source := entry.Object.(*v1.PersistentVolume).Spec.PersistentVolumeSource
	return source.Local == nil && source.HostPath == nil && source.NFS == nil
}
