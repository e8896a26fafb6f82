package orchestrator

import (
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// What goes in. The fields are documented under [decision.Options] and [decision.NodeGroupInfo].
type (
	// Options are the autoscaler's flags, and a few of our own.
	Options = decision.Options
	// NodeGroup is the part of cloudprovider.NodeGroup that a simulation reads.
	NodeGroup = decision.NodeGroup
	// NodeGroupInfo is what else is known about a node group.
	NodeGroupInfo = decision.NodeGroupInfo
	// NodeGroupState is what the autoscaler remembers about a group.
	NodeGroupState = decision.NodeGroupState
	// Quota is a limit on the total capacity of some nodes.
	Quota = decision.Quota
	// Expander is a step of the expander chain.
	Expander = decision.Expander
	// Offer is a way to grow, as an Expander sees it.
	Offer = decision.Offer
	// Workloads is what a scenario's files ask for beyond their pods.
	Workloads = timeline.Workloads
)

// What comes out. The fields are documented under [result.Result].
type (
	// Result is the decision, and what it means for each pending pod.
	Result = result.Result
	// Status says whether all is well, and why not.
	Status = verdict.Status
	// State is a Status in a word.
	State = verdict.State
	// Reason is one failure or doubt of a Status.
	Reason = verdict.Reason
	// Subject is something that a Reason is about.
	Subject = diag.Subject
	// Verdict is the autoscaler's word for how a loop ended.
	Verdict = decision.Verdict
	// ScaleUp is one node group's growth.
	ScaleUp = decision.ScaleUp
	// Option is a way to grow that the expander saw.
	Option = decision.Option
	// Loop is one pass of the autoscaler.
	Loop = timeline.Loop
	// UnschedulablePods are pods that fit no group, with each group's reason.
	UnschedulablePods = result.UnschedulablePods
	// DeferredPods are pods that no group turned away, and that still got no node.
	DeferredPods = result.DeferredPods
	// DeferReason says why deferred pods got no node.
	DeferReason = decision.DeferReason
	// IgnoredPods are pods that never cause a scale-up.
	IgnoredPods = result.IgnoredPods
	// IgnoreReason says why pods are ignored.
	IgnoreReason = decision.IgnoreReason
	// Fix is a change that was simulated, and placed the pods.
	Fix = result.Fix
	// NodeGroupStatus is a node group as the simulation found it.
	NodeGroupStatus = result.NodeGroupStatus
	// TemplateSource says where a group's template came from.
	TemplateSource = decision.TemplateSource

	// Tick is one scan interval, and what happened in it.
	Tick = timeline.Tick
	// Rollout is a workload that replaces its pods.
	Rollout = controllers.Rollout
	// RolloutState says how far a rollout has come.
	RolloutState = controllers.RolloutState
	// NotCreated counts the pods that a ResourceQuota refuses.
	NotCreated = controllers.NotCreated
	// Preemption is a pod that made way for another.
	Preemption = timeline.Preemption
	// Problem is something else that should happen and does not.
	Problem = timeline.Problem
	// ProblemKind says what a Problem is about.
	ProblemKind = timeline.ProblemKind
	// Range is the least and the most over several runs.
	Range = result.Range
)

// The values of State, NodeGroupState, Verdict, DeferReason, IgnoreReason, TemplateSource, RolloutState and ProblemKind.
const (
	Pass    = verdict.Pass
	Fail    = verdict.Fail
	Unknown = verdict.Unknown

	DeferredAllOrNothing     = decision.DeferredAllOrNothing
	DeferredCapped           = decision.DeferredCapped
	DeferredClusterUnhealthy = decision.DeferredClusterUnhealthy
	DeferredConstraint       = decision.DeferredConstraint
	DeferredNoReadyNodes     = decision.DeferredNoReadyNodes
	DeferredNotBound         = decision.DeferredNotBound
	DeferredNodeLimit        = decision.DeferredNodeLimit

	IgnoredBeingDeleted    = decision.IgnoredBeingDeleted
	IgnoredConsumer        = decision.IgnoredConsumer
	IgnoredDaemonSet       = decision.IgnoredDaemonSet
	IgnoredExpendable      = decision.IgnoredExpendable
	IgnoredOtherScheduler  = decision.IgnoredOtherScheduler
	IgnoredSchedulingGated = decision.IgnoredSchedulingGated
	IgnoredTooYoung        = decision.IgnoredTooYoung

	StateBackoff   = decision.StateBackoff
	StateReady     = decision.StateReady
	StateUnhealthy = decision.StateUnhealthy

	TemplateDeclared        = decision.TemplateDeclared
	TemplateFromNode        = decision.TemplateFromNode
	TemplateFromUnreadyNode = decision.TemplateFromUnreadyNode
	TemplateNone            = decision.TemplateNone

	ScaleUpLimitedByMaxNodesTotal = decision.ScaleUpLimitedByMaxNodesTotal
	ScaleUpNoOptionsAvailable     = decision.ScaleUpNoOptionsAvailable
	ScaleUpNotNeeded              = decision.ScaleUpNotNeeded
	ScaleUpNotTried               = decision.ScaleUpNotTried
	ScaleUpSuccessful             = decision.ScaleUpSuccessful

	RolloutComplete   = controllers.RolloutComplete
	RolloutInProgress = controllers.RolloutInProgress
	RolloutStuck      = controllers.RolloutStuck

	ProblemDaemonSetWithoutRoom = timeline.ProblemDaemonSetWithoutRoom
	ProblemDrainBlocked         = timeline.ProblemDrainBlocked
	ProblemPodsLost             = timeline.ProblemPodsLost
	ProblemRequestWithoutRoom   = timeline.ProblemRequestWithoutRoom
)
