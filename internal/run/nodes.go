package run

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

// SurveyNodes says what scale-down finds of each node at the first rest, or in the one loop.
func (s *Finished) SurveyNodes(ctx context.Context) ([]*stays.Node, error) {
	p := s.Prepared
	return stays.Survey(ctx, stays.Question{Input: p.Input, Setup: p.Setup(), Prices: s.Prices()}, s.History)
}

// ExplainNodes says why each node stays or goes. With a name, it is about that one alone.
func (p *Prepared) ExplainNodes(ctx context.Context, node string) (*stays.Answer, error) {
	progress.Of(ctx).Begin("simulating")
	return stays.Ask(ctx, stays.Question{Input: p.Input, Setup: p.Setup(), Options: p.Options, Prices: p.prices(), Node: node})
}
