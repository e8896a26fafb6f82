package scheduler

import (
	"context"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// UnschedulableInHost spares a running autoscaler from trying pods on its nodes in vain. It splits
// pods into those that fit none of the nodes, whatever else is placed there first, and those that
// are left for the host to try. Both keep their order.
//
// Where it cannot be sure it leaves the pod, and on an error it leaves them all.
func (s *Scheduler) UnschedulableInHost(ctx context.Context, nodes fwk.NodeInfoLister, pods []*v1.Pod) (unschedulable, left []*v1.Pod, err error) {
	if len(pods) == 0 || !s.standard {
		return nil, pods, nil
	}
	existing, err := hostNodes(nodes.List, fwk.NodeInfo.GetPods)
	if err != nil || clusterNeedsHost(nil, existing) {
		return nil, pods, err
	}
	cache := s.hostCache(existing)
	cache.unmeasured = true
	found, err := cache.Snapshot(nil).unschedulable(ctx, equivalence.BuildPodGroups(pods))
	if err != nil {
		return nil, pods, err
	}
	for _, pod := range pods {
		if found.Has(pod) {
			unschedulable = append(unschedulable, pod)
		} else {
			left = append(left, pod)
		}
	}
	return unschedulable, left, nil
}

func (s *Snapshot) unschedulable(ctx context.Context, groups []*equivalence.PodGroup) (sets.Set[*v1.Pod], error) {
	samples := make([]*equivalence.PodGroup, len(groups))
	for i, group := range groups {
		samples[i] = &equivalence.PodGroup{Pods: []*v1.Pod{relaxed(group.Pods[0])}}
	}
	batches := s.batchesOf(samples)
	found := sets.New[*v1.Pod]()
	return found, s.run(ctx, func(session *session) {
		for i, batch := range batches {
			if !session.stopped() && !asksForExtendedResource(batch.sample) && !session.fitsAnyNode(batch) {
				found.Insert(groups[i].Pods...)
			}
		}
	})
}

// relaxed fits wherever the pod could. It lacks the rules that another pod's arrival can
// satisfy, and the volumes and device claims that only the host can judge.
func relaxed(original *v1.Pod) *v1.Pod {
	pod := *original
	spec := &pod.Spec
	spec.TopologySpreadConstraints = nil
	spec.Volumes = nil
	spec.ResourceClaims = nil
	if spec.Affinity != nil {
		spec.Affinity = &v1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	return &pod
}

// asksForExtendedResource means that one of the host's DeviceClasses may supply what a node seems to lack.
func asksForExtendedResource(pod *v1.Pod) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(kube.Requests(pod))), schedutil.IsDRAExtendedResourceName)
}

// fitsAnyNode, unlike firstFit, tries cordoned nodes too: the host first tries the node that it chose in its last loop, cordoned or not.
func (s *session) fitsAnyNode(batch *batch) bool {
	s.consider(batch.class, batch.sample)
	for node := range s.nodes {
		if s.fits(node) {
			return true
		}
	}
	return false
}
