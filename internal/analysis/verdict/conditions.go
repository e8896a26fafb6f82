package verdict

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// bearing is how much of the answer rests on a diagnostic.
type bearing struct {
	// amount counts pods or nodes. It is 0 if the condition does not hold.
	amount int
	// workloads are those that it bears on, beside its subjects.
	workloads []string
}

// conditions are tried in order, so that the first which holds can name the workloads.
// IfAnyPodIsStuck is for judgeStuckPods, and IfAnotherChoicePassesALimit for judgeLimits.
var conditions = []struct {
	when    diag.Condition
	measure func(*inquiry, diag.Diagnostic) bearing
}{
	{diag.IfChanged, (*inquiry).changedWorkload},
	{diag.IfItsPodsWait, (*inquiry).ownWaitingPods},
	{diag.IfAnyPodWaits, (*inquiry).allWaitingPods},
	{diag.IfAnyJobIsQueued, (*inquiry).queuedJobs},
	{diag.IfItsGroupGrows, (*inquiry).ownGrowth},
	{diag.IfItsGroupIsUsed, (*inquiry).podsOnOwnNewNodes},
	{diag.IfAnyGroupGrows, (*inquiry).allGrowth},
	{diag.IfOneLoopCountsOnNewNodes, (*inquiry).podsOnUnseenNodes},
	{diag.Always, func(*inquiry, diag.Diagnostic) bearing { return bearing{amount: 1} }},
}

// weigh makes a concern of a diagnostic, if one of its conditions holds.
func (q *inquiry) weigh(d diag.Diagnostic) {
	for _, condition := range conditions {
		if !d.Kind.Counts(condition.when) {
			continue
		}
		if b := condition.measure(q, d); b.amount > 0 {
			q.add(bearingOn(d, b.workloads), b.amount)
			return
		}
	}
}

// bearingOn names the workloads in a diagnostic that has none of its own.
func bearingOn(d diag.Diagnostic, workloads []string) diag.Diagnostic {
	if len(workloads) > 0 && len(d.Names(diag.WorkloadKind)) == 0 {
		d.Subjects = slices.Concat(d.Subjects, diag.Each(diag.Workload, workloads))
		d.Message += " (this bears on " + words.Some(workloads, mostNames) + ")"
	}
	return d
}

// A message names this many workloads, nodes or groups.
const mostNames = 3

func (q *inquiry) changedWorkload(d diag.Diagnostic) bearing {
	if slices.ContainsFunc(d.Names(diag.WorkloadKind), q.change.alters) {
		return bearing{amount: 1}
	}
	return bearing{}
}

func (q *inquiry) ownWaitingPods(d diag.Diagnostic) (b bearing) {
	for _, workload := range d.Names(diag.WorkloadKind) {
		b.amount += len(q.waiting()[workload])
		if slices.Contains(q.source.QueuedJobs, workload) {
			b.amount++
		}
	}
	return b
}

func (q *inquiry) allWaitingPods(diag.Diagnostic) bearing {
	return bearing{q.history.Pods.Count(), slices.Sorted(maps.Keys(q.waiting()))}
}

func (q *inquiry) queuedJobs(diag.Diagnostic) bearing {
	return bearing{len(q.source.QueuedJobs), q.source.QueuedJobs}
}

func (q *inquiry) ownGrowth(d diag.Diagnostic) (b bearing) {
	groups := d.Names(diag.NodeGroupKind)
	for _, up := range q.history.ScaleUps {
		if slices.Contains(groups, up.NodeGroup) {
			b.amount += up.NewSize - up.CurrentSize
		}
	}
	if b.amount > 0 {
		b.workloads = q.podsOn(d, func(node decision.Node) bool { return node.Added && slices.Contains(groups, node.NodeGroup) }).workloads
	}
	return b
}

func (q *inquiry) allGrowth(diag.Diagnostic) bearing {
	return bearing{q.history.Nodes, kube.Workloads(q.history.Pods.Triggered)}
}

func (q *inquiry) podsOnOwnNewNodes(d diag.Diagnostic) bearing {
	groups := d.Names(diag.NodeGroupKind)
	return q.podsOn(d, func(node decision.Node) bool { return slices.Contains(groups, node.NodeGroup) })
}

func (q *inquiry) podsOnUnseenNodes(d diag.Diagnostic) bearing {
	switch {
	case q.history.End != timeline.AfterOneLoop:
		return bearing{}
	case len(d.Names(diag.NodeGroupKind)) > 0:
		return q.podsOnOwnNewNodes(d)
	}
	return q.podsOn(diag.Diagnostic{}, func(node decision.Node) bool { return node.NodeGroup != "" })
}

// podsOn counts the pods that went to some nodes. If the diagnostic names workloads, it counts only theirs.
func (q *inquiry) podsOn(d diag.Diagnostic, wanted func(decision.Node) bool) (b bearing) {
	pods := q.history.Layout.PodsOn(wanted)
	named := sets.New(d.Names(diag.WorkloadKind)...)
	workloads := sets.New[string]()
	for workload, run := range kube.Runs(pods) {
		if len(named) == 0 || named.Has(workload) {
			b.amount += len(run)
			workloads.Insert(workload)
		}
	}
	b.workloads = sets.List(workloads)
	return b
}
