package orchestrator

// Result is the decision, and what it means for each pending pod. Its JSON form
// is the scaleupsim/v1 Result. Pods are named namespace/name.
type Result struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Status says whether all is well, and why not. Verdict is the autoscaler's own word for its loop.
	Status Status `json:"status"`
	// AutoscalerVersion is the release that was simulated, such as 1.33, if one was known.
	AutoscalerVersion string `json:"autoscalerVersion,omitempty"`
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

	// Rollouts are the workloads that replace their pods, and NotCreated the pods that the API server refuses.
	Rollouts   []Rollout    `json:"rollouts,omitzero"`
	NotCreated []NotCreated `json:"notCreated,omitzero"`
	Problems   []Problem    `json:"problems,omitzero"`

	// The next six are set with UntilStable. Loops are those in which something grew.
	Loops      []Loop         `json:"loops,omitzero"`
	FinalSizes map[string]int `json:"finalSizes,omitzero"`
	Timeline   []Tick         `json:"timeline,omitzero"`
	Preempted  []Preemption   `json:"preempted,omitzero"`
	// EmptyNodes counts the added nodes that end with DaemonSet pods alone.
	EmptyNodes *int `json:"emptyNodes,omitempty"`
	// StillChanging is empty if the cluster came to rest. Otherwise it says what went on when MaxSimulatedTime was over.
	StillChanging string `json:"stillChanging,omitempty"`

	// Settled is the cluster once scale-down has run its course. All of the above is about its first rest, before that.
	// It is nil for a run that did not come to rest, and if ScaleDownUnknown says which facts the input lacks.
	Settled          *Settled `json:"settled,omitempty"`
	ScaleDownUnknown []string `json:"scaleDownUnknown,omitempty"`

	// Range is set if there were several Runs.
	Range    *Range   `json:"range,omitempty"`
	Warnings []string `json:"warnings"`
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
