package fastestimator

import (
	"context"

	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"sigs.k8s.io/cluster-autoscaler/pkg/cloudprovider"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaleup/equivalence"
	"sigs.k8s.io/cluster-autoscaler/pkg/estimator"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"
)

// ValidCheck is SchedulablePodGroups for all the node groups that may grow. It takes pod groups
// fresh from BuildPodGroups, marks them as that does, and returns those that fit, by the node group's id.
type ValidCheck func(snapshot clustersnapshot.ClusterSnapshot, groups []*equivalence.PodGroup,
	nodeGroups []cloudprovider.NodeGroup, nodeInfos map[string]*framework.NodeInfo) map[string][]estimator.PodEquivalenceGroup

// NewValidCheck takes the same schedulerConfig as NewBuilder. Pod groups that scaleupsim
// declines go to fallback, the fork's own SchedulablePodGroups.
func NewValidCheck(ctx context.Context, schedulerConfig *config.KubeSchedulerConfiguration,
	fallback func([]*equivalence.PodGroup, cloudprovider.NodeGroup, *framework.NodeInfo) []estimator.PodEquivalenceGroup,
) ValidCheck {
	check := newCheck(ctx, schedulerConfig)
	return func(snapshot clustersnapshot.ClusterSnapshot, groups []*equivalence.PodGroup,
		nodeGroups []cloudprovider.NodeGroup, nodeInfos map[string]*framework.NodeInfo,
	) map[string][]estimator.PodEquivalenceGroup {
		var ids []string
		for _, nodeGroup := range nodeGroups {
			ids = append(ids, nodeGroup.Id())
		}
		if _, left := check(snapshot, groups, ids, nodeInfos); len(left) > 0 {
			for _, nodeGroup := range nodeGroups {
				fallback(left, nodeGroup, nodeInfos[nodeGroup.Id()])
			}
		}
		fitting := map[string][]estimator.PodEquivalenceGroup{}
		for _, group := range groups {
			for _, id := range group.SchedulableGroups {
				fitting[id] = append(fitting[id], estimator.PodEquivalenceGroup{Pods: group.Pods})
			}
		}
		return fitting
	}
}
