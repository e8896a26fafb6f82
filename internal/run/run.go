package run

import (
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

	Simulation *Finished `json:"-"`
}

// Simulate may be called many times.
func (p *Prepared) Simulate(ctx context.Context) (*Finished, error) {
	history, err := p.run(ctx, p.Options)
	if err != nil {
		return nil, err
	}
	run, err := verdict.NewRun(ctx, history)
	run.Again = p.run
	run.Prices = sync.OnceValue(p.prices)
	run.Dropped = p.change.Dropped
	run.Keeping = p.runKeepingLiveFields
	return &Finished{p, run}, err
}

func (p *Prepared) run(ctx context.Context, options decision.Options) (*timeline.History, error) {
	return timeline.Run(ctx, p.Input, p.Workloads(), options)
}

// Outcome puts the input's warnings before the simulation's.
func (s *Finished) Outcome(ctx context.Context, status verdict.Status, extras result.Extras) (_ *Outcome, err error) {
	queues := s.Prepared.queues
	history := s.History
	o := &Outcome{
		Jobs: queues.Jobs(s.Prepared.Input.Cluster.Pods, history.Pods, history.Answers), Workloads: queues.Workloads(),
		ProvisioningRequests: history.Answers, Simulation: s,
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

// Compare runs the configured expander, and then each other built-in one, until the cluster is at rest.
// notRun says, by expander, what the input lacks for it.
func (p *Prepared) Compare(ctx context.Context) (outcomes []*Outcome, notRun map[string]string, err error) {
	current := *p
	notRun = map[string]string{}
	current.Options.UntilStable = true
	current.Options, err = decision.Complete(ctx, current.Options)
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
	for _, chain := range chains {
		variant := current
		variant.Options.Expanders = chain
		outcome, err := variant.Outcome(ctx, result.Extras{})
		if err != nil {
			return nil, nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, notRun, nil
}

// ExplainNodes says why each node stays or goes. With a name, it is about that one alone.
func (p *Prepared) ExplainNodes(ctx context.Context, node string) (*stays.Answer, error) {
	return stays.Ask(ctx, stays.Question{Input: p.Input, Workloads: p.Workloads(), Options: p.Options, Prices: p.prices(), Node: node})
}
