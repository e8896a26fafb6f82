package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/limits"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Trial is a run with other replicas, as --scale would give it.
type Trial struct {
	// Finished is nil if the run is too large to simulate.
	*Finished
	Status verdict.Status
	// Against is what keeps it from holding. That leaves out what is wrong without those replicas too.
	Against verdict.Status
	Holds   bool
}

// trials are the runs of one question.
type trials struct {
	base *Prepared
	// gates are the user's, and --fail-on pending.
	gates verdict.Gates
	// frozen means that no node comes or goes.
	frozen bool
	// floor is set if the cluster does not pass anyway. A trial then holds if it is no worse.
	floor *Trial
}

// scaling is a count for one workload.
type scaling struct {
	target   *controllers.Target
	replicas int
}

func newTrials(ctx context.Context, p *Prepared, gates verdict.Gates) (trials, error) {
	base, err := p.atRest(ctx)
	gates.FailOn = append(slices.Clip(gates.FailOn), verdict.FailOnPending)
	return trials{base: base, gates: gates}, err
}

// asItIs has the replicas that the input and the flags give.
func (t trials) asItIs(ctx context.Context) (*Trial, error) { return t.run(ctx, t.base) }

// scaled starts from the objects as they were read and applied, which all trials share.
func (t trials) scaled(ctx context.Context, scalings ...scaling) (*Trial, error) {
	var values []string
	for _, s := range scalings {
		values = append(values, fmt.Sprintf("%s/%s=%d", s.target.Kind, s.target, s.replicas))
	}
	trial, err := t.changed(ctx, t.base.changeWith("scale", values...))
	if limits.Exceeded(err) {
		return t.doubted(nil, diag.NotSimulated.New(diag.Workload(scalings[0].target.String()), "the run is too large to simulate: %v", err)), nil
	}
	if err != nil || !trial.Holds {
		return trial, err
	}

	placed := kube.ByWorkload(slices.Concat(trial.History.Pods.Fit, trial.History.Pods.Triggered))
	for _, s := range scalings {
		if !s.asksForRoom(trial.History, placed) {
			return t.doubted(trial.Finished, diag.NotSimulated.New(diag.Workload(s.target.String()),
				"the new replicas of %s ask for no node, as when it is paused or its pods have a scheduling gate", s.target)), nil
		}
	}
	return trial, nil
}

// asksForRoom is false if new replicas are never made, or wait behind a gate. Those fail nothing, and prove no room either.
// placed has, by workload, the pods that got a node.
func (s scaling) asksForRoom(h *timeline.History, placed map[string][]*v1.Pod) bool {
	asking := 0
	for workload, pods := range placed {
		if s.target.MayOwn(workload) {
			asking += len(pods)
		}
	}
	if asking >= s.replicas-s.target.Running {
		return true
	}

	isRefused := func(refused controllers.NotCreated) bool { return s.target.MayOwn(refused.Workload) }
	return slices.ContainsFunc(kube.Workloads(h.Pods.Stuck()), s.target.MayOwn) || slices.ContainsFunc(h.NotCreated, isRefused)
}

func (t trials) doubted(finished *Finished, doubt diag.Diagnostic) *Trial {
	status := verdict.OfDiagnostic(doubt, t.gates)
	return &Trial{Finished: finished, Status: status, Against: status}
}

func (t trials) changed(ctx context.Context, change change) (*Trial, error) {
	variant, err := prepareApplied(ctx, change)
	if err != nil {
		return nil, err
	}
	variant.Options = t.base.Options
	if err := variant.doubtEarlyHooks(ctx); err != nil {
		return nil, err
	}
	return t.run(ctx, variant)
}

func (t trials) run(ctx context.Context, variant *Prepared) (*Trial, error) {
	if t.frozen {
		variant = variant.withTheNodesThereAre()
	}
	finished, err := variant.Simulate(ctx)
	if err != nil {
		return nil, err
	}
	status, err := verdict.Of(ctx, finished.Run, t.gates)
	if err != nil {
		return nil, err
	}
	return t.judged(ctx, finished, status)
}

func (t trials) judged(ctx context.Context, finished *Finished, status verdict.Status) (_ *Trial, err error) {
	trial := &Trial{Finished: finished, Status: status, Against: status}
	stuckAnyway := 0
	if t.floor != nil && status.State != verdict.Pass {
		stuckAnyway = t.floor.worst().StuckPods()
		trial.Against, err = verdict.OfChange(ctx, t.floor.Run, finished.Run, t.gates)
	}

	// --allow-incomplete lets a gate pass with stuck pods that something unseen may serve. Those are no room.
	hoped := trial.Against.State != verdict.Pass && trial.worst().StuckPods() > stuckAnyway
	trial.Holds = len(verdict.Blocking(trial.Against)) == 0 && !hoped
	return trial, err
}

func (s *Finished) worst() *timeline.History { return cmp.Or(s.History.Worst, s.History) }

// Blames reports whether a workload, named namespace/name, is among what keeps the trial from holding.
func (t *Trial) Blames(workload string) bool {
	return slices.ContainsFunc(t.Against.Reasons, func(r verdict.Reason) bool { return slices.Contains(r.Subjects, diag.Workload(workload)) })
}

// withTheNodesThereAre lets the autoscaler add no node, not even in the place of a drained one. Nodes that are on their way still come.
func (p *Prepared) withTheNodesThereAre() *Prepared {
	frozen := *p
	frozen.Options.ScaleDown.Disabled = true
	frozen.Input.NodeGroups = slices.Clone(p.Input.NodeGroups)
	for i, group := range p.Found.Groups {
		frozen.Input.NodeGroups[i] = decision.NewNodeGroup(group.ID, 0, 0, group.TargetSize())
	}
	return &frozen
}
