// Package orchestrator decides a scale-up as the Cluster Autoscaler would, and
// accounts for every pending pod. [Simulate] is the library's front door.
//
// A simulation is a function of its input. It reads no clock, logs nothing,
// does no I/O, and never writes to the objects that it is given.
package orchestrator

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
	State    NodeGroupState
	// ZeroOrMax groups grow only to their maximum, in one step.
	ZeroOrMax bool
	// PricePerHour is the price of one node.
	PricePerHour *float64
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
	return fixedGroup{id, minSize, maxSize, targetSize}
}

type fixedGroup struct {
	id                           string
	minSize, maxSize, targetSize int
}

func (g fixedGroup) Id() string               { return g.id }
func (g fixedGroup) MinSize() int             { return g.minSize }
func (g fixedGroup) MaxSize() int             { return g.maxSize }
func (g fixedGroup) TargetSize() (int, error) { return g.targetSize, nil }
