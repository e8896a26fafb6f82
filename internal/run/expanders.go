package run

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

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
