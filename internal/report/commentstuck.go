package report

import (
	"fmt"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// commentLines are the verdict's, where the first counts the others.
func commentLines(status verdict.Status, pass string, stuck []*summary) []remark {
	lines := statusLines(withoutListed(status, stuck), pass)
	if more := len(status.Reasons) - 1; more > 0 {
		lines[0].Text += " (and " + words.Count(more, "more reason") + ")"
	}
	return lines
}

// withoutListed drops the further reasons that only count the pods of a workload which the comment lists anyway.
func withoutListed(status verdict.Status, stuck []*summary) verdict.Status {
	listed := map[diag.Subject]bool{}
	for _, c := range stuck {
		listed[diag.Workload(c.workload)] = true
	}
	var kept []verdict.Reason
	for i, r := range status.Reasons {
		countsPods := r.Kind == diag.Unschedulable.String() || r.Kind == diag.Deferred.String()
		if i == 0 || !countsPods || !listed[r.Subjects[0]] {
			kept = append(kept, r)
		}
	}
	status.Reasons = kept
	return status
}

// stuckItem is the workloads that have one cause and one fix in common.
type stuckItem struct {
	cause, fix string
	summaries  []*summary
	pods       int
}

// stuck lists each workload with its nearest miss and its best fix, and then the other problems. note follows a count of pods.
func (m *markdown) stuck(d *Document, summaries []*summary, problems []string, note func(*summary) string) {
	if len(summaries)+len(problems) == 0 {
		return
	}
	items := d.stuckItems(summaries)
	m.add("\n**What does not run**\n\n")
	for _, item := range first(items, mostWorkloads) {
		var names []string
		for _, c := range item.summaries {
			names = append(names, c.workload)
		}
		who := fmt.Sprintf("%s: no node for %s", words.Some(slices.Compact(names), 5), words.Count(item.pods, "pod"))
		if len(item.summaries) == 1 {
			who += note(item.summaries[0])
		}
		m.add(fmt.Sprintf("- %s\n  - Cause: %s\n  - %s\n", m.prose(who), m.prose(item.cause), m.prose(item.fix)))
	}
	for _, line := range first(problems, mostWorkloads) {
		m.add("- " + m.prose(line) + "\n")
	}
	if more := max(0, len(items)-mostWorkloads) + max(0, len(problems)-mostWorkloads); more > 0 {
		m.add(fmt.Sprintf("- and %d more, which `-o html` and `-o json` list\n", more))
	}
}

func (d *Document) stuckItems(summaries []*summary) (items []*stuckItem) {
	known := map[[2]string]*stuckItem{}
	for _, c := range summaries {
		key := [2]string{d.oneCause(c), oneFix(c)}
		if known[key] == nil {
			known[key] = &stuckItem{cause: key[0], fix: key[1]}
			items = append(items, known[key])
		}
		known[key].summaries = append(known[key].summaries, c)
		known[key].pods += len(c.pods)
	}
	return items
}

// oneCause is the one that the first fix removes, or else the nearest miss.
func (d *Document) oneCause(c *summary) string {
	reasons := d.reasons(c)
	cause := reasons[0]
	if len(c.fixes) > 0 {
		group := c.fixes[0].NodeGroup
		if group == "" && len(c.skipped) > 0 && c.existingNodes != "" { // It needs no new node, so a group's limit is beside the point.
			return c.existingNodes
		}
		if at := slices.IndexFunc(reasons, func(r reason) bool { return slices.Contains(r.groups, d.ShortName(group)) }); at >= 0 {
			cause = reasons[at]
			cause.groups = []string{d.ShortName(group)}
		}
	}

	facts := cause.Said
	if len(cause.Details) > 0 {
		facts = cause.Details[0]
	}
	if len(cause.groups) == 0 {
		return facts
	}
	return "node group " + cause.Groups() + ": " + facts
}

func oneFix(c *summary) string {
	switch {
	case len(c.fixes) > 0:
		return "Fix: " + fixWords(c.fixes[0])
	case c.fixesIncomplete:
		return "No fix was searched for, since the input is large; simulate explain looks harder"
	}
	return "None of the changes that were simulated is a fix"
}
