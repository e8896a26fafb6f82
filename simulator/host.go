package simulator

import (
	"context"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// ErrNeedsHost is how EstimateInHost declines: the answer depends on objects that only the host has.
var ErrNeedsHost = scheduler.ErrNeedsHost

// HostRequest is a call to an autoscaler's estimator, in the scheduler's own types.
type HostRequest struct {
	// Nodes is the host's cluster snapshot. It is only read.
	Nodes fwk.NodeInfoLister
	// Template is a new node, with its DaemonSet pods.
	Template fwk.NodeInfo
	// Groups hold the pods, each group interchangeable within itself.
	Groups [][]*v1.Pod
	// MayAddNode is asked before each node, until it says no.
	MayAddNode func() bool
}

// EstimateInHost is Snapshot.Estimate for a running autoscaler. It returns how
// many nodes got a pod, and those pods in the order of their packing.
//
// It sees nodes and pods only. Where volumes, devices, namespace labels or a
// non-standard scheduler profile could matter, it returns ErrNeedsHost without
// having called MayAddNode, and the host should use its own estimator.
func (s *Scheduler) EstimateInHost(ctx context.Context, request HostRequest) (nodeCount int, packed []*v1.Pod, err error) {
	return s.inner().EstimateInHost(ctx, scheduler.HostRequest(request))
}

// CheckInHost is Snapshot.Check for a running autoscaler. It returns, for each pod, the objection on a
// new node of each template, or nil where it fits. A pod's whole row is nil where EstimateInHost would decline.
func (s *Scheduler) CheckInHost(ctx context.Context, nodes fwk.NodeInfoLister, templates []fwk.NodeInfo, pods []*v1.Pod) ([][]*Rejection, error) {
	return s.inner().CheckInHost(ctx, nodes, templates, pods)
}

// UnschedulableInHost spares a running autoscaler from trying pods on its nodes in vain. It splits
// pods into those that fit none of the nodes, whatever else is placed there first, and those that
// are left for the host to try. Both keep their order.
//
// Where it cannot be sure it leaves the pod, and on an error it leaves them all.
func (s *Scheduler) UnschedulableInHost(ctx context.Context, nodes fwk.NodeInfoLister, pods []*v1.Pod) (unschedulable, left []*v1.Pod, err error) {
	return s.inner().UnschedulableInHost(ctx, nodes, pods)
}
