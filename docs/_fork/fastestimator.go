// Package fastestimator runs the Cluster Autoscaler's estimates and checks on scaleupsim's engine.
//
// Copy these files into a fork's folder fastestimator; docs/embedding.md
// in github.com/scaleupsim/scaleupsim has the steps.
package fastestimator

import (
	"context"
	"errors"

	"github.com/scaleupsim/scaleupsim/simulator"
	v1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"

	"sigs.k8s.io/cluster-autoscaler/pkg/cloudprovider"
	"sigs.k8s.io/cluster-autoscaler/pkg/estimator"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"
)

// NewBuilder returns a value for the autoscaler's EstimatorBuilder option.
// schedulerConfig may be nil. Estimates that scaleupsim declines go to fallback, the fork's own builder.
func NewBuilder(ctx context.Context, schedulerConfig *config.KubeSchedulerConfiguration, limiter estimator.EstimationLimiter, fallback estimator.EstimatorBuilder) (estimator.EstimatorBuilder, error) {
	scheduler, err := simulator.NewScheduler(ctx, simulator.SchedulerOptions{Config: schedulerConfig})
	if err != nil {
		return nil, err
	}
	return func(snapshot clustersnapshot.ClusterSnapshot, estimation estimator.EstimationContext) estimator.Estimator {
		return &fastEstimator{ctx, scheduler, limiter, snapshot, estimation, fallback(snapshot, estimation)}
	}, nil
}

type fastEstimator struct {
	ctx        context.Context
	scheduler  *simulator.Scheduler
	limiter    estimator.EstimationLimiter
	snapshot   clustersnapshot.ClusterSnapshot
	estimation estimator.EstimationContext
	fallback   estimator.Estimator
}

func (e *fastEstimator) Estimate(groups []estimator.PodEquivalenceGroup, template *framework.NodeInfo, nodeGroup cloudprovider.NodeGroup) (int, []*v1.Pod) {
	request := simulator.HostRequest{Nodes: e.snapshot.NodeInfos(), Template: template, MayAddNode: e.limiter.PermissionToAddNode}
	for _, group := range groups {
		request.Groups = append(request.Groups, group.Pods)
	}
	e.limiter.StartEstimation(groups, nodeGroup, e.estimation)
	nodes, pods, err := e.scheduler.EstimateInHost(e.ctx, request)
	e.limiter.EndEstimation()
	switch {
	case errors.Is(err, simulator.ErrNeedsHost):
		return e.fallback.Estimate(groups, template, nodeGroup)
	case err != nil:
		klog.ErrorS(err, "Estimating with scaleupsim failed")
	}
	return nodes, pods
}
