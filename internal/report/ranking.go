package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// ranked orders options by how far they got along the chain, and then by their score where they were eliminated.
func (d *Document) ranked(options []decision.Option) []decision.Option {
	chain := d.flags.Expanders
	reached := func(option decision.Option) int {
		switch {
		case option.Chosen:
			return len(chain) + 1
		case option.EliminatedBy == "":
			return len(chain)
		}
		return slices.Index(chain, option.EliminatedBy)
	}
	return slices.SortedStableFunc(slices.Values(options), func(a, b decision.Option) int {
		order := cmp.Compare(a.Scores[a.EliminatedBy], b.Scores[a.EliminatedBy])
		if decision.HighestWins(a.EliminatedBy) {
			order = -order
		}
		return cmp.Or(reached(b)-reached(a), order)
	})
}

// stepsMet ends where the option was eliminated, or where no other was left.
func (d *Document) stepsMet(options []decision.Option, own decision.Option) []string {
	chain := d.flags.Expanders
	left := slices.Clone(options)
	for i, step := range chain {
		left = slices.DeleteFunc(left, func(option decision.Option) bool { return option.EliminatedBy == step })
		if step == own.EliminatedBy || len(left) <= 1 {
			return chain[:i+1]
		}
	}
	return chain
}

// scoreWords is a dash where the step gave the option no score.
func scoreWords(option decision.Option, expander string) string {
	if score, scored := option.Scores[expander]; scored {
		return strconv.FormatFloat(math.Round(score*1e4)/1e4, 'f', -1, 64)
	}
	return "-"
}
