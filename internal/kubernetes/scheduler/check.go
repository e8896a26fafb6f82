package scheduler

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// Check tries one pod of each group on a new node, and returns the
// scheduler's objection for each group, or nil where the pod fits.
func (s *Snapshot) Check(ctx context.Context, template *Template, groups []*equivalence.PodGroup) ([]*Rejection, error) {
	from := s.cache.baseNodeOf(template)
	scratch, batches := s.scratchFor(groups, 0)
	defer scratch.release()
	node := scratch.addNode(from)
	rejections := make([]*Rejection, len(groups))
	revisions := s.revisionsOf(batches)
	last := from.lastChecks
	if slices.ContainsFunc(revisions, func(revision int) bool { return revision > 0 }) {
		last.mu.Lock()
		defer last.mu.Unlock()
	}
	return rejections, scratch.run(ctx, func(session *session) {
		// Many groups share their node constraints, and on most templates those decide.
		var recent [256]struct {
			constraints *nodeConstraints
			rejection   *Rejection
		}
		for i, batch := range batches {
			if batch == nil {
				continue
			}
			if c := batch.class; !c.opaque && !c.local && !c.claims {
				known := &recent[c.constraints.id%len(recent)]
				if known.constraints != c.constraints {
					known.constraints = c.constraints
					known.rejection = session.constraintRejection(c.constraints, node)
				}
				rejections[i] = known.rejection
			}
			if rejections[i] != nil {
				continue
			}
			var known bool
			rejections[i], known = last.get(batch.class, revisions[i])
			if !known && !session.stopped() {
				session.consider(batch.class, batch.sample)
				rejections[i] = session.rejection(node)
				last.put(batch.class, revisions[i], rejections[i])
			}
		}
	})
}
