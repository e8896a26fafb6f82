package orchestrator

import (
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Loop is one pass of the autoscaler, or one scale-up of a salvo.
type Loop struct {
	ScaleUps []ScaleUp `json:"scaleUps"`
	Options  []Option  `json:"options"`
}

// Tick is one scan interval: the cluster at its end, and what happened in it.
type Tick struct {
	Seconds     float64 `json:"seconds"`
	Nodes       int     `json:"nodes"`
	PendingPods int     `json:"pendingPods"`

	// These four count nodes by group. Failed ones were out of stock, and removed ones lost, drained or unneeded.
	Arrived   map[string]int `json:"arrived,omitempty"`
	Failed    map[string]int `json:"failed,omitempty"`
	Removed   map[string]int `json:"removed,omitempty"`
	Requested map[string]int `json:"requested,omitempty"`

	// PodsDeleted includes those that were evicted or lost with their node.
	PodsCreated   int `json:"podsCreated,omitzero"`
	PodsDeleted   int `json:"podsDeleted,omitzero"`
	PodsBound     int `json:"podsBound,omitzero"`
	PodsPreempted int `json:"podsPreempted,omitzero"`
}

// Preemption is a pod that the scheduler removed from a node to make room for another.
type Preemption struct {
	Pod  string `json:"pod"`
	Node string `json:"node"`
	By   string `json:"by"`
}

// Rollout is a workload that replaces its pods.
type Rollout struct {
	// Workload is namespace/name.
	Workload string       `json:"workload"`
	Kind     string       `json:"kind"`
	State    RolloutState `json:"state"`
	// OldPods and NewPods count pending pods too.
	OldPods int `json:"oldPods"`
	NewPods int `json:"newPods"`
	// MostUnavailable is the most wanted pods that were not ready at one time.
	MostUnavailable int `json:"mostUnavailable"`
}

// RolloutState is how far a rollout has come.
type RolloutState string

// The states of a rollout.
const (
	RolloutComplete   RolloutState = "Complete"
	RolloutInProgress RolloutState = "InProgress"
	RolloutStuck      RolloutState = "Stuck"
)

// NotCreated counts the pods of one workload that the API server refuses.
type NotCreated struct {
	// Workload is namespace/name.
	Workload string `json:"workload"`
	Pods     int    `json:"pods"`
	// Plugin is the admission plugin that refuses them.
	Plugin string `json:"plugin"`
	// Quota is namespace/name. It is empty unless a ResourceQuota has no room.
	Quota string `json:"quota"`
	// Detail is in the API server's words.
	Detail string `json:"detail"`
}

// Problem is something that should happen and does not, although the autoscaler has no pod to show for it.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Name is the namespace/name of the workload, the budget or the request.
	Name string   `json:"name"`
	Pods []string `json:"pods"`
	// Detail is for people to read.
	Detail string `json:"detail"`
}

// ProblemKind says what a Problem is about.
type ProblemKind string

// The kinds of problem.
const (
	// ProblemCannotStart pods wait for a volume that another node holds, have a template that crashes, or wait behind such a pod.
	ProblemCannotStart ProblemKind = "CannotStart"
	// ProblemDaemonSetWithoutRoom pods do not fit the nodes that they are for.
	ProblemDaemonSetWithoutRoom ProblemKind = "DaemonSetWithoutRoom"
	// ProblemDrainBlocked pods may not be evicted, because of a PodDisruptionBudget.
	ProblemDrainBlocked ProblemKind = "DrainBlocked"
	// ProblemFlapping pods ask for a node that scale-down removes, again and again.
	ProblemFlapping ProblemKind = "Flapping"
	// ProblemPodsLost were preempted, evicted or on a lost node, and nothing can replace them.
	ProblemPodsLost ProblemKind = "PodsLost"
	// ProblemPodsStranded are on an unreachable node, and are not replaced while it exists.
	ProblemPodsStranded ProblemKind = "PodsStranded"
	// ProblemRequestWithoutRoom pods rely on a ProvisioningRequest, and still find no node.
	ProblemRequestWithoutRoom ProblemKind = "RequestWithoutRoom"
)

// String is the refusal without its detail.
func (n NotCreated) String() string { return controllers.NotCreated(n).String() }

// String is the problem without its detail.
func (p Problem) String() string { return mirror.As[timeline.Problem](p).String() }
