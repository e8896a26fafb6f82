package cost

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Pair is both sides of a change, run with one seed. Only such runs differ by nothing but the change.
type Pair struct{ Before, After timeline.Totals }

// PairBySeed leaves out a seed that only one side has.
func PairBySeed(before, after *timeline.History) []Pair {
	earlier := map[int64]timeline.Totals{}
	for _, run := range before.Runs {
		earlier[run.Seed] = run
	}
	var pairs []Pair
	for _, run := range after.Runs {
		if was, found := earlier[run.Seed]; found {
			pairs = append(pairs, Pair{Before: was, After: run})
		}
	}
	if len(pairs) == 0 { // The change is to the seed itself.
		return []Pair{{Before: before.Totals, After: after.Totals}}
	}
	return pairs
}

// AllLast reports whether it is known of every run which nodes it keeps for good.
func AllLast(pairs []Pair) bool {
	return !slices.ContainsFunc(pairs, func(pair Pair) bool { return pair.Before.Lasting == nil || pair.After.Lasting == nil })
}
