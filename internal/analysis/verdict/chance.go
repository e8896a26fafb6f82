package verdict

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// judgeChance doubts a limit that holds in this run, and not if the autoscaler's free choices go against it.
func judgeChance(ctx context.Context, before, after Run, l limit) ([]concern, error) {
	if l.weight == nil {
		return nil, nil
	}
	was, _, err := unluckyGrowth(ctx, before, l)
	if err != nil {
		return nil, err
	}
	is, groups, err := unluckyGrowth(ctx, after, l)
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	added := is.minus(was)
	excess := l.excess(added)
	if excess == "" && added.unpriced && l.byPrice {
		excess = "some new nodes have no price"
	}
	if excess == "" {
		return nil, nil
	}
	doubt := diag.Chance.About(diag.Each(diag.NodeGroup, groups),
		"the autoscaler may as well choose otherwise for %s, and then %s", words.Some(groups, mostNames), excess)
	return []concern{{Diagnostic: bearingOn(doubt, kube.Workloads(after.History.Pods.Triggered))}}, nil
}

// unluckyGrowth lets every open choice go the worst way for a limit. It names the groups in which that makes a difference.
func unluckyGrowth(ctx context.Context, run Run, l limit) (g growth, groups []string, err error) {
	h := run.History
	if h == nil {
		return g, nil, nil
	}
	g = run.growthOf(h, l)
	if chain, open := certainExpanders(h); open {
		unlucky, err := run.Rerun(ctx, withWorstChoice(h, chain, l))
		if err != nil {
			return g, nil, err
		}
		g = g.orWorse(run.growthOf(unlucky, l))
		for _, up := range unlucky.ScaleUps {
			if !slices.Contains(h.ScaleUps, up) {
				groups = append(groups, up.NodeGroup)
			}
		}
	}
	for _, f := range run.Findings {
		if f.MoreNodes > 0 || f.MoreCost > 0 || f.Unpriced {
			g.nodes += f.MoreNodes
			g.cost += f.MoreCost
			g.unpriced = g.unpriced || f.Unpriced
			groups = append(groups, f.NodeGroup)
		}
	}
	return g, groups, nil
}

// certainExpanders are the steps of the chain that leave nothing to chance. open is false if those made every choice.
func certainExpanders(h *timeline.History) (chain []string, open bool) {
	unknown := slices.ContainsFunc(slices.Concat(h.Source().Diagnostics, h.Diagnostics), func(d diag.Diagnostic) bool {
		return d.Kind.Counts(diag.IfAnotherChoicePassesALimit)
	})
	for _, loop := range h.Loops {
		tied := slices.ContainsFunc(loop.Options, func(option decision.Option) bool { return option.Tied })
		open = open || tied || unknown && len(loop.Options) > 1
	}
	if unknown {
		return nil, open
	}
	chain = h.Last.Flags.Expanders
	if at := slices.Index(chain, "random"); at >= 0 {
		chain = chain[:at]
	}
	return chain, open
}

// withWorstChoice ends the chain with a step that takes the offer which counts most against the limit for each of its pods.
func withWorstChoice(h *timeline.History, chain []string, l limit) decision.Options {
	burden := func(offer decision.Offer) float64 {
		return l.weight(h.Input.NodeGroupInfos[offer.NodeGroup.Id()]) * float64(offer.NodeCount) / float64(max(1, len(offer.Pods)))
	}
	worst := func(_ context.Context, offers []decision.Offer) ([]decision.Offer, error) {
		heaviest := slices.MaxFunc(offers, func(a, b decision.Offer) int { return cmp.Compare(burden(a), burden(b)) })
		return []decision.Offer{heaviest}, nil
	}
	options := *h.Last.Flags
	options.Runs = 1
	options.Expanders = append(slices.Clip(chain), "worst")
	options.CustomExpanders = map[string]decision.Expander{"worst": worst}
	return options
}
