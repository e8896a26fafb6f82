package run

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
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

	Simulation *Finished `json:"-"`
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
	run.Again = p.run
	run.Prices = sync.OnceValue(p.prices)
	run.Dropped = p.change.Dropped
	run.Keeping = p.runKeepingLiveFields
	return &Finished{p, run}, err
}

// WithSeed shows another of several runs in the place of the median, so that both sides of a diff draw alike.
func (s *Finished) WithSeed(ctx context.Context, seed int64) (*Finished, error) {
	h := s.History
	if seed == h.Seed || !slices.ContainsFunc(h.Runs, func(run timeline.Totals) bool { return run.Seed == seed }) {
		return s, nil
	}
	single := *s.Prepared
	single.Options.Runs = 1
	single.Options.Seed = seed
	other, err := single.Simulate(ctx)
	if err != nil {
		return nil, err
	}

	other.History.Runs = h.Runs
	if worst := cmp.Or(h.Worst, h); worst.Undone() > other.History.Undone() {
		other.History.Worst = worst
	}
	return other, nil
}

func (p *Prepared) run(ctx context.Context, options decision.Options) (*timeline.History, error) {
	return timeline.Run(ctx, p.Input, p.Workloads(), options)
}

// Outcome puts the input's warnings before the simulation's.
func (s *Finished) Outcome(ctx context.Context, status verdict.Status, extras result.Extras) (_ *Outcome, err error) {
	progress.Of(ctx).Begin("explaining")
	ctx = progress.Muted(ctx) // The trials of fixes are runs too.

	history := s.History
	queues := cmp.Or(history.Queues, s.Prepared.queues)
	o := &Outcome{
		Jobs: queues.Jobs(s.Prepared.Input.Cluster.Pods, history.Pods, history.Answers), Workloads: queues.Workloads(),
		ProvisioningRequests: history.Answers, Load: s.Prepared.load(), Drain: history.Drain, Batch: history.Batch, Simulation: s,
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

// Compare runs the configured expander, and then each other built-in one, until the cluster is at rest.
// notRun says, by expander, what the input lacks for it.
func (p *Prepared) Compare(ctx context.Context) (outcomes []*Outcome, notRun map[string]string, err error) {
	notRun = map[string]string{}
	current, err := p.atRest(ctx)
	if err != nil {
		return nil, nil, err
	}
	priced := slices.ContainsFunc(p.Input.NodeGroups, func(group decision.NodeGroup) bool { return p.Input.NodeGroupInfos[group.Id()].PricePerHour != nil })
	chains := [][]string{current.Options.Expanders}
	for _, name := range decision.ExpanderNames {
		switch {
		case slices.Equal(chains[0], []string{name}):
		case name == "priority" && p.Input.Priorities == nil:
			notRun[name] = "the input has no ConfigMap " + scenario.PrioritiesName
		case name == "price" && !priced:
			notRun[name] = "no node group has a pricePerHour"
		default:
			chains = append(chains, []string{name})
		}
	}

	progress.Of(ctx).Begin("comparing")
	outcomes = make([]*Outcome, len(chains))
	err = progress.Each(ctx, "expander", len(chains), current.Options.Workers, func(ctx context.Context, i int) (err error) {
		variant := *current
		variant.Options.Expanders = chains[i]
		outcomes[i], err = variant.Outcome(ctx, result.Extras{})
		return err
	})
	return outcomes, notRun, err
}

// ExplainNodes says why each node stays or goes. With a name, it is about that one alone.
func (p *Prepared) ExplainNodes(ctx context.Context, node string) (*stays.Answer, error) {
	progress.Of(ctx).Begin("simulating")
	return stays.Ask(ctx, stays.Question{Input: p.Input, Workloads: p.Workloads(), Options: p.Options, Prices: p.prices(), Node: node})
}
