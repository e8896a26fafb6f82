package scheduler

import (
	"context"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// WithNodes returns a copy that has one more node for each template, and the groups' pods on those nodes, the largest first.
// It also returns, for each group, the node of each pod. Both are nil if a pod fits none of them.
// The original must not change while the copy is in use.
func (s *Snapshot) WithNodes(ctx context.Context, templates []*Template, groups []*equivalence.PodGroup) (*Snapshot, [][]int, error) {
	grown := s.fork(0)
	for _, template := range templates {
		grown.AddNodes(template, 1)
	}
	batches := grown.batchesOf(groups)
	placed := make([][]int, len(groups))
	fits := len(templates) > 0
	err := grown.run(ctx, func(session *session) {
		if !fits {
			return
		}
		for _, i := range s.largestFirst(groups, batches, templates[0].Node) {
			for _, pod := range groups[i].Pods {
				session.consider(batches[i].class, pod)
				node := session.placeRoundRobin(len(s.nodes))
				fits = node >= 0
				if !fits || session.stopped() {
					return
				}
				placed[i] = append(placed[i], node)
			}
		}
	})
	if !fits || err != nil {
		return nil, nil, err
	}
	return grown, placed, nil
}
