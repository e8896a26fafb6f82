package orchestrator

import (
	"github.com/scaleupsim/scaleupsim/simulator"
)

// UnschedulablePods are pods that schedule alike, with each node group's reason, by id.
type UnschedulablePods struct {
	Pods []string `json:"pods"`
	// RejectedNodeGroups would not hold these pods.
	RejectedNodeGroups map[string]*simulator.Rejection `json:"rejectedNodeGroups"`
	// SkippedNodeGroups may not grow. Where their simulation ran, they would hold the pods if they could.
	SkippedNodeGroups map[string]*simulator.Rejection `json:"skippedNodeGroups"`
	// ExistingNodes counts the nodes by their objection, under Options.Details or Fixes. On a large input, only some entries have it.
	ExistingNodes string `json:"existingNodes,omitempty"`
	// Fixes is empty unless Options.Fixes is set. FixesIncomplete means that the allowance of work ran out.
	Fixes           []Fix `json:"fixes"`
	FixesIncomplete bool  `json:"fixesIncomplete,omitzero"`
}

// Fix is a change that was simulated, and placed all the pods of its entry, at once or in a later loop.
type Fix struct {
	// NodeGroup is the group that the change opens to the pods. It is empty if they then need no new node.
	NodeGroup string `json:"nodeGroup"`
	// Change is for people to read. It may have several steps, all of which are needed.
	Change string `json:"change"`
	// WeakensPod means that a step gives up something that the pod asks for. Such fixes come last.
	WeakensPod bool `json:"weakensPod,omitzero"`
}

// DeferredPods are pods that schedule alike and were deferred for one reason.
type DeferredPods struct {
	Pods   []string    `json:"pods"`
	Reason DeferReason `json:"reason"`
	// Detail names the limit or constraint, when Options.Details is set.
	Detail string `json:"detail,omitempty"`
	// Fixes and FixesIncomplete are as in UnschedulablePods.
	Fixes           []Fix `json:"fixes"`
	FixesIncomplete bool  `json:"fixesIncomplete,omitzero"`
}

// DeferReason says why pods got no node although no node group turned them away.
type DeferReason string

// The reasons for deferring a pod.
const (
	// DeferredCapped pods were packed on nodes that a cluster-wide limit or a quota then cut. Upstream calls them triggered.
	DeferredCapped DeferReason = "Capped"
	// DeferredNodeLimit pods were left when the packing could open no more nodes.
	DeferredNodeLimit DeferReason = "NodeLimit"
	// DeferredConstraint pods fit one new node, but their spread, affinity or claims keep them off more of the same.
	DeferredConstraint DeferReason = "Constraint"
	// DeferredAllOrNothing pods had no option that holds every pod.
	DeferredAllOrNothing DeferReason = "AllOrNothing"
	// DeferredClusterUnhealthy pods were not looked at, because too many nodes are unready.
	DeferredClusterUnhealthy DeferReason = "ClusterUnhealthy"
	// DeferredNoReadyNodes pods were not looked at, because scaling up from zero is off.
	DeferredNoReadyNodes DeferReason = "NoReadyNodes"
	// DeferredAutoscalerNotRunning pods were not looked at, because the autoscaler's own pod does not run.
	DeferredAutoscalerNotRunning DeferReason = "AutoscalerNotRunning"
	// DeferredNotBound pods get no node because the autoscaler sees room for them, where the scheduler does not.
	DeferredNotBound DeferReason = "NotBound"
)

// IgnoredPods are pods that are ignored for one reason.
type IgnoredPods struct {
	Pods   []string     `json:"pods"`
	Reason IgnoreReason `json:"reason"`
}

// IgnoreReason says why a pending pod never causes a scale-up.
type IgnoreReason string

// The reasons for ignoring a pod.
const (
	IgnoredExpendable      IgnoreReason = "Expendable"
	IgnoredDaemonSet       IgnoreReason = "DaemonSet"
	IgnoredSchedulingGated IgnoreReason = "SchedulingGated"
	IgnoredBeingDeleted    IgnoreReason = "BeingDeleted"
	IgnoredTooYoung        IgnoreReason = "TooYoung"
	IgnoredOtherScheduler  IgnoreReason = "OtherScheduler"
	// IgnoredConsumer pods rely on a ProvisioningRequest for their room.
	IgnoredConsumer IgnoreReason = "ProvisioningRequest"
)
