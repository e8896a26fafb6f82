package fastestimator

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/simulator"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	cacontext "sigs.k8s.io/cluster-autoscaler/pkg/context"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/pods"
)

// SetAsideUnschedulable wraps the fork's filter of schedulable pods, which then tries only
// those that may fit an existing node. The others rejoin the list after it.
func SetAsideUnschedulable(filter pods.PodListProcessor) pods.PodListProcessor {
	return &setAside{PodListProcessor: filter}
}

type setAside struct {
	pods.PodListProcessor
	scheduler *simulator.Scheduler
}

func (p *setAside) Process(autoscalingCtx *cacontext.AutoscalingContext, pending []*v1.Pod) ([]*v1.Pod, error) {
	if autoscalingCtx.GracefulDegradationEnabled { // Its time limit must drop the least important pods, and these could be among them.
		return p.PodListProcessor.Process(autoscalingCtx, pending)
	}
	aside, left, err := p.split(autoscalingCtx, pending)
	if err != nil {
		klog.ErrorS(err, "Trying the existing nodes with scaleupsim failed")
	}
	left, err = p.PodListProcessor.Process(autoscalingCtx, left)
	if err != nil {
		return nil, err
	}
	// The filter returns the most important pods first. It leaves ties open, and we keep their order.
	position := make(map[types.UID]int, len(pending))
	for i, pod := range pending {
		position[pod.UID] = i
	}
	return slices.SortedStableFunc(slices.Values(append(left, aside...)), func(a, b *v1.Pod) int {
		return cmp.Or(cmp.Compare(corev1helpers.PodPriority(b), corev1helpers.PodPriority(a)), position[a.UID]-position[b.UID])
	}), nil
}

func (p *setAside) split(autoscalingCtx *cacontext.AutoscalingContext, pending []*v1.Pod) (aside, left []*v1.Pod, err error) {
	ctx := context.Background()
	if p.scheduler == nil {
		p.scheduler, err = simulator.NewScheduler(ctx, simulator.SchedulerOptions{Config: autoscalingCtx.SchedulerConfig})
		if err != nil {
			return nil, pending, err
		}
	}
	return p.scheduler.UnschedulableInHost(ctx, autoscalingCtx.ClusterSnapshot.NodeInfos(), pending)
}
