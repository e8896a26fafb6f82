package result

import (
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Result is the decision, and what it means for each pending pod. Its JSON form
// is the scaleupsim/v1 Result. Pods are named namespace/name.
type Result struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Status says whether all is well, and why not. Verdict is the autoscaler's own word for its loop.
	Status verdict.Status `json:"status"`
	// AutoscalerVersion is the release that was simulated, such as 1.33, if one was known.
	AutoscalerVersion string `json:"autoscalerVersion,omitempty"`
	// With UntilStable, ScaleUps are the totals and Options are the first loop's.
	Verdict  decision.Verdict   `json:"result"`
	ScaleUps []decision.ScaleUp `json:"scaleUps"`
	Options  []decision.Option  `json:"options"`
	// HourlyCost is what the added nodes cost. It is nil unless their groups have prices.
	HourlyCost *float64 `json:"hourlyCost,omitempty"`

	// PendingPods counts the pods in the six lists. Each is in exactly one.
	PendingPods int `json:"pendingPods"`
	// PodsTriggeredScaleUp are held by the nodes that are added.
	PodsTriggeredScaleUp []string `json:"podsTriggeredScaleUp"`
	// PodsAwaitEvaluation fit some node group but not the chosen one; a later loop looks at them again.
	PodsAwaitEvaluation []string `json:"podsAwaitEvaluation"`
	// PodsFitExistingNodes fit a node that is there or already on its way.
	PodsFitExistingNodes []string `json:"podsFitExistingNodes"`
	// PodsRemainUnschedulable fit no node group that can grow.
	PodsRemainUnschedulable []UnschedulablePods `json:"podsRemainUnschedulable"`
	// PodsDeferred were not turned away by the chosen group, and still got no node.
	PodsDeferred []DeferredPods `json:"podsDeferred"`
	// PodsIgnored never cause a scale-up.
	PodsIgnored []IgnoredPods `json:"podsIgnored"`

	NodeGroups []NodeGroupStatus `json:"nodeGroups"`

	// Rollouts are the workloads that replace their pods, and NotCreated the pods that a ResourceQuota refuses.
	Rollouts   []controllers.Rollout    `json:"rollouts,omitzero"`
	NotCreated []controllers.NotCreated `json:"notCreated,omitzero"`
	Problems   []timeline.Problem       `json:"problems,omitzero"`

	// The next six are set with UntilStable. Loops are those in which something grew.
	Loops      []timeline.Loop       `json:"loops,omitzero"`
	FinalSizes map[string]int        `json:"finalSizes,omitzero"`
	Timeline   []timeline.Tick       `json:"timeline,omitzero"`
	Preempted  []timeline.Preemption `json:"preempted,omitzero"`
	// EmptyNodes counts the added nodes that end with DaemonSet pods alone. The autoscaler would remove them later.
	EmptyNodes *int `json:"emptyNodes,omitempty"`
	// StillChanging is empty if the cluster came to rest. Otherwise it says what went on when MaxSimulatedTime was over.
	StillChanging string `json:"stillChanging,omitempty"`

	// Range is set if there were several Runs.
	Range    *Range   `json:"range,omitempty"`
	Warnings []string `json:"warnings"`
}

// Range has the least and the most of each figure, over all runs.
type Range struct {
	Runs int `json:"runs"`
	// Nodes counts those that are added.
	Nodes [2]int `json:"nodes"`
	// HourlyCost is nil unless every run has one.
	HourlyCost *[2]float64 `json:"hourlyCost,omitempty"`
	Seconds    [2]float64  `json:"seconds"`
	StuckPods  [2]int      `json:"stuckPods"`
}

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
	Pods   []string             `json:"pods"`
	Reason decision.DeferReason `json:"reason"`
	// Detail names the limit or constraint, when Options.Details is set.
	Detail string `json:"detail,omitempty"`
	// Fixes and FixesIncomplete are as in UnschedulablePods.
	Fixes           []Fix `json:"fixes"`
	FixesIncomplete bool  `json:"fixesIncomplete,omitzero"`
}

// IgnoredPods are pods that are ignored for one reason.
type IgnoredPods struct {
	Pods   []string              `json:"pods"`
	Reason decision.IgnoreReason `json:"reason"`
}

// NodeGroupStatus is a node group as the simulation found it.
type NodeGroupStatus struct {
	Name           string                  `json:"name"`
	MinSize        int                     `json:"minSize"`
	MaxSize        int                     `json:"maxSize"`
	TargetSize     int                     `json:"targetSize"`
	Members        int                     `json:"members"`
	UpcomingNodes  int                     `json:"upcomingNodes"`
	State          decision.NodeGroupState `json:"state"`
	PricePerHour   *float64                `json:"pricePerHour,omitempty"`
	TemplateSource decision.TemplateSource `json:"templateSource"`
	// TemplateNode is the member that was copied, if one was.
	TemplateNode string `json:"templateNode,omitempty"`
	// SkipReason says why the group could not grow in the last loop.
	SkipReason string `json:"skipReason,omitempty"`
}
