package run

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
)

// SurveyNodes says what scale-down finds of each node at the first rest, or in the one loop.
func (s *Finished) SurveyNodes(ctx context.Context) ([]*stays.Node, error) {
	p := s.Prepared
	return stays.Survey(ctx, stays.Question{Input: p.Input, Workloads: p.Workloads(), Prices: s.Prices()}, s.History)
}
