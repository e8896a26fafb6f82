// Package decision is one loop of the Cluster Autoscaler: [New] reads a cluster,
// and [Autoscaler.Decide] returns a [Record] of what grows and why.
//
// A decision is a function of its input. It reads no clock, logs nothing,
// does no I/O, and never writes to the objects that it is given.
package decision

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// Input is the world that the autoscaler would see.
type Input struct {
	Cluster    simulator.Cluster
	DaemonSets []*appsv1.DaemonSet
	NodeGroups []NodeGroup
	// NodeGroupInfos is keyed by node group id.
	NodeGroupInfos map[string]NodeGroupInfo
	// Priorities is the ConfigMap cluster-autoscaler-priority-expander, if there is one.
	Priorities *v1.ConfigMap
	// Now defaults to the newest creation or condition time among the nodes and pods.
	Now time.Time

	// Injected pods are tried in this order, before the cluster's pending pods, and are never ignored, unless they go ByPriority.
	Injected []InjectedPods
	// Quotas hold beside the cluster-wide one, which the options set.
	Quotas []Quota
}

// InjectedPods do not exist in the cluster, but the autoscaler makes room for them as if they were pending.
type InjectedPods struct {
	Pods []*v1.Pod
	// NonTriggering pods take room that is there, but never cause a scale-up. They have no outcome.
	NonTriggering bool
	// ByPriority pods take their turn among the cluster's pending pods, and may be expendable.
	ByPriority bool
}

// NodeGroup is the part of the Cluster Autoscaler's cloudprovider.NodeGroup that a simulation reads.
type NodeGroup interface {
	Id() string
	MinSize() int
	MaxSize() int
	TargetSize() (int, error)
}

// NodeGroupInfo is what else is known about a node group. All of it is optional.
type NodeGroupInfo struct {
	// Members are the names of the group's nodes.
	Members []string
	// Template is a new node, without DaemonSet pods unless it has them already.
	// It is used when no member is fit to copy.
	Template *simulator.Template
	// RealNode is the node that arrives, where that differs from Template. It plays no part in a decision.
	RealNode *simulator.Template
	State    NodeGroupState
	// LongUnregistered counts the machines in the target size that never became nodes. They are not upcoming.
	LongUnregistered int
	// BackoffCode is the cloud's code for the error behind StateBackoff. It is only quoted.
	BackoffCode string
	// ZeroOrMax groups grow only to their maximum, in one step.
	ZeroOrMax bool
	// PricePerHour is the price of one node.
	PricePerHour *float64
	// BootTime wins over Options.NodeBootTime.
	BootTime *time.Duration
}

// NodeGroupState is what the autoscaler remembers about a group from earlier loops.
type NodeGroupState string

// The states of a node group. The empty state means StateReady.
const (
	StateReady     NodeGroupState = "Ready"
	StateBackoff   NodeGroupState = "Backoff"
	StateUnhealthy NodeGroupState = "Unhealthy"
)

// NewNodeGroup returns a NodeGroup with fixed sizes.
func NewNodeGroup(id string, minSize, maxSize, targetSize int) NodeGroup {
	return fixedGroup{id, minSize, maxSize, targetSize, nil}
}

// Resize returns the group with other sizes.
func Resize(group NodeGroup, maxSize, targetSize int) NodeGroup {
	return fixedGroup{group.Id(), group.MinSize(), maxSize, targetSize, original(group)}
}

// original is the caller's own value, which a custom expander must get back.
func original(group NodeGroup) NodeGroup {
	if fixed, ok := group.(fixedGroup); ok && fixed.original != nil {
		return fixed.original
	}
	return group
}

type fixedGroup struct {
	id                           string
	minSize, maxSize, targetSize int
	original                     NodeGroup
}

func (g fixedGroup) Id() string               { return g.id }
func (g fixedGroup) MinSize() int             { return g.minSize }
func (g fixedGroup) MaxSize() int             { return g.maxSize }
func (g fixedGroup) TargetSize() (int, error) { return g.targetSize, nil }
