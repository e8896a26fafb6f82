package timeline

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// History is what happened in one simulation. Nothing writes to it.
type History struct {
	// Input and Setup start it again, after the ProvisioningRequests, which got these Answers.
	Input   decision.Input
	Setup   Setup
	Answers []provisioning.Answer
	// Groups are as the input gave them.
	Groups []*decision.Group

	End         End
	First, Last *decision.Record
	// Loops are the decisions in which something grew, and Ticks those ticks in which anything happened.
	Loops []Loop
	Ticks []Tick

	// Pods is what became of each pod that was ever pending and still exists, and Layout is where they went.
	Pods   *decision.Outcomes
	Layout decision.Layout
	// ScaleUps are the totals, without the nodes that never came.
	ScaleUps   []decision.ScaleUp
	Preempted  []Preemption
	EmptyNodes int
	// DrawnVolumes has, for each claim whose zone was chance, all the volumes that it could have got.
	DrawnVolumes map[types.NamespacedName][]*v1.PersistentVolume
	// Diagnostics are the run's own. Those of its input are in the Source.
	Diagnostics diag.List

	// Drain is nil without --drain, and Batch unless Jobs finish. Queues is nil unless they then admit more.
	Drain  *Drain
	Batch  *Batch
	Queues *queueing.Admission

	// Removed are the nodes that scale-down has taken since the start.
	Removed []RemovedNode
	// Settled goes on from this History's rest, until scale-down has run its course. It is this History itself if nothing is left to do.
	// It is nil for a run that did not come to rest, and if ScaleDownUnknown says which facts the input lacks.
	Settled          *History
	ScaleDownUnknown []string
	// Late are, in a Settled one, the pods that did not run at the first rest, and have since.
	Late []LatePods

	Totals
	// Runs has the totals of every run, this one included.
	Runs []Totals
	// Worst is the run that leaves most undone, if that is more than this one does.
	Worst *History

	// schedulers has the SchedulerState of each name that has been asked for.
	schedulers *sync.Map
}

// End is why a run stopped.
type End string

const (
	// AfterOneLoop is for a run that was not asked to go on.
	AfterOneLoop End = "AfterOneLoop"
	// AtRest means that nothing more would happen.
	AtRest End = "AtRest"
	// OutOfTime means that the limit of simulated time came first.
	OutOfTime End = "OutOfTime"
	// Flapping means that a node is added and removed again and again.
	Flapping End = "Flapping"
)

// Totals is what a gate needs to know of a run.
type Totals struct {
	Seed  int64
	Nodes int
	// HourlyCost is nil if no group has a price, or if some that grew are Unpriced.
	HourlyCost *float64
	// KnownCost is that of the added nodes which have a price.
	KnownCost float64
	Unpriced  []string
	// Elapsed is when the last thing happened, and ReadyAfter when the last pod became ready.
	Elapsed, ReadyAfter time.Duration

	Unschedulable, Deferred int
	Rollouts                []controllers.Rollout
	NotCreated              []controllers.NotCreated
	Problems                []Problem
	// IgnoredWithoutRoom counts the pods that find no room at rest, and are expendable or another scheduler's.
	IgnoredWithoutRoom int
	// These say that a single loop left a drain under way, or a DaemonSet pod that is about to preempt.
	Draining, Preempting bool
	// StillChanging says what was going on when the limit of simulated time stopped the run, if it did.
	StillChanging string

	// Ending has the nodes at the end, and Lasting those once scale-down has settled. That is nil if it has not, or cannot be simulated.
	// A cluster that flaps buys each node back at once, so what it grows back to lasts.
	Ending, Lasting *Ending
	// undoneLater is what is undone then.
	undoneLater int
}

// Ending is which nodes there are.
type Ending struct {
	// Sizes is by node group.
	Sizes map[string]int
	// Gone names the nodes of the input that are not.
	Gone map[string]bool
}

// RemovedNode is one that scale-down took.
type RemovedNode struct {
	Node        string  `json:"node"`
	NodeGroup   string  `json:"nodeGroup"`
	Seconds     float64 `json:"seconds"`
	EvictedPods int     `json:"evictedPods"`
}

// LatePods are pods of one workload that run only once scale-down has removed a node.
type LatePods struct {
	Workload string   `json:"workload"`
	Pods     []string `json:"pods"`
	Seconds  float64  `json:"seconds"`
}

// StuckPods counts those that get no node.
func (t Totals) StuckPods() int { return t.Unschedulable + t.Deferred }

// Undone counts all that should have happened by the end of the run, and has not.
func (t Totals) Undone() int {
	count := t.StuckPods() + t.IgnoredWithoutRoom + len(t.NotCreated) + len(t.Problems) + t.undoneLater
	for _, rollout := range t.Rollouts {
		if rollout.State != controllers.RolloutComplete {
			count++
		}
	}
	if t.StillChanging != "" {
		count++
	}
	return count
}

// Loop is one pass of the autoscaler, or one scale-up of a salvo.
type Loop struct {
	ScaleUps []decision.ScaleUp `json:"scaleUps"`
	Options  []decision.Option  `json:"options"`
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

func (t *Tick) changedCluster() bool {
	return len(t.Arrived)+len(t.Failed)+len(t.Removed)+t.PodsCreated+t.PodsDeleted+t.PodsBound > 0
}

func count(counts *map[string]int, key string, n int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[key] += n
}

// Preemption is a pod that the scheduler removed from a node to make room for another.
type Preemption struct {
	Pod  string `json:"pod"`
	Node string `json:"node"`
	By   string `json:"by"`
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

var problemWords = map[ProblemKind]string{
	ProblemCannotStart:          "%s cannot start %s",
	ProblemDaemonSetWithoutRoom: "DaemonSet %s has no room for %s",
	ProblemDrainBlocked:         "PodDisruptionBudget %s blocks the drain of %s",
	ProblemFlapping:             "%s makes a node flap for %s",
	ProblemPodsLost:             "%s loses %s for good",
	ProblemPodsStranded:         "%s has %s on an unreachable node, which nothing replaces",
	ProblemRequestWithoutRoom:   "ProvisioningRequest %s has no room for %s",
}

// String is the problem without its detail.
func (p Problem) String() string {
	return fmt.Sprintf(problemWords[p.Kind], p.Name, words.Count(len(p.Pods), "pod"))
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

// Final has the nodes once scale-down has settled or, if that is not known, at the end.
func (t Totals) Final() *Ending { return cmp.Or(t.Lasting, t.Ending) }

// LastRest is the settled History or, if there is none, this one.
func (h *History) LastRest() *History {
	if h.Lasting == nil {
		return h
	}
	return h.Settled
}
