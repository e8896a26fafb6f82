package orchestrator

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Likeness puts the most alike first.
func (w *witness) Likeness(id string) []evidence.Likeness {
	w.recall()
	group := w.byID[id]
	var all []evidence.Likeness
	for _, other := range w.nodeGroups {
		if other != group && other.template != nil && group.template != nil {
			all = append(all, w.first.likeness(group, other))
		}
	}
	slices.SortStableFunc(all, func(a, b evidence.Likeness) int { return len(a.Differences) - len(b.Differences) })
	return all
}

func (l *loop) likeness(a, b *nodeGroup) evidence.Likeness {
	likeness, labels := evidence.Likeness{NodeGroup: b.id, Differences: []string{}}, 0
	add := func(format string, args ...any) {
		likeness.Differences = append(likeness.Differences, fmt.Sprintf(format, args...))
	}
	named := map[string]bool{}
	for m := range l.options.mismatches(a.template, b.template) {
		if m.what == "label" {
			labels++
		} else if named[m.name] { // A larger capacity is also more allocatable and more free.
			continue
		}
		named[m.name] = true
		add("%s %s is %s in %s and %s in %s", m.what, m.name, m.format(m.inA), a.id, m.format(m.inB), b.id)
	}
	for _, group := range []*nodeGroup{a, b} {
		if reason := l.skipped[group]; reason != nil {
			add("%s is skipped: %s", group.id, reason.Messages[0])
		} else if group.info.ZeroOrMax {
			add("%s is zero-or-max", group.id)
		}
	}
	if l.winner != nil && l.winner.nodeGroup == b {
		a, b = b, a
	}
	for _, podGroup := range l.podGroups {
		if len(likeness.Differences) == 0 && slices.Contains(podGroup.SchedulableGroups, a.id) && !slices.Contains(podGroup.SchedulableGroups, b.id) {
			add("%s fits %s but not %s", kube.Workload(podGroup.Pods[0]), a.id, b.id)
		}
	}
	likeness.LabelsOnly = labels > 0 && labels == len(likeness.Differences)
	return likeness
}

func (m mismatch) format(value any) string {
	switch typed := value.(type) {
	case string:
		return fmt.Sprintf("%q", typed)
	case resource.Quantity:
		return words.Amount(v1.ResourceName(m.name), typed)
	}
	return "missing"
}
