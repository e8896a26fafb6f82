package scheduler

import (
	"context"
	"slices"
)

const (
	// fewNodes is the size up to which an estimate is packed again. Beyond it a node is a small share, and a packing is costly.
	fewNodes = 16
	// An answer wins once it has been seen clearLead times more than any other. Most win with no rival.
	clearLead    = 3
	mostPackings = 15
)

// typical returns the answer that most packings give. Any one packing may be a rare one, even
// that in which the nodes take turns, though each of its steps is the likeliest.
func (e *estimator) typical(ctx context.Context) (*Estimate, error) {
	inTurn, hadChoice, err := e.pack(ctx, chance{})
	if err != nil || !hadChoice || inTurn.NodeCount > fewNodes || e.isFarOverLimit(inTurn) {
		return inTurn, err
	}

	answers := []answer{{inTurn, 1}}
	for seed := uint64(1); seed < mostPackings && leadOf(answers) < clearLead; seed++ {
		next, _, err := e.pack(ctx, chance{seed: seed, rotates: true})
		if err != nil {
			return nil, err
		}
		if same := slices.IndexFunc(answers, func(a answer) bool { return a.first.agreesWith(next) }); same >= 0 {
			answers[same].seen++
		} else {
			answers = append(answers, answer{next, 1})
		}
		slices.SortStableFunc(answers, func(a, b answer) int { return b.seen - a.seen })
	}
	return answers[0].first, nil
}

// answer stands for the packings that agree.
type answer struct {
	first *Estimate
	seen  int
}

// leadOf takes answers with the most often seen first.
func leadOf(answers []answer) int {
	if len(answers) == 1 {
		return answers[0].seen
	}
	return answers[0].seen - answers[1].seen
}

// isFarOverLimit reports whether the limit left out most pods. Every packing then has the same number of nodes.
func (e *estimator) isFarOverLimit(estimate *Estimate) bool {
	packed := 0
	for _, packing := range estimate.Groups {
		packed += len(packing.Nodes)
	}
	return e.allowance.refused && 2*packed < e.pods
}

// agreesWith goes by what the autoscaler keeps of an estimate: the number of nodes, and the pods that got one.
func (e *Estimate) agreesWith(other *Estimate) bool {
	samePods := func(a, b Packing) bool { return len(a.Nodes) == len(b.Nodes) }
	return e.NodeCount == other.NodeCount && slices.EqualFunc(e.Groups, other.Groups, samePods)
}
