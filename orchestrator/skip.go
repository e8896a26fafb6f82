package orchestrator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// The autoscaler's own reasons, letter for letter.
const (
	notReady       = "not ready for scale-up"
	inBackoff      = "in backoff after failed scale-up"
	atMaxSize      = "max node group size reached"
	atomicTooLarge = "atomic scale-up exceeds cluster node count limit"
	quotaExceeded  = `exceeded quota: "cluster-wide", resources: %s`
	notAllWouldFit = "not all pods would fit and scale-up is using all-or-nothing strategy"
	filteredOut    = "expansion options filtered out and no longer considered"
)

func because(reason string) *simulator.Rejection {
	return &simulator.Rejection{Messages: []string{reason}}
}

func (l *loop) findSkipped() map[*nodeGroup]*simulator.Rejection {
	skipped := map[*nodeGroup]*simulator.Rejection{}
	for _, group := range l.nodeGroups {
		if reason := l.whySkipped(group); reason != "" {
			skipped[group] = because(reason)
		}
	}
	return skipped
}

func (l *loop) whySkipped(group *nodeGroup) string {
	step := 1
	if group.info.ZeroOrMax {
		step = group.room()
	}
	switch {
	case group.state == StateUnhealthy:
		return notReady
	case group.state == StateBackoff:
		return inBackoff
	case group.room() == 0:
		return atMaxSize
	case group.info.ZeroOrMax && step > l.roomInCluster():
		return atomicTooLarge
	case group.template == nil:
		return notReady
	}
	if exceeded := l.quota.exceededBy(group, step); len(exceeded) > 0 {
		return fmt.Sprintf(quotaExceeded, strings.Join(exceeded, ", "))
	}
	return ""
}

// simulateSkipped tries the pods that fit no candidate on the skipped groups,
// to tell "lift its limit and the pod runs" from "it would not fit anyway".
//
// It works on clones, and returns them by original. On the originals it would
// set Schedulable for a pod that only a skipped group fits, and that pod would
// be reported as awaiting an evaluation that never comes.
func (l *loop) simulateSkipped(ctx context.Context) (map[*equivalence.PodGroup]*equivalence.PodGroup, error) {
	var clones []*equivalence.PodGroup
	cloneOf := map[*equivalence.PodGroup]*equivalence.PodGroup{}
	for _, original := range l.podGroups {
		if !original.Schedulable {
			clone := original.Clone()
			clones, cloneOf[original] = append(clones, clone), clone
		}
	}
	if len(clones) == 0 || l.options.DisableSkippedGroupSimulation {
		return cloneOf, nil
	}
	skipped := slices.DeleteFunc(slices.Clone(l.nodeGroups), func(group *nodeGroup) bool {
		return l.skipped[group] == nil || group.template == nil
	})
	_, err := l.tryOnNewNodes(ctx, clones, skipped)
	return cloneOf, err
}
