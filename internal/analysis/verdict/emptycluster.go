package verdict

import (
	"cmp"
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// prospect is whether any node or group could ever run a pod.
type prospect struct {
	fits bool
	// doubt is set if only groups fit that may not give the node.
	doubt *diag.Diagnostic
	// rejected has each group's objection, if nothing fits.
	rejected map[string]*scheduler.Rejection
}

// tryInEmptyCluster takes all else out of the pod's way. own holds the claims that were made for the pod.
func (q *inquiry) tryInEmptyCluster(ctx context.Context, pod *v1.Pod, own kube.Cluster) (prospect, error) {
	pod = q.withoutNeighbours(pod)
	snapshot, err := q.emptiedFor(ctx, pod, own)
	if err != nil {
		return prospect{}, err
	}
	onNodes, err := snapshot.Rejections(ctx, pod)
	if err != nil {
		return prospect{}, err
	}
	if slices.Contains(onNodes, nil) {
		return prospect{fits: true}, nil
	}
	if q.isExpendable(pod) { // No group grows for it.
		return prospect{}, nil
	}

	found := prospect{rejected: map[string]*scheduler.Rejection{}}
	for _, group := range q.history.First.Groups {
		if group.Template == nil || group.MaxSize == 0 {
			continue
		}
		rejection, err := tryAlone(ctx, snapshot, *group.Template, pod)
		if err != nil {
			return prospect{}, err
		}
		if rejection != nil {
			found.rejected[group.ID] = rejection
			continue
		}
		doubt, err := q.doubtOfNewNode(ctx, snapshot, group, pod)
		if doubt == nil || err != nil {
			return prospect{fits: true}, err
		}
		found.fits = true
		found.doubt = cmp.Or(found.doubt, doubt)
	}
	return found, nil
}

func tryAlone(ctx context.Context, snapshot *scheduler.Snapshot, template scheduler.Template, pod *v1.Pod) (*scheduler.Rejection, error) {
	template.Pods = stayingBeside(pod, template.Pods)
	rejections, err := snapshot.Check(ctx, &template, []*equivalence.PodGroup{{Pods: []*v1.Pod{pod}}})
	if err != nil {
		return nil, err
	}
	return rejections[0], nil
}

// doubtOfNewNode is nil if the cloud would start a node in the group that holds the pod, as its template does.
func (q *inquiry) doubtOfNewNode(ctx context.Context, snapshot *scheduler.Snapshot, group *decision.Group, pod *v1.Pod) (*diag.Diagnostic, error) {
	subject := diag.NodeGroup(group.ID)
	if slices.Contains(q.source.Suspended, group.ID) {
		return new(diag.NoNodeMayCome.New(subject, "the process Launch is suspended for %s", group.ID)), nil
	}
	for _, d := range q.diagnostics {
		isOfNewNodes := d.Kind == diag.GrowthNotSimulated || d.Kind == diag.NodeNotSimulated || d.Kind == diag.NoNodeMayCome
		if isOfNewNodes && slices.Contains(d.Subjects, subject) {
			return &d, nil
		}
	}
	for _, other := range q.source.Mixes[group.ID].OtherTypes {
		template := q.history.First.TemplateFrom(group, instances.WithHardware(group.Template.Node, other.Node))
		rejection, err := tryAlone(ctx, snapshot, *template, pod)
		if rejection != nil || err != nil {
			return new(diag.OtherTypeRefuses.New(subject, "the cloud may give %s nodes of %s, which would not hold one", group.ID, other.Title)), err
		}
	}
	return nil, nil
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
