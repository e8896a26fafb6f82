package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Outages has the outage of each value of a node label.
type Outages struct {
	// Status passes only if every outage does.
	Status verdict.Status `json:"status"`
	Label  string         `json:"label"`
	Runs   int            `json:"runs"`
	// Outages are sorted by value. UnlabelledNodes are in none.
	Outages         []Outage `json:"outages"`
	UnlabelledNodes int      `json:"unlabelledNodes"`
	Warnings        []string `json:"warnings"`
}

// Outage has, of several runs, the worst of each figure.
type Outage struct {
	Value string `json:"value"`
	Nodes int    `json:"nodes"`
	// StuckPods get no node. StrandedPods are not even replaced. Workloads are those of both, and any other that fails.
	StuckPods    int      `json:"stuckPods"`
	StrandedPods int      `json:"strandedPods"`
	Workloads    []string `json:"workloads"`
	AddedNodes   int      `json:"addedNodes"`
	// Seconds is when the last pod became ready. Recovers means that all of them then run.
	Seconds  float64          `json:"seconds"`
	Recovers bool             `json:"recovers"`
	AtRest   bool             `json:"atRest"`
	State    verdict.State    `json:"state"`
	Reasons  []verdict.Reason `json:"reasons"`

	warnings []string
}

// CompareOutages runs them side by side, each on top of the what-if flags.
func (p *Prepared) CompareOutages(ctx context.Context, label string, gates verdict.Gates) (*Outages, error) {
	base, err := p.atRest(ctx)
	if err != nil {
		return nil, err
	}
	all := &Outages{Label: label, Runs: base.Options.Runs, UnlabelledNodes: len(p.Input.Cluster.Nodes), Warnings: p.Diagnostics.Warnings()}
	nodes := p.nodesByValue(label)
	if len(nodes) == 0 {
		return nil, fmt.Errorf("--outages %s: none of the input's %s has that label; give a label's key, such as topology.kubernetes.io/zone",
			label, words.Count(len(p.Input.Cluster.Nodes), "node"))
	}
	for _, value := range slices.Sorted(maps.Keys(nodes)) {
		all.Outages = append(all.Outages, Outage{Value: value, Nodes: nodes[value]})
		all.UnlabelledNodes -= nodes[value]
	}

	progress.Of(ctx).Begin("comparing")
	err = progress.Each(ctx, "outage", len(all.Outages), base.Options.Workers, func(ctx context.Context, i int) error {
		return base.simulateOutage(ctx, label, &all.Outages[i], gates)
	})
	if err != nil {
		return nil, err
	}

	var parts []verdict.Part
	for _, outage := range all.Outages {
		parts = append(parts, verdict.Part{Label: cmp.Or(outage.Value, `""`), Status: verdict.Status{Reasons: outage.Reasons}})
		for _, warning := range outage.warnings {
			if !slices.Contains(all.Warnings, warning) {
				all.Warnings = append(all.Warnings, warning)
			}
		}
	}
	all.Status = verdict.OfSeries(parts, gates, func(values []string) string {
		if len(values) > 1 {
			return "with any of " + words.Some(values, 3) + " out, "
		}
		return "with " + values[0] + " out, "
	})
	return all, nil
}

func (p *Prepared) nodesByValue(label string) map[string]int {
	nodes := map[string]int{}
	for _, node := range p.Input.Cluster.Nodes {
		if value, has := node.Labels[label]; has {
			nodes[value]++
		}
	}
	return nodes
}

// simulateOutage fills in all but the value and its nodes.
func (p *Prepared) simulateOutage(ctx context.Context, label string, outage *Outage, gates verdict.Gates) error {
	selector := labels.SelectorFromValidatedSet(labels.Set{label: outage.Value})
	variant := *p
	variant.change = p.changeWith("outage", selector.String())
	variant.Source.Outage = append(slices.Clip(p.Source.Outage), selector)
	finished, err := variant.Simulate(ctx)
	if err != nil {
		return err
	}
	status, err := verdict.Of(ctx, finished.Run, gates)
	if err != nil {
		return err
	}
	outage.State = status.State
	outage.Reasons = status.Reasons

	outage.AtRest = true
	for _, run := range finished.History.Runs {
		outage.StuckPods = max(outage.StuckPods, run.StuckPods())
		outage.AddedNodes = max(outage.AddedNodes, run.Nodes)
		outage.Seconds = max(outage.Seconds, run.ReadyAfter.Seconds())
		outage.AtRest = outage.AtRest && run.StillChanging == ""
	}

	worst := cmp.Or(finished.History.Worst, finished.History)
	outage.warnings = worst.Diagnostics.Warnings()
	outage.Workloads = kube.Workloads(worst.Pods.Stuck())
	for _, problem := range worst.Problems {
		if problem.Kind == timeline.ProblemPodsStranded || problem.Kind == timeline.ProblemPodsLost {
			outage.StrandedPods += len(problem.Pods)
			outage.Workloads = append(outage.Workloads, problem.Name)
		}
	}
	for _, refused := range worst.NotCreated {
		outage.StrandedPods += refused.Pods
	}

	outage.Recovers = outage.AtRest && outage.StuckPods+outage.StrandedPods == 0
	for _, reason := range status.Reasons {
		if reason.State == verdict.Fail && reason.Kind != diag.LimitPassed.String() {
			outage.Recovers = false
			outage.Workloads = append(outage.Workloads, diag.Diagnostic{Subjects: reason.Subjects}.Names(diag.WorkloadKind)...)
		}
	}
	slices.Sort(outage.Workloads)
	outage.Workloads = slices.Compact(outage.Workloads)
	return nil
}
