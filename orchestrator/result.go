package orchestrator

import "github.com/scaleupsim/scaleupsim/simulator"

// Result is the decision, and what it means for each pending pod. Its JSON form
// is the scaleupsim/v1 Result. Pods are named namespace/name.
type Result struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// With UntilStable, ScaleUps are the totals and Options are the first loop's.
	Verdict  Verdict   `json:"result"`
	ScaleUps []ScaleUp `json:"scaleUps"`
	Options  []Option  `json:"options"`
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
	// Loops, those in which something grew, and FinalSizes are set with UntilStable.
	Loops      []Loop         `json:"loops,omitzero"`
	FinalSizes map[string]int `json:"finalSizes,omitzero"`
	Warnings   []string       `json:"warnings"`
}

// Verdict is the Cluster Autoscaler's word for how a loop ended.
type Verdict string

// The verdicts.
const (
	ScaleUpSuccessful             Verdict = "ScaleUpSuccessful"
	ScaleUpNoOptionsAvailable     Verdict = "ScaleUpNoOptionsAvailable"
	ScaleUpNotNeeded              Verdict = "ScaleUpNotNeeded"
	ScaleUpNotTried               Verdict = "ScaleUpNotTried"
	ScaleUpLimitedByMaxNodesTotal Verdict = "ScaleUpLimitedByMaxNodesTotal"
)

// ScaleUp is one node group's growth.
type ScaleUp struct {
	NodeGroup   string `json:"nodeGroup"`
	CurrentSize int    `json:"currentSize"`
	NewSize     int    `json:"newSize"`
	MaxSize     int    `json:"maxSize"`
}

// Option is a way to grow that the expander saw.
type Option struct {
	NodeGroup string `json:"nodeGroup"`
	NodeCount int    `json:"nodeCount"`
	PodCount  int    `json:"podCount"`
	// Scores has an entry for each expander of the chain that scored this option.
	Scores map[string]float64 `json:"scores"`
	Chosen bool               `json:"chosen"`
	// EliminatedBy names the expander that dropped it.
	EliminatedBy string `json:"eliminatedBy,omitempty"`
	// Tied marks the options among which the autoscaler picks at random, and we by the seed.
	Tied bool `json:"tied,omitzero"`
}

// Loop is one pass of the autoscaler.
type Loop struct {
	ScaleUps []ScaleUp `json:"scaleUps"`
	Options  []Option  `json:"options"`
}

// UnschedulablePods are pods that schedule alike, with each node group's reason, by id.
type UnschedulablePods struct {
	Pods []string `json:"pods"`
	// RejectedNodeGroups would not hold these pods.
	RejectedNodeGroups map[string]*simulator.Rejection `json:"rejectedNodeGroups"`
	// SkippedNodeGroups may not grow. Where their simulation ran, they would hold the pods if they could.
	SkippedNodeGroups map[string]*simulator.Rejection `json:"skippedNodeGroups"`
	// Fixes is empty unless Options.Fixes is set. FixesIncomplete means that the allowance of work ran out.
	Fixes           []Fix `json:"fixes"`
	FixesIncomplete bool  `json:"fixesIncomplete,omitzero"`
}

// Fix is a change that was simulated, and placed all the pods of its entry, at once or in a later loop.
type Fix struct {
	// NodeGroup is the group that the change opens to the pods.
	NodeGroup string `json:"nodeGroup"`
	// Change is for people to read. It may have several steps, all of which are needed.
	Change string `json:"change"`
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
	// DeferredCapped pods were packed on nodes that a cluster-wide limit then cut. Upstream calls them triggered.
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
)

// NodeGroupStatus is a node group as the simulation found it.
type NodeGroupStatus struct {
	Name           string         `json:"name"`
	MinSize        int            `json:"minSize"`
	MaxSize        int            `json:"maxSize"`
	TargetSize     int            `json:"targetSize"`
	Members        int            `json:"members"`
	UpcomingNodes  int            `json:"upcomingNodes"`
	State          NodeGroupState `json:"state"`
	PricePerHour   *float64       `json:"pricePerHour,omitempty"`
	TemplateSource TemplateSource `json:"templateSource"`
	// TemplateNode is the member that was copied, if one was.
	TemplateNode string `json:"templateNode,omitempty"`
	// SkipReason says why the group could not grow in the last loop.
	SkipReason string `json:"skipReason,omitempty"`
}

// TemplateSource says where a group's idea of a new node came from.
type TemplateSource string

// The sources of a template, from the most preferred.
const (
	TemplateFromNode        TemplateSource = "Node"
	TemplateDeclared        TemplateSource = "Declared"
	TemplateFromUnreadyNode TemplateSource = "UnreadyNode"
	TemplateNone            TemplateSource = "None"
)
