package decision

import (
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// lastAnswers are the simulator's on one template. A group that waits for many loops is asked the same in each.
type lastAnswers struct {
	checked    []*equivalence.PodGroup
	rejections []*simulator.Rejection

	estimated []*equivalence.PodGroup
	nodeLimit int
	packing   packing

	// firstScore is the last Option.Scores with one entry.
	firstScore map[string]float64
}

// withScore never writes to the scores. A result keeps every option of every loop, so equal ones share a map.
func (l *lastAnswers) withScore(scores map[string]float64, expander string, score float64) map[string]float64 {
	if len(scores) > 0 {
		scores = maps.Clone(scores)
		scores[expander] = score
		return scores
	}
	if last, has := l.firstScore[expander]; !has || last != score {
		l.firstScore = map[string]float64{expander: score}
	}
	return l.firstScore
}

// holdsFor reports whether the last packing is also this candidate's. A limit that it does not reach makes no difference.
func (l *lastAnswers) holdsFor(snapshot *simulator.Snapshot, c *Candidate) bool {
	return (c.NodeLimit == l.nodeLimit || l.packing.nodes < min(c.NodeLimit, l.nodeLimit)) && isSameQuestion(snapshot, l.estimated, c.PodGroups)
}

// isSameQuestion needs only each group's first pod and its size, since its pods schedule alike.
func isSameQuestion(snapshot *simulator.Snapshot, before, now []*equivalence.PodGroup) bool {
	same := func(a, b *equivalence.PodGroup) bool { return a.Pods[0] == b.Pods[0] && len(a.Pods) == len(b.Pods) }
	return slices.EqualFunc(before, now, same) && !snapshot.DependsOnCluster(now)
}
