package stays

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Survey describes each node at the first end of a run that has been made. It is Ask without the search for fixes.
func Survey(ctx context.Context, question Question, history *timeline.History) (_ []*Node, err error) {
	q := &inquiry{Question: question, baseline: history}
	q.Options = *history.First.Flags
	q.Options.Seed = history.Seed
	q.Options.Runs = 1
	q.review, err = timeline.ReviewNodes(ctx, q.Input, q.Setup, q.Options)
	if err != nil {
		return nil, err
	}
	return q.describeAll(q.review.Nodes), nil
}

// Blocked reports whether the node is used little enough to go, and never does.
func (n *Node) Blocked() bool { return n.cause != "" }
