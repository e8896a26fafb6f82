package result

import (
	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Result mirrors orchestrator.Result, which explains each field.
type Result struct {
	APIVersion        string                 `json:"apiVersion"`
	Kind              string                 `json:"kind"`
	Status            verdict.Status         `json:"status"`
	AutoscalerVersion string                 `json:"autoscalerVersion,omitempty"`
	Verdict           decision.ScaleUpResult `json:"result"`
	ScaleUps          []decision.ScaleUp     `json:"scaleUps"`
	Options           []decision.Option      `json:"options"`
	HourlyCost        *float64               `json:"hourlyCost,omitempty"`

	PendingPods             int                 `json:"pendingPods"`
	PodsTriggeredScaleUp    []string            `json:"podsTriggeredScaleUp"`
	PodsAwaitEvaluation     []string            `json:"podsAwaitEvaluation"`
	PodsFitExistingNodes    []string            `json:"podsFitExistingNodes"`
	PodsRemainUnschedulable []UnschedulablePods `json:"podsRemainUnschedulable"`
	PodsDeferred            []DeferredPods      `json:"podsDeferred"`
	PodsIgnored             []IgnoredPods       `json:"podsIgnored"`

	NodeGroups []NodeGroupStatus `json:"nodeGroups"`

	Rollouts   []controllers.Rollout    `json:"rollouts,omitzero"`
	NotCreated []controllers.NotCreated `json:"notCreated,omitzero"`
	Problems   []timeline.Problem       `json:"problems,omitzero"`

	Loops         []timeline.Loop       `json:"loops,omitzero"`
	FinalSizes    map[string]int        `json:"finalSizes,omitzero"`
	Timeline      []timeline.Tick       `json:"timeline,omitzero"`
	Preempted     []timeline.Preemption `json:"preempted,omitzero"`
	EmptyNodes    *int                  `json:"emptyNodes,omitempty"`
	StillChanging string                `json:"stillChanging,omitempty"`

	Settled          *Settled `json:"settled,omitempty"`
	ScaleDownUnknown []string `json:"scaleDownUnknown,omitempty"`

	Range    *Range   `json:"range,omitempty"`
	Warnings []string `json:"warnings"`
}

// Settled mirrors orchestrator.Settled, which explains each field.
type Settled struct {
	Sizes         map[string]int         `json:"sizes"`
	Seconds       float64                `json:"seconds"`
	Removed       []timeline.RemovedNode `json:"removed"`
	ClusterCost   *cost.Cost             `json:"clusterCost,omitempty"`
	Timeline      []timeline.Tick        `json:"timeline"`
	LatePods      []timeline.LatePods    `json:"latePods,omitempty"`
	StuckPods     []string               `json:"stuckPods"`
	StillChanging string                 `json:"stillChanging,omitempty"`
	Assumptions   []string               `json:"assumptions,omitempty"`
}

// Range mirrors orchestrator.Range, which explains each field.
type Range struct {
	Runs       int         `json:"runs"`
	Nodes      [2]int      `json:"nodes"`
	HourlyCost *[2]float64 `json:"hourlyCost,omitempty"`
	Seconds    [2]float64  `json:"seconds"`
	StuckPods  [2]int      `json:"stuckPods"`
}

// UnschedulablePods mirrors orchestrator.UnschedulablePods, which explains each field.
type UnschedulablePods struct {
	Pods               []string                        `json:"pods"`
	RejectedNodeGroups map[string]*scheduler.Rejection `json:"rejectedNodeGroups"`
	SkippedNodeGroups  map[string]*scheduler.Rejection `json:"skippedNodeGroups"`
	ExistingNodes      string                          `json:"existingNodes,omitempty"`
	Fixes              []Fix                           `json:"fixes"`
	FixesIncomplete    bool                            `json:"fixesIncomplete,omitzero"`
}

// Fix mirrors orchestrator.Fix, which explains each field.
type Fix struct {
	NodeGroup  string `json:"nodeGroup"`
	Change     string `json:"change"`
	WeakensPod bool   `json:"weakensPod,omitzero"`
}

// DeferredPods mirrors orchestrator.DeferredPods, which explains each field.
type DeferredPods struct {
	Pods            []string             `json:"pods"`
	Reason          decision.DeferReason `json:"reason"`
	Detail          string               `json:"detail,omitempty"`
	Fixes           []Fix                `json:"fixes"`
	FixesIncomplete bool                 `json:"fixesIncomplete,omitzero"`
}

// IgnoredPods mirrors orchestrator.IgnoredPods, which explains each field.
type IgnoredPods struct {
	Pods   []string              `json:"pods"`
	Reason decision.IgnoreReason `json:"reason"`
}

// NodeGroupStatus mirrors orchestrator.NodeGroupStatus, which explains each field.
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
	TemplateNode   string                  `json:"templateNode,omitempty"`
	SkipReason     string                  `json:"skipReason,omitempty"`
}
