package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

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
