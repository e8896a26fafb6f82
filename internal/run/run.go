package run

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Finished is a prepared scenario that has run.
type Finished struct {
	Prepared *Prepared
	verdict.Run
}

// Outcome is the scale-up, and what the queues did before it.
type Outcome struct {
	*result.Result
	// ClusterCost is nil if no node has a price.
	ClusterCost *ClusterCost   `json:"clusterCost,omitempty"`
	Jobs        []queueing.Job `json:"jobs"`
	// Workloads are the Kueue Workloads made for those Jobs.
	Workloads []*kueue.Workload `json:"workloads"`
	// ProvisioningRequests are the autoscaler's answers, in the order in which it gave them.
	ProvisioningRequests []provisioning.Answer `json:"provisioningRequests,omitzero"`
	// Findings are what the input shows and the decision does not.
	Findings []finding.Finding `json:"findings,omitempty"`
	// Load is set with --load, Drain with --drain, and Batch with --job-time.
	Load  *Load           `json:"load,omitempty"`
	Drain *timeline.Drain `json:"drain,omitempty"`
	Batch *timeline.Batch `json:"batch,omitempty"`

	Finished *Finished `json:"-"`
}

// Simulate may be called many times.
func (p *Prepared) Simulate(ctx context.Context) (*Finished, error) {
	progress.Of(ctx).Begin("simulating")
	history, err := p.run(ctx, p.Options)
	if err != nil {
		return nil, err
	}
	progress.Of(ctx).Begin("judging")
	run, err := verdict.NewRun(ctx, history)
	run.Rerun = p.run
	run.Prices = sync.OnceValue(p.prices)
	run.Dropped = p.change.Dropped
	run.RerunKeepingLiveFields = p.runKeepingLiveFields
	return &Finished{p, run}, err
}

func (p *Prepared) run(ctx context.Context, options decision.Options) (*timeline.History, error) {
	return timeline.Run(ctx, p.Input, p.Setup(), options)
}

// Outcome puts the input's warnings before the simulation's.
func (s *Finished) Outcome(ctx context.Context, status verdict.Status, extras result.Extras) (_ *Outcome, err error) {
	progress.Of(ctx).Begin("explaining")
	ctx = progress.Muted(ctx) // The trials of fixes are runs too.

	history := s.History
	queues := cmp.Or(history.Queues, s.Prepared.queues)
	o := &Outcome{
		Jobs: queues.Jobs(s.Prepared.Input.Cluster.Pods, history.Pods, history.Answers), Workloads: queues.Workloads(),
		ProvisioningRequests: history.Answers, Load: s.Prepared.load(), Drain: history.Drain, Batch: history.Batch, Finished: s,
	}
	extras.InputDiagnostics = slices.Concat(s.Prepared.Diagnostics, queues.Unmet(history.Answers))
	extras.FixScope.Queued = map[string]bool{}
	for _, job := range o.Jobs {
		extras.FixScope.Queued[job.Name] = true
	}
	if extras.Findings {
		o.Findings = slices.Concat(s.Findings, finding.Others(history))
	}
	if total := s.Cost(); total.Before.Priced() || total.After.Priced() {
		o.ClusterCost = total
	}
	extras.Prices = s.Prices
	extras.Files = s.Prepared.Found.Files()
	o.Result, err = result.New(ctx, history, status, extras)
	return o, err
}

// Outcome simulates, and judges without a gate.
func (p *Prepared) Outcome(ctx context.Context, extras result.Extras) (*Outcome, error) {
	return p.GatedOutcome(ctx, verdict.Gates{}, extras, func() {})
}

// GatedOutcome simulates, judges and explains. It calls judged before it explains, for a caller that takes the time.
func (p *Prepared) GatedOutcome(ctx context.Context, gates verdict.Gates, extras result.Extras, judged func()) (*Outcome, error) {
	finished, err := p.Simulate(ctx)
	if err != nil {
		return nil, err
	}
	status, err := verdict.Of(ctx, finished.Run, gates)
	if err != nil {
		return nil, err
	}
	judged()
	return finished.Outcome(ctx, status, extras)
}

// atRest is a copy that runs until the cluster is at rest, with its options complete.
func (p *Prepared) atRest(ctx context.Context) (_ *Prepared, err error) {
	complete := *p
	complete.Options.UntilStable = true
	complete.Options, err = decision.Complete(ctx, complete.Options)
	return &complete, err
}
