package decision

import (
	"maps"
	"slices"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// answerMemo has the scheduler's last answers on one template, each with its question. A group that waits for many loops is asked the same in each.
type answerMemo struct {
	checked    []*equivalence.PodGroup
	rejections []*scheduler.Rejection
	// uselessAt is the last loop in which none of the pods fitted.
	uselessAt standstill

	estimated []*equivalence.PodGroup
	nodeLimit int
	packing   packing

	// firstScore is the last Option.Scores with one entry.
	firstScore map[string]float64
}

// withScore never writes to the scores. A result keeps every option of every loop, so equal ones share a map.
func (m *answerMemo) withScore(scores map[string]float64, expander string, score float64) map[string]float64 {
	if len(scores) > 0 {
		scores = maps.Clone(scores)
		scores[expander] = score
		return scores
	}
	if last, has := m.firstScore[expander]; !has || last != score {
		m.firstScore = map[string]float64{expander: score}
	}
	return m.firstScore
}

// holdsFor reports whether the last packing is also this candidate's. A limit that it does not reach makes no difference.
func (m *answerMemo) holdsFor(snapshot *scheduler.Snapshot, c *Candidate) bool {
	return (c.NodeLimit == m.nodeLimit || m.packing.nodes < min(c.NodeLimit, m.nodeLimit)) && isSameQuestion(snapshot, m.estimated, c.PodGroups)
}

// isSameQuestion needs only each group's first pod and its size, since its pods schedule alike.
func isSameQuestion(snapshot *scheduler.Snapshot, before, now []*equivalence.PodGroup) bool {
	same := func(a, b *equivalence.PodGroup) bool { return a.Pods[0] == b.Pods[0] && len(a.Pods) == len(b.Pods) }
	return slices.EqualFunc(before, now, same) && !snapshot.DependsOnCluster(now)
}
