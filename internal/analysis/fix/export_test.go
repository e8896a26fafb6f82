package fix

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// SearchWithLeastAllowance has just enough to begin one plan, and returns the largest workload's fixes.
func SearchWithLeastAllowance(ctx context.Context, history *timeline.History) ([]Fix, error) {
	s := newSearch(history, explain.New(history), Scope{})
	all := findStuck(history.Pods, nil)
	s.allowance.left = s.allowance.costliest + 1
	err := s.run(ctx, all)
	return all[0].fixes(), err
}
