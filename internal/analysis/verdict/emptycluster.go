package verdict

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// tryInEmptyCluster reports whether any node or group could ever run the pod, with all else out of its way.
// If none could, it has each group's objection. own holds the claims that were made for the pod.
func (q *inquiry) tryInEmptyCluster(ctx context.Context, pod *v1.Pod, own kube.Cluster) (bool, map[string]*scheduler.Rejection, error) {
	pod = q.withoutNeighbours(pod)
	snapshot, err := q.emptiedFor(ctx, pod, own)
	if err != nil {
		return false, nil, err
	}
	onNodes, err := snapshot.Rejections(ctx, pod)
	if err != nil {
		return false, nil, err
	}
	if slices.Contains(onNodes, nil) {
		return true, nil, nil
	}
	if q.isExpendable(pod) { // No group grows for it.
		return false, nil, nil
	}
	rejected := map[string]*scheduler.Rejection{}
	for _, group := range q.history.First.Groups {
		if group.Template == nil || group.MaxSize == 0 {
			continue
		}
		template := *group.Template
		template.Pods = stayingBeside(pod, template.Pods)
		onGroup, err := snapshot.Check(ctx, &template, []*equivalence.PodGroup{{Pods: []*v1.Pod{pod}}})
		if err != nil {
			return false, nil, err
		}
		if onGroup[0] == nil {
			return true, nil, nil
		}
		rejected[group.ID] = onGroup[0]
	}
	return false, rejected, nil
}

func (q *inquiry) isExpendable(pod *v1.Pod) bool {
	return !kube.IsDaemon(pod) && decision.IsExpendable(pod, *q.history.Last.Flags.ExpendablePriorityCutoff)
}

// withoutNeighbours drops the pod's affinity to other pods, and the claims that are yet to get a volume.
func (q *inquiry) withoutNeighbours(original *v1.Pod) *v1.Pod {
	pod := original.DeepCopy()
	pod.Spec.SchedulingGates = nil
	if pod.Spec.Affinity != nil {
		pod.Spec.Affinity.PodAffinity = nil
	}
	pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume v1.Volume) bool {
		if volume.PersistentVolumeClaim == nil {
			return true
		}
		claim := q.claims()[reference{"PersistentVolumeClaim", pod.Namespace, volume.PersistentVolumeClaim.ClaimName}]
		return claim == nil || claim.Spec.VolumeName == ""
	})
	return pod
}

// emptiedFor shares one snapshot among the pods that need nothing of their own in it.
func (q *inquiry) emptiedFor(ctx context.Context, pod *v1.Pod, own kube.Cluster) (*scheduler.Snapshot, error) {
	shared := !kube.IsDaemon(pod) && len(pod.Spec.ResourceClaims) == 0
	if shared && q.emptied != nil {
		return q.emptied, nil
	}
	cluster := q.history.Last.Cluster.Objects()
	cluster.Pods = slices.DeleteFunc(stayingBeside(pod, cluster.Pods), func(other *v1.Pod) bool { return other.Spec.NodeName == "" })
	unallocated := slices.DeleteFunc(slices.Clone(cluster.ResourceClaims), func(claim *resourceapi.ResourceClaim) bool {
		return claim.Status.Allocation != nil && !namesClaim(pod, claim)
	})
	cluster.ResourceClaims = slices.Concat(unallocated, own.ResourceClaims)
	options := q.history.Last.Flags
	snapshot, err := options.Scheduler.NewSnapshot(ctx, cluster, options.Engine)
	if shared {
		q.emptied = snapshot
	}
	return snapshot, err
}

// stayingBeside are the pods that come with a node. A DaemonSet's pod takes the place of its own, and may preempt the others.
func stayingBeside(pod *v1.Pod, pods []*v1.Pod) []*v1.Pod {
	if kube.IsDaemon(pod) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pods), func(other *v1.Pod) bool { return !kube.StaysOnItsNode(other) })
}

func namesClaim(pod *v1.Pod, claim *resourceapi.ResourceClaim) bool {
	return claim.Namespace == pod.Namespace && slices.ContainsFunc(pod.Spec.ResourceClaims, func(wanted v1.PodResourceClaim) bool {
		return wanted.ResourceClaimName != nil && *wanted.ResourceClaimName == claim.Name
	})
}
