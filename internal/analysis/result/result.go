// Package result turns a simulation's history into the scaleupsim/v1 Result.
package result

import (
	"cmp"
	"context"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/analysis/fix"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// APIVersion is that of every answer.
const APIVersion = "scaleupsim/v1"

// Extras are the optional parts of a result. Details and fixes may cost more than the simulation did.
type Extras struct {
	Details, Fixes bool
	FixScope       fix.Scope
	// Findings are for package run to add.
	Findings bool
	// InputDiagnostics go before those of the simulation.
	InputDiagnostics diag.List
	// Files, by node group, let a fix speak of the user's own.
	Files map[string]change.File
	// Prices is nil for an input that has only those of its groups.
	Prices func() *cost.Prices
}

// New describes the pods as they ended, and the growth of all loops.
func New(ctx context.Context, h *timeline.History, status verdict.Status, extras Extras) (*Result, error) {
	r := &Result{
		APIVersion: APIVersion, Kind: "Result", Status: status, Verdict: scaleUpResult(h),
		Warnings: slices.Concat(extras.InputDiagnostics, h.Diagnostics).Warnings(),
		ScaleUps: orEmpty(h.ScaleUps), Options: orEmpty(h.Last.Options), NodeGroups: []NodeGroupStatus{},
		HourlyCost: h.HourlyCost, Rollouts: h.Rollouts, NotCreated: h.NotCreated, Problems: h.Problems, Range: rangeOf(h.Runs),
	}
	r.AutoscalerVersion = h.Last.Flags.AutoscalerVersion
	overTime := h.End != timeline.AfterOneLoop
	if h.Last.Flags.SalvoScaleUp {
		r.Loops = orEmpty(h.Loops)
	}
	if len(h.Loops) > 0 && (overTime || len(r.Loops) > 0 || len(r.Options) == 0) {
		r.Options = h.Loops[0].Options
	}
	for i, group := range h.Last.Groups {
		r.NodeGroups = append(r.NodeGroups, statusOf(h.Groups[i], group))
	}
	if overTime {
		r.addTime(h)
		r.addSettled(h, extras)
	}
	if err := r.addPodsWithExtras(ctx, h, extras); err != nil {
		return nil, err
	}
	return r, nil
}

func scaleUpResult(h *timeline.History) decision.ScaleUpResult {
	unmet := func(answer provisioning.Answer) bool { return !answer.Provisioned }
	switch {
	case len(h.ScaleUps) > 0:
		return decision.ScaleUpSuccessful
	case h.Last.Result == decision.ScaleUpNotNeeded && slices.ContainsFunc(h.Answers, unmet):
		return decision.ScaleUpNoOptionsAvailable
	}
	return h.Last.Result
}

func statusOf(start, end *decision.Group) NodeGroupStatus {
	status := NodeGroupStatus{
		Name: start.ID, MinSize: start.MinSize, MaxSize: start.MaxSize, TargetSize: start.TargetSize,
		Members: len(start.Members), UpcomingNodes: start.Upcoming(start.TargetSize), State: start.State,
		TemplateSource: start.TemplateSource, TemplateNode: start.TemplateNode,
	}
	if price := start.Info.PricePerHour; price != nil {
		status.PricePerHour = new(*price)
	}
	if len(end.Skips) > 0 {
		status.SkipReason = end.Skips[0].Message()
	}
	return status
}

// addTime also makes the optional lists empty instead of absent.
func (r *Result) addTime(h *timeline.History) {
	r.Loops = orEmpty(h.Loops)
	r.Timeline = h.Ticks
	r.Preempted = orEmpty(h.Preempted)
	r.Rollouts = orEmpty(h.Rollouts)
	r.NotCreated = orEmpty(h.NotCreated)
	r.Problems = orEmpty(h.Problems)
	r.EmptyNodes = new(h.EmptyNodes)
	r.StillChanging = h.StillChanging
	r.FinalSizes = map[string]int{}
	for _, group := range h.Last.Groups {
		r.FinalSizes[group.ID] = group.NewSize
	}
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func rangeOf(runs []timeline.Totals) *Range {
	if len(runs) < 2 {
		return nil
	}
	r := &Range{
		Runs: len(runs), Nodes: extremes(runs, func(run timeline.Totals) int { return run.Nodes }), StuckPods: extremes(runs, timeline.Totals.StuckPods),
		Seconds: extremes(runs, func(run timeline.Totals) float64 { return run.Elapsed.Seconds() }),
	}
	if !slices.ContainsFunc(runs, func(run timeline.Totals) bool { return run.HourlyCost == nil }) {
		r.HourlyCost = new(extremes(runs, func(run timeline.Totals) float64 { return *run.HourlyCost }))
	}
	return r
}

func extremes[T cmp.Ordered](runs []timeline.Totals, figure func(timeline.Totals) T) [2]T {
	least := figure(runs[0])
	most := figure(runs[0])
	for _, run := range runs {
		least = min(least, figure(run))
		most = max(most, figure(run))
	}
	return [2]T{least, most}
}

func (r *Result) addPodsWithExtras(ctx context.Context, h *timeline.History, extras Extras) (err error) {
	var explainer *explain.Explainer
	if extras.Details || extras.Fixes {
		explainer = explain.New(h)
	}
	var found map[*v1.Pod]fix.Found
	if extras.Fixes {
		found, err = fix.Search(ctx, h, explainer, extras.FixScope)
		if err != nil {
			return err
		}
	}
	pods := h.Pods
	r.PendingPods = pods.Count()
	r.PodsTriggeredScaleUp = kube.Keys(pods.Triggered)
	r.PodsAwaitEvaluation = kube.Keys(pods.Awaiting)
	r.PodsFitExistingNodes = kube.Keys(pods.Fit)
	r.PodsRemainUnschedulable = make([]UnschedulablePods, len(pods.Unschedulable))
	r.PodsDeferred = []DeferredPods{}
	r.PodsIgnored = []IgnoredPods{}
	err = parallel.Each(ctx, h.Last.Flags.Workers, len(pods.Unschedulable), func(i int) error {
		entry := pods.Unschedulable[i]
		if extras.Details {
			entry = explainer.WithDetails(entry)
		}
		own := found[entry.Pods[0]]
		r.PodsRemainUnschedulable[i] = UnschedulablePods{kube.Keys(entry.Pods), entry.Rejected, entry.Skipped, "", extras.describe(own.Fixes), own.Incomplete}
		return nil
	})
	if err != nil {
		return err
	}
	if explainer != nil && extras.FixScope.Focus == nil {
		if err := r.addExistingNodes(ctx, h, explainer); err != nil {
			return err
		}
	}
	for _, entry := range pods.Deferred {
		own := found[entry.Pods[0]]
		detail := ""
		if extras.Details {
			detail = explainer.WhyDeferred(entry.Pods[0], entry.Reason)
		}
		r.PodsDeferred = append(r.PodsDeferred, DeferredPods{kube.Keys(entry.Pods), entry.Reason, detail, extras.describe(own.Fixes), own.Incomplete})
	}
	for _, entry := range pods.Ignored {
		r.PodsIgnored = append(r.PodsIgnored, IgnoredPods{kube.Keys(entry.Pods), entry.Reason})
	}
	return ctx.Err()
}

func (e Extras) describe(fixes []fix.Fix) []Fix {
	described := make([]Fix, len(fixes))
	for i, f := range fixes {
		var steps []string
		for _, step := range f.Changes {
			steps = append(steps, step.In(e.Files[step.NodeGroup]))
		}
		described[i] = Fix{f.NodeGroup, cmp.Or(strings.Join(steps, "; "), "wait for a later loop, which places them with no change"),
			slices.ContainsFunc(f.Changes, change.Change.WeakensPod)}
	}
	return described
}
