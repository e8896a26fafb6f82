package explain

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Similarity is whether another group could share a scale-up.
type Similarity struct {
	NodeGroup string `json:"nodeGroup"`
	// Differences is empty if it could.
	Differences []string `json:"differences"`
	// LabelsOnly means that labels alone keep it from that.
	LabelsOnly bool `json:"-"`
}

// Similarities compares a group with each of the others, as balancing would in the first loop. The most alike come first.
func (e *Explainer) Similarities(id string) (all []Similarity) {
	group := e.first.groups[id]
	for _, other := range e.first.record.Groups {
		if other != group && other.Template != nil && group.Template != nil {
			all = append(all, similarity(e.first.record, group, other))
		}
	}
	slices.SortStableFunc(all, func(a, b Similarity) int { return len(a.Differences) - len(b.Differences) })
	return all
}

func similarity(r *decision.Record, a, b *decision.Group) Similarity {
	s := Similarity{NodeGroup: b.ID}
	labels := 0
	named := map[string]bool{}
	add := func(format string, args ...any) { s.Differences = append(s.Differences, fmt.Sprintf(format, args...)) }
	for m := range decision.Mismatches(r.Flags, a.Template, b.Template) {
		if m.What == "label" {
			labels++
		} else if named[m.Name] { // A larger capacity is also more allocatable and more free.
			continue
		}
		named[m.Name] = true
		add("%s %s is %s in %s and %s in %s", m.What, m.Name, formatValue(m.Name, m.InA), a.ID, formatValue(m.Name, m.InB), b.ID)
	}
	for _, group := range []*decision.Group{a, b} {
		if len(group.Skips) > 0 {
			add("%s is skipped: %s", group.ID, group.Skips[0].Message())
		} else if group.Info.ZeroOrMax {
			add("%s is zero-or-max", group.ID)
		}
	}
	if winner := r.Winner(); winner != nil && winner.Group == b {
		a, b = b, a
	}
	for _, podGroup := range r.PodGroups {
		if len(s.Differences) == 0 && slices.Contains(podGroup.SchedulableGroups, a.ID) && !slices.Contains(podGroup.SchedulableGroups, b.ID) {
			add("%s fits %s but not %s", kube.Workload(podGroup.Pods[0]), a.ID, b.ID)
		}
	}
	s.LabelsOnly = labels > 0 && labels == len(s.Differences)
	return s
}

func formatValue(name string, value any) string {
	switch typed := value.(type) {
	case string:
		return fmt.Sprintf("%q", typed)
	case resource.Quantity:
		return words.Amount(v1.ResourceName(name), typed)
	}
	return "missing"
}
