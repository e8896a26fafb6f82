package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// chain is the expander's steps.
func (d *Document) chain() []string {
	if chain := d.scenario.Options.Expanders; len(chain) > 0 {
		return chain
	}
	return []string{"least-waste"}
}

func higherWins(expander string) bool { return expander == "most-pods" || expander == "priority" }

// ranked orders options by how far they got along the chain, and then by their score where they fell.
func (d *Document) ranked(options []orchestrator.Option) []orchestrator.Option {
	chain := d.chain()
	reached := func(option orchestrator.Option) int {
		switch {
		case option.Chosen:
			return len(chain) + 1
		case option.EliminatedBy == "":
			return len(chain)
		}
		return slices.Index(chain, option.EliminatedBy)
	}
	return slices.SortedStableFunc(slices.Values(options), func(a, b orchestrator.Option) int {
		order := cmp.Compare(a.Scores[a.EliminatedBy], b.Scores[a.EliminatedBy])
		if higherWins(a.EliminatedBy) {
			order = -order
		}
		return cmp.Or(reached(b)-reached(a), order)
	})
}

// stepsMet ends where the option fell, or where no rival was left.
func (d *Document) stepsMet(options []orchestrator.Option, own orchestrator.Option) []string {
	chain, left := d.chain(), slices.Clone(options)
	for i, step := range chain {
		left = slices.DeleteFunc(left, func(option orchestrator.Option) bool { return option.EliminatedBy == step })
		if step == own.EliminatedBy || len(left) <= 1 {
			return chain[:i+1]
		}
	}
	return chain
}

// scoreWords is a dash where the step gave the option no score.
func scoreWords(option orchestrator.Option, expander string) string {
	if score, scored := option.Scores[expander]; scored {
		return strconv.FormatFloat(math.Round(score*1e4)/1e4, 'f', -1, 64)
	}
	return "-"
}
