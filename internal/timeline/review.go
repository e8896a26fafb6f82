package timeline

import (
	"context"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
)

// NodeReview is what scale-down finds of each node.
type NodeReview struct {
	*scaledown.Review
	// Record is the loop's scale-up.
	Record *decision.Record
	Now    time.Time
	// Unknown says why the review cannot be trusted, if the input lacks facts for it.
	Unknown []string
	// Assumptions are as for a History.
	Assumptions []string
}

// ReviewNodes looks at the nodes as a first loop does, with timers aside. With UntilStable it does so at the first rest.
func ReviewNodes(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*NodeReview, error) {
	options, err := complete(ctx, options)
	if err != nil {
		return nil, err
	}
	s, err := runToFirstEnd(ctx, input, setup, options)
	if err != nil {
		return nil, err
	}

	record := s.history.Last
	var known plannersWorkloads
	moment := scaledown.Moment{Now: record.Now()}
	if s.plane != nil {
		known = plannersWorkloads{s.plane.controllers, s.plane.podTimes}
		moment.Now = s.clock()
	} else {
		known.Manager = s.history.workloads().Start(s.cluster)
	}
	review, err := scaledown.NewPlanner(s.options, s.interval(), known).Review(ctx, record, moment)
	if err != nil {
		return nil, err
	}
	unknown := s.missingFacts(known.Manager)
	if len(unknown) == 0 {
		unknown = unseenControllers(review)
	}
	return &NodeReview{Review: review, Record: record, Now: moment.Now, Unknown: unknown, Assumptions: s.history.ScaleDownAssumptions()}, nil
}

// unseenControllers is for a node that stays only for want of one. It then takes pods that would otherwise keep their own nodes.
func unseenControllers(review *scaledown.Review) []string {
	for _, j := range review.Nodes {
		if j.Blocking == scaledown.ControllerNotFound && j.Owner.Unseen {
			return []string{unseenKind(j.Owner.Kind)}
		}
	}
	return nil
}
