package fastestimator

import (
	"context"
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/simulator"
	v1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaleup/equivalence"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/status"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"
)

// SkippedCheck tries pods on a new node of each skipped node group. It returns clones of the
// pod groups: those with its verdicts, and those that it leaves to the fork's own check.
type SkippedCheck func(snapshot clustersnapshot.ClusterSnapshot, originals []*equivalence.PodGroup,
	skipped map[string]status.Reasons, nodeInfos map[string]*framework.NodeInfo) (checked, left []*equivalence.PodGroup)

// NewSkippedCheck takes the same schedulerConfig as NewBuilder.
func NewSkippedCheck(ctx context.Context, schedulerConfig *config.KubeSchedulerConfiguration) SkippedCheck {
	check := newCheck(ctx, schedulerConfig)
	return func(snapshot clustersnapshot.ClusterSnapshot, originals []*equivalence.PodGroup,
		skipped map[string]status.Reasons, nodeInfos map[string]*framework.NodeInfo,
	) (checked, left []*equivalence.PodGroup) {
		clones := make([]*equivalence.PodGroup, len(originals))
		for i, original := range originals {
			clones[i] = original.Clone()
		}
		ids := slices.DeleteFunc(slices.Collect(maps.Keys(skipped)), func(id string) bool { return nodeInfos[id] == nil })
		return check(snapshot, clones, ids, nodeInfos)
	}
}

// check writes its verdicts into the pod groups that it can judge, as SchedulablePodGroups would, and leaves the others untouched.
type check func(snapshot clustersnapshot.ClusterSnapshot, groups []*equivalence.PodGroup,
	ids []string, nodeInfos map[string]*framework.NodeInfo) (checked, left []*equivalence.PodGroup)

func newCheck(ctx context.Context, schedulerConfig *config.KubeSchedulerConfiguration) check {
	scheduler, startErr := simulator.NewScheduler(ctx, simulator.SchedulerOptions{Config: schedulerConfig})
	return func(snapshot clustersnapshot.ClusterSnapshot, groups []*equivalence.PodGroup,
		ids []string, nodeInfos map[string]*framework.NodeInfo,
	) (checked, left []*equivalence.PodGroup) {
		var templates []fwk.NodeInfo
		for _, id := range ids {
			templates = append(templates, nodeInfos[id])
		}
		var pods []*v1.Pod
		for _, group := range groups {
			pods = append(pods, group.Pods[0])
		}
		var verdicts [][]*simulator.Rejection
		err := startErr
		if err == nil {
			verdicts, err = scheduler.CheckInHost(ctx, snapshot.NodeInfos(), templates, pods)
		}
		if err != nil {
			klog.ErrorS(err, "Checking node groups with scaleupsim failed")
			return nil, groups
		}
		for i, group := range groups {
			if verdicts[i] == nil {
				left = append(left, group)
			} else {
				checked = append(checked, withVerdicts(group, ids, verdicts[i]))
			}
		}
		return checked, left
	}
}

func withVerdicts(group *equivalence.PodGroup, ids []string, rejections []*simulator.Rejection) *equivalence.PodGroup {
	for i, rejection := range rejections {
		if rejection != nil {
			group.SchedulingErrors[ids[i]] = rejection
		} else {
			group.Schedulable = true
			group.SchedulableGroups = append(group.SchedulableGroups, ids[i])
		}
	}
	return group
}
