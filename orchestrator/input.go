package orchestrator

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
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
	// Quotas hold beside the cluster-wide totals of the Options.
	Quotas []Quota
	// PodDisruptionBudgets steer preemption, drains and scale-down. Nil leaves those of the Workloads.
	PodDisruptionBudgets []*policyv1.PodDisruptionBudget
	// Workloads is set by package fixtures, and may be left out.
	Workloads Workloads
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
	// Pool joins the zones of a GKE pool. Its groups are always balanced with each other, and never with others.
	Pool string
	// PoolSizes means that the group's minimum and maximum count the nodes of its whole Pool.
	PoolSizes bool
	// PricePerHour is the price of one node.
	PricePerHour *float64
	// BootTime wins over Options.NodeBootTime.
	BootTime *time.Duration
	// ScaleDown wins, field by field, over Options.ScaleDown.NodeGroupDefaults.
	ScaleDown NodeGroupScaleDown
}

// NodeGroupState is what the autoscaler remembers about a group from earlier loops.
type NodeGroupState string

// The states of a node group. The empty state means StateReady.
const (
	StateReady     NodeGroupState = "Ready"
	StateBackoff   NodeGroupState = "Backoff"
	StateUnhealthy NodeGroupState = "Unhealthy"
)

// Quota limits the total capacity of some nodes.
type Quota struct {
	Name string
	// Scope picks the nodes that count. Nil is all of them.
	Scope labels.Selector
	// Limits has "cpu" in cores, "memory" in bytes, "nodes", and GPUs by type. What is not in it has no limit.
	Limits map[string]int64
}

// NewNodeGroup returns a NodeGroup with fixed sizes.
func NewNodeGroup(id string, minSize, maxSize, targetSize int) NodeGroup {
	return decision.NewNodeGroup(id, minSize, maxSize, targetSize)
}

// Workloads is what a scenario's files ask for beyond their pods. It has no part for a caller to read or set.
type Workloads timeline.Setup
