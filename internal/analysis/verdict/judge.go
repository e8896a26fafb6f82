package verdict

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Run is a simulation, ready to be judged.
type Run struct {
	History *timeline.History
	// Findings are those that can bear on the verdict.
	Findings []finding.Finding
	// Rerun simulates the same input with other options. Only a gate's limit needs it.
	Rerun func(context.Context, decision.Options) (*timeline.History, error)
	// Prices is needed only by a diff's limit on cost.
	Prices func() *cost.Prices
	// Dropped names the live fields that manifests have replaced for want of an original.
	Dropped diag.List
	// RerunKeepingLiveFields simulates the same change with those fields kept.
	RerunKeepingLiveFields func(context.Context) (Run, error)
}

// NewRun looks for the findings.
func NewRun(ctx context.Context, h *timeline.History) (Run, error) {
	findings, err := finding.Doubts(ctx, h)
	return Run{History: h, Findings: findings}, err
}

// Of judges a whole input. What is changed in it is what comes from a manifest.
func Of(ctx context.Context, run Run, gates Gates) (Status, error) {
	gates = gates.in(run.History)
	return judgeBothMerges(ctx, run, gates, func(run Run) ([]concern, []concern, error) {
		concerns, err := concernsOf(ctx, run, manifestsOf(run.History), gates)
		if err != nil {
			return nil, nil, err
		}
		limits, err := judgeLimits(ctx, Run{}, run, gates.limits()...)
		limits = besideFargate(Run{}, run, gates, limits)
		return append(concerns, limits...), nil, err
	})
}

// OfChange judges only what a change makes worse.
func OfChange(ctx context.Context, before, after Run, gates Gates) (Status, error) {
	gates = gates.in(after.History)
	return judgeBothMerges(ctx, after, gates, func(after Run) ([]concern, []concern, error) {
		return concernsOfChange(ctx, before, after, gates)
	})
}

func concernsOfChange(ctx context.Context, before, after Run, gates Gates) (worse, unchanged []concern, err error) {
	change := changeBetween(before.History, after.History)
	after.Findings = withoutNewDisagreements(before.Findings, after.Findings)
	was, err := concernsOf(ctx, before, change.notYetMade(), gates)
	if err != nil {
		return nil, nil, err
	}
	is, err := concernsOf(ctx, after, change, gates)
	if err != nil {
		return nil, nil, err
	}
	worse, unchanged = change.split(was, is)
	limits, err := judgeLimitsOfChange(ctx, before, after, gates)
	limits = besideFargate(before, after, gates, limits)
	return slices.Concat(worse, changedObjects(before.History, after.History), limits), unchanged, err
}

// withoutNewDisagreements is there because a pod for which the change makes room contradicts nothing that the scheduler said.
func withoutNewDisagreements(before, after []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(after), func(is finding.Finding) bool {
		same := func(was finding.Finding) bool {
			return was.Kind == is.Kind && slices.Equal(was.Workloads, is.Workloads)
		}
		return is.Kind == finding.SchedulerDisagrees && !slices.ContainsFunc(before, same)
	})
}

// concern is a diagnostic on which the answer rests.
type concern struct {
	diag.Diagnostic
	// amount is how much there is of it, in pods or nodes.
	amount int
	// gates are set for a limit that is passed, and for a doubt that is about one limit alone.
	gates []string
	// onceDeferred marks pods that the first loop deferred. At rest they are unschedulable, since their group is full.
	onceDeferred bool
	// ofTrial marks what is found of a template that makes no pod today.
	ofTrial bool
	// afterScaleDown marks what is wrong only once the cluster has settled.
	afterScaleDown bool
}

// inquiry gathers the concerns of one run.
type inquiry struct {
	history *timeline.History
	source  *timeline.Source
	change  *change
	// waiting has, by workload, the pods that were pending at some time.
	waiting func() map[string][]*v1.Pod
	// claims are those of the input, and those that the run made.
	claims func() map[reference]*v1.PersistentVolumeClaim
	// emptied is the cluster with only the pods that stay on their nodes. It is made when a pod is first tried in it.
	emptied *scheduler.Snapshot

	diagnostics diag.List
	// hopes are those of them under which a stuck pod may get a node.
	hopes    diag.List
	concerns []concern
	// excused are the workloads whose stuck pods are no failure.
	excused sets.Set[string]
}

func newInquiry(h *timeline.History, change *change) *inquiry {
	q := &inquiry{history: h, source: h.Source(), change: change, excused: sets.New[string]()}
	q.waiting = sync.OnceValue(func() map[string][]*v1.Pod { return waitingPods(h) })
	q.claims = sync.OnceValue(func() map[reference]*v1.PersistentVolumeClaim { return claimsOf(h) })
	return q
}

func concernsOf(ctx context.Context, run Run, change *change, gates Gates) ([]concern, error) {
	h := cmp.Or(run.History.Worst, run.History)
	q := newInquiry(h, change)

	// 1. What may the input and the run have missed?
	q.diagnostics = slices.Concat(q.source.Diagnostics, h.Diagnostics).Where((*diag.Kind).Bears)
	for _, f := range run.Findings {
		q.diagnostics.Add(f.Diagnostics...)
	}
	q.examineNewPods()
	q.examineBoundPods()
	q.examineGroups(run.History.Runs, gates)
	q.examineSuccessors()
	q.examineFargate()
	q.examineSingleLoop()

	// 2. What should run, and does not?
	q.hopes = q.diagnostics.Where(func(kind *diag.Kind) bool { return kind.Counts(diag.IfAnyPodIsStuck) })
	if err := q.examineDrawnVolumes(ctx); err != nil {
		return nil, err
	}
	if err := q.tryDormantTemplates(ctx); err != nil {
		return nil, err
	}
	stuck, err := q.judgeStuckPods(ctx)
	if err != nil {
		return nil, err
	}
	q.judgeWorkloads(stuck)
	if err := q.readmitRunningTemplates(); err != nil {
		return nil, err
	}

	// 3. On which of the diagnostics does the answer rest?
	for _, d := range q.diagnostics {
		q.weigh(d)
	}

	// 4. What does scale-down then break?
	if err := q.judgeSettled(ctx); err != nil {
		return nil, err
	}
	if h != run.History {
		for i := range q.concerns {
			q.concerns[i].Message += fmt.Sprintf(" (with --seed %d)", h.Seed)
		}
	}
	return distinct(q.concerns), nil
}

func waitingPods(h *timeline.History) map[string][]*v1.Pod {
	return kube.ByWorkload(h.Pods.All())
}

func (q *inquiry) add(d diag.Diagnostic, amount int) {
	q.concerns = append(q.concerns, concern{Diagnostic: d, amount: amount})
}

// distinct keeps one of the concerns that say the same, such as what a capture has recorded and its replay finds again.
func distinct(concerns []concern) []concern {
	said := sets.New[string]()
	return slices.DeleteFunc(concerns, func(c concern) bool {
		repeated := said.Has(c.Message)
		said.Insert(c.Message)
		return repeated
	})
}
