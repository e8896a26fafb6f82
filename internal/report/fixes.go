package report

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// fixWords marks a change to the pod, and says where it then runs.
func fixWords(fix result.Fix) string {
	if fix.WeakensPod {
		return fix.Change + " (to run on " + fix.NodeGroup + "; weakens the pod)"
	}
	return fix.Change
}

func fixStyle(fix result.Fix) style {
	if fix.WeakensPod {
		return yellow
	}
	return green
}

// sharedFix is one change that places the pods of several workloads.
type sharedFix struct {
	change    string
	workloads []string
}

type sharedFixes []*sharedFix

// sharedFixesOf leaves out those that weaken a pod, since each workload's owner must weigh that for it alone.
func sharedFixesOf(summaries []*summary) sharedFixes {
	var all sharedFixes
	byChange := map[string]*sharedFix{}
	for _, c := range summaries {
		for _, fix := range c.fixes {
			if fix.WeakensPod {
				continue
			}
			if byChange[fix.Change] == nil {
				byChange[fix.Change] = &sharedFix{change: fix.Change}
				all = append(all, byChange[fix.Change])
			}
			if shared := byChange[fix.Change]; !slices.Contains(shared.workloads, c.workload) {
				shared.workloads = append(shared.workloads, c.workload)
			}
		}
	}
	all = slices.DeleteFunc(all, func(shared *sharedFix) bool { return len(shared.workloads) < 2 })
	slices.SortStableFunc(all, func(a, b *sharedFix) int { return len(b.workloads) - len(a.workloads) })
	return first(all, mostWorkloads)
}

func (s sharedFixes) has(fix result.Fix) bool {
	return slices.ContainsFunc(s, func(shared *sharedFix) bool { return shared.change == fix.Change })
}

func (t *terminal) sharedFixes(indent int, fixes sharedFixes) {
	for _, shared := range fixes {
		t.linef(green, "%*sFix for %s: %s", indent, "", words.Some(shared.workloads, 3), shared.change)
	}
}
