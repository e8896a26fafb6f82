package stays

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/limits"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// variant is the input with some remedies applied. A change replaces a list or a map, and never writes to one.
type variant struct {
	input   decision.Input
	setup   timeline.Setup
	options decision.Options
	// edit is that of all remedies so far, for the pods that controllers make later.
	edit func(*v1.Pod) *v1.Pod
}

func (q *inquiry) unchanged() *variant {
	return &variant{input: q.Input, setup: q.Setup, options: q.Options, edit: func(pod *v1.Pod) *v1.Pod { return pod }}
}

// run is nil if it takes more than the limit of work.
func (v *variant) run(ctx context.Context) (*timeline.History, error) {
	options := v.options
	options.UntilStable = true
	h, err := timeline.Run(ctx, v.input, v.setup, options)
	if limits.Exceeded(err) {
		return nil, nil
	}
	return h, err
}

// settles takes nil.
func settles(h *timeline.History) bool {
	return h != nil && h.Settled != nil && h.Settled.End == timeline.AtRest
}

// judge is nil if the node is no longer there to look at.
func (v *variant) judge(ctx context.Context, node string) (*scaledown.Judgement, error) {
	review, err := timeline.ReviewNodes(ctx, v.input, v.setup, v.options)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(review.Nodes, func(j *scaledown.Judgement) bool { return j.Node.Name == node })
	if at < 0 {
		return nil, nil
	}
	return review.Nodes[at], nil
}

// editPods changes those that are there, and those that are yet to be made.
func (v *variant) editPods(edit func(*v1.Pod) *v1.Pod) {
	pods := slices.Clone(v.input.Cluster.Pods)
	for i, pod := range pods {
		pods[i] = edit(pod)
	}
	v.input.Cluster.Pods = pods

	earlier := v.edit
	v.edit = func(pod *v1.Pod) *v1.Pod { return edit(earlier(pod)) }
	v.setup = timeline.WithEdit(v.setup, v.edit)
}
