package orchestrator

import (
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// account puts every pending pod in exactly one of the result's six lists.
func (l *loop) account(ctx context.Context, result *Result) error {
	l.accountIgnored(result)
	l.accountFitted(result)
	switch {
	case l.halted != "":
		for _, podGroup := range l.podGroups {
			result.addDeferred(podGroup.Pods, l.halted)
		}
		return nil
	case l.verdict == ScaleUpLimitedByMaxNodesTotal:
		return l.accountRemaining(ctx, result, l.podGroups, nil)
	}

	clones, err := l.simulateSkipped(ctx)
	if err != nil {
		return err
	}
	var remaining []*equivalence.PodGroup
	for _, podGroup := range l.podGroups {
		switch {
		case !podGroup.Schedulable:
			remaining = append(remaining, clones[podGroup])
		case l.winner == nil && l.options.AllOrNothing:
			result.addDeferred(podGroup.Pods, DeferredAllOrNothing)
		case l.winner == nil: // A pod that fits a new node makes an offer, unless no node may be opened.
			result.addDeferred(podGroup.Pods, DeferredNodeLimit)
		case podGroup.SchedulingErrors[l.winner.id] != nil:
			result.PodsAwaitEvaluation = appendNames(result.PodsAwaitEvaluation, podGroup.Pods)
		}
	}
	if err := l.accountWinner(ctx, result); err != nil {
		return err
	}
	return l.accountRemaining(ctx, result, remaining, l.skipped)
}

func (l *loop) accountIgnored(result *Result) {
	for _, reason := range slices.Sorted(maps.Keys(l.pods.ignored)) {
		result.PodsIgnored = append(result.PodsIgnored, IgnoredPods{Pods: appendNames(nil, l.pods.ignored[reason]), Reason: reason})
	}
}

// accountFitted counts a pod on a node that an earlier loop asked for as having triggered that.
func (l *loop) accountFitted(result *Result) {
	for i, nodes := range l.fitted {
		onOld, onAdded := splitByNode(l.pods.groups[i].Pods, nodes, l.firstAdded)
		result.PodsFitExistingNodes = appendNames(result.PodsFitExistingNodes, l.pods.withoutBystanders(onOld))
		result.PodsTriggeredScaleUp = appendNames(result.PodsTriggeredScaleUp, l.pods.withoutBystanders(onAdded))
	}
}

func (l *loop) accountWinner(ctx context.Context, result *Result) error {
	winner := l.winner
	if winner == nil {
		return nil
	}
	var cut *simulator.Estimate
	if l.added < winner.nodeCount {
		// Only now does it matter which node took which pod, so we pack once more.
		var err error
		if cut, err = l.pack(ctx, winner); err != nil {
			return err
		}
	}
	result.PodsTriggeredScaleUp = slices.Grow(result.PodsTriggeredScaleUp, winner.podCount)
	for i, podGroup := range winner.podGroups {
		outcome := winner.outcomes[i]
		held, leftOut := podGroup.Pods[:outcome.packed], podGroup.Pods[outcome.packed:]
		if cut != nil {
			var capped []*v1.Pod
			held, capped = splitByNode(held, cut.Groups[i].Nodes, l.added)
			result.addDeferred(capped, DeferredCapped)
		}
		result.PodsTriggeredScaleUp = appendNames(result.PodsTriggeredScaleUp, held)
		if outcome.limited {
			result.addDeferred(leftOut, DeferredNodeLimit)
		} else {
			result.addDeferred(leftOut, DeferredConstraint)
		}
	}
	return nil
}

// accountRemaining reports a skipped group as skipped unless its simulation found that the pods would not fit.
func (l *loop) accountRemaining(ctx context.Context, result *Result, remaining []*equivalence.PodGroup, skipped map[*nodeGroup]*simulator.Rejection) error {
	result.PodsRemainUnschedulable = make([]UnschedulablePods, len(remaining))
	return parallel.Each(ctx, l.options.workers(), len(remaining), func(i int) error {
		podGroup := remaining[i]
		entry := UnschedulablePods{
			Pods:               appendNames(nil, podGroup.Pods),
			RejectedNodeGroups: make(map[string]*simulator.Rejection, len(podGroup.SchedulingErrors)),
			SkippedNodeGroups:  map[string]*simulator.Rejection{},
		}
		for _, group := range l.nodeGroups {
			if rejection, rejected := podGroup.SchedulingErrors[group.id].(*simulator.Rejection); rejected {
				entry.RejectedNodeGroups[group.id] = rejection
			} else if reason := skipped[group]; reason != nil {
				entry.SkippedNodeGroups[group.id] = reason
			}
		}
		result.PodsRemainUnschedulable[i] = entry
		return nil
	})
}

func (r *Result) addDeferred(pods []*v1.Pod, reason DeferReason) {
	if len(pods) > 0 {
		r.PodsDeferred = append(r.PodsDeferred, DeferredPods{Pods: appendNames(nil, pods), Reason: reason})
	}
}

// splitByNode divides the leading pods, whose nodes are given, by whether their node comes before a boundary.
func splitByNode(pods []*v1.Pod, nodes []int, boundary int) (before, after []*v1.Pod) {
	for i, node := range nodes {
		if node < boundary {
			before = append(before, pods[i])
		} else {
			after = append(after, pods[i])
		}
	}
	return before, after
}

// appendNames cuts all the names from one string, which spares an allocation for each pod.
func appendNames(names []string, pods []*v1.Pod) []string {
	size := 0
	for _, pod := range pods {
		size += len(pod.Namespace) + 1 + len(pod.Name)
	}
	var text strings.Builder
	text.Grow(size)
	names = slices.Grow(names, len(pods))
	for _, pod := range pods {
		start := text.Len()
		text.WriteString(pod.Namespace)
		text.WriteByte('/')
		text.WriteString(pod.Name)
		names = append(names, text.String()[start:])
	}
	return names
}
