// Package stays says of each node whether scale-down finds it unneeded and, if not, why it stays, what that costs, and what would free it.
package stays

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Unknown stands in for the reason of a node where the input lacks the facts for one.
const Unknown scaledown.Reason = "Unknown"

// NeededLater holds a node that the first loop finds unneeded, and that is still there once the cluster has settled.
const NeededLater scaledown.Reason = "NeededLater"

// Question is about one input.
type Question struct {
	Input   decision.Input
	Setup   timeline.Setup
	Options decision.Options
	Prices  *cost.Prices
	// Node, unless empty, is the only one that is asked about.
	Node string
}

// Answer is for the first loop, with timers aside. Its times and its fixes come from runs until the cluster has settled.
type Answer struct {
	// Nodes are in the order of their names.
	Nodes []*Node `json:"nodes"`
	// Blocked sums up the nodes that are used little enough to go, and never do. The dearest cause comes first.
	Blocked []Cause `json:"blocked"`
	Fixes   []Fix   `json:"fixes"`
	// FixesIncomplete means that the input is too large to try a fix for every node.
	FixesIncomplete bool `json:"fixesIncomplete,omitzero"`
	// ScaleDownUnknown says which facts the input lacks. No node is then called unneeded.
	ScaleDownUnknown []string `json:"scaleDownUnknown,omitempty"`
	Assumptions      []string `json:"assumptions,omitempty"`
	// Inactive says why the autoscaler looks for no node to remove, if it does not.
	Inactive string `json:"inactive,omitempty"`
	// Unsettled says why a run does not tell which nodes stay for good, if it does not.
	Unsettled string `json:"unsettled,omitempty"`
}

// Node is the answer for one.
type Node struct {
	Node      string `json:"node"`
	NodeGroup string `json:"nodeGroup"`
	// Utilization is the share of Resource that is requested.
	Utilization float64 `json:"utilization"`
	Resource    string  `json:"resource,omitempty"`
	Unneeded    bool    `json:"unneeded"`
	// Reason is the autoscaler's for a node that is not unneeded, and HeldBy for an unneeded one that cannot go.
	Reason         scaledown.Reason         `json:"reason,omitempty"`
	BlockingPod    string                   `json:"blockingPod,omitempty"`
	BlockingReason scaledown.BlockingReason `json:"blockingReason,omitempty"`
	HeldBy         scaledown.Reason         `json:"heldBy,omitempty"`
	// Detail has the facts, for people to read.
	Detail string `json:"detail"`
	// GoesAfterSeconds is set if a run removes the node.
	GoesAfterSeconds *float64   `json:"goesAfterSeconds,omitempty"`
	Cost             *cost.Rate `json:"cost,omitempty"`

	judgement *scaledown.Judgement
	price     *instances.Price
	// cause is empty unless the node is blocked.
	cause string
}

// Cause is one reason for which nodes are blocked.
type Cause struct {
	// Cause is a blocking reason, or else a node's.
	Cause string    `json:"cause"`
	Nodes []string  `json:"nodes"`
	Cost  cost.Cost `json:"cost"`
}

// inquiry is one call of Ask.
type inquiry struct {
	Question
	review *timeline.NodeReview
	// baseline is the input's own run. It is nil if the input lacks facts for one, or if it is too much work.
	baseline *timeline.History
}

// Ask fails on bad input only.
func Ask(ctx context.Context, question Question) (_ *Answer, err error) {
	q := &inquiry{Question: question}
	q.Options.Runs = 1
	q.Options, err = decision.Complete(ctx, q.Options)
	if err != nil {
		return nil, err
	}
	q.review, err = timeline.ReviewNodes(ctx, q.Input, q.Setup, q.Options)
	if err != nil {
		return nil, err
	}
	judgements, err := q.subjects()
	if err != nil {
		return nil, err
	}

	a := &Answer{ScaleDownUnknown: q.review.Unknown}
	if len(a.ScaleDownUnknown) == 0 {
		a.Assumptions = q.review.Assumptions
		a.Inactive = q.whyInactive()
		q.baseline, err = q.unchanged().run(ctx)
		a.Unsettled = whyUnsettled(q.baseline)
	}
	if err != nil {
		return nil, err
	}
	a.Nodes = q.describeAll(judgements)
	a.Blocked = causesOf(a.Nodes)
	return a, q.findFixes(ctx, a)
}

func (q *inquiry) subjects() ([]*scaledown.Judgement, error) {
	all := q.review.Nodes
	if q.Node == "" {
		return all, nil
	}
	var names []string
	for _, j := range all {
		if j.Node.Name == q.Node {
			return []*scaledown.Judgement{j}, nil
		}
		names = append(names, j.Node.Name)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the input has no node named %q, nor any other", q.Node)
	}
	return nil, fmt.Errorf("the input has no node named %q; it has %s", q.Node, words.Some(names, 6))
}

func (q *inquiry) describeAll(judgements []*scaledown.Judgement) []*Node {
	prices := map[string]*instances.Price{}
	for _, node := range q.Prices.Nodes {
		prices[node.Name] = node.Price
	}
	removedAt := removalTimes(q.baseline)

	nodes := make([]*Node, len(judgements))
	for i, j := range judgements {
		n := q.describe(j)
		nodes[i] = n
		price, given := prices[n.Node]
		if !given {
			price = q.Prices.OfGroup(n.NodeGroup)
		}
		if price != nil {
			n.price = price
			n.Cost = new(cost.RateOf(price.PerHour))
		}
		if seconds, goes := removedAt[n.Node]; goes {
			n.GoesAfterSeconds = &seconds
			n.cause = ""
		} else if n.Unneeded && n.HeldBy == "" && settles(q.baseline) {
			n.HeldBy = NeededLater
			n.Detail += " at first, but a run keeps it: pods come to it, the room elsewhere is taken, or its drain fails"
		}
	}
	return nodes
}

// removalTimes is by node name. It takes nil.
func removalTimes(h *timeline.History) map[string]float64 {
	times := map[string]float64{}
	if h == nil || h.Settled == nil {
		return times
	}
	for _, removed := range h.Settled.Removed {
		times[removed.Node] = removed.Seconds
	}
	return times
}

func (q *inquiry) describe(j *scaledown.Judgement) *Node {
	n := &Node{Node: j.Node.Name, Utilization: j.Utilization, Resource: j.Resource, Reason: j.Reason, judgement: j}
	if math.IsInf(n.Utilization, 1) { // Ignored pods take the whole node, and JSON has no such number.
		n.Utilization = 1
	}
	if j.Group != nil {
		n.NodeGroup = j.Group.ID
	}
	if len(q.review.Unknown) > 0 && j.Reason != scaledown.NotAutoscaled {
		n.Reason = Unknown
		n.Detail = q.review.Unknown[0]
		return n
	}

	n.Detail = q.detailOf(j)
	n.cause = causeOf(j)
	if j.BeyondLimit {
		n.Reason = scaledown.NotUnneededOtherReason
		n.Detail = "a first loop has enough unneeded nodes before it gets here; later, " + n.Detail
		return n
	}
	n.Unneeded = j.Reason == ""
	n.HeldBy = j.HeldBy
	if j.Reason == scaledown.BlockedByPod {
		n.BlockingPod = kube.Key(j.Pod)
		n.BlockingReason = j.Blocking
	}
	return n
}

// causeOf is empty for a node that can go, is well used, or is not the autoscaler's to remove.
func causeOf(j *scaledown.Judgement) string {
	switch j.Reason {
	case scaledown.NotAutoscaled, scaledown.CurrentlyBeingDeleted, scaledown.NotUnneededOtherReason:
		return ""
	}
	if j.Utilization > j.Threshold || j.Reason == scaledown.NotUnderutilized {
		return ""
	}
	return cmp.Or(string(j.Blocking), string(j.Reason), string(j.HeldBy))
}

func causesOf(nodes []*Node) []Cause {
	causes := []Cause{}
	bills := map[string]*cost.Bill{}
	for _, n := range nodes {
		if n.cause == "" {
			continue
		}
		if bills[n.cause] == nil {
			bills[n.cause] = &cost.Bill{}
			causes = append(causes, Cause{Cause: n.cause})
		}
		bills[n.cause].Add(n.NodeGroup, n.price, 1)
		own := &causes[slices.IndexFunc(causes, func(c Cause) bool { return c.Cause == n.cause })]
		own.Nodes = append(own.Nodes, n.Node)
		own.Cost = bills[n.cause].Cost()
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Cost.HourlyAtLeast, a.Cost.HourlyAtLeast), len(b.Nodes)-len(a.Nodes), cmp.Compare(a.Cause, b.Cause))
	})
	return causes
}
