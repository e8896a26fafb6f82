// Package decision is one loop of the Cluster Autoscaler: an [Autoscaler] follows a cluster, takes
// a [View] of it, and [View.Decide] returns a [Record] of what grows and why.
//
// A decision is a function of its input. It reads no clock, logs nothing,
// does no I/O, and never writes to the objects that it is given.
package decision

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Input is the world that the autoscaler would see.
type Input struct {
	Cluster    kube.Cluster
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

// NodeGroupInfo mirrors orchestrator.NodeGroupInfo, which explains each field.
type NodeGroupInfo struct {
	Members          []string
	Template         *scheduler.Template
	RealNode         *scheduler.Template
	State            NodeGroupState
	LongUnregistered int
	BackoffCode      string
	ZeroOrMax        bool
	Pool             string
	PoolSizes        bool
	PricePerHour     *float64
	BootTime         *time.Duration
	ScaleDown        NodeGroupScaleDown
}

// equal goes by the addresses of what the fields point to.
func (i *NodeGroupInfo) equal(other *NodeGroupInfo) bool {
	return slices.Equal(i.Members, other.Members) && i.Template == other.Template && i.RealNode == other.RealNode &&
		i.State == other.State && i.LongUnregistered == other.LongUnregistered && i.BackoffCode == other.BackoffCode &&
		i.ZeroOrMax == other.ZeroOrMax && i.Pool == other.Pool && i.PoolSizes == other.PoolSizes &&
		i.PricePerHour == other.PricePerHour && i.BootTime == other.BootTime && i.ScaleDown == other.ScaleDown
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
