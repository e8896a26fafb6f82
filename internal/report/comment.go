package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Markdown writes the diff for a pull request: the verdict with the lasting cost, what the change does, and what it strands. The rest is folded.
func (d *Diff) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	if d.Status.State == verdict.Pass {
		m.add("**Passes: " + cmp.Or(d.monthlyWords(), d.unpricedWords()) + "**\n")
	} else {
		m.head(statusLines(withoutListed(d.Status, d.newlyStuck), ""), d.monthlyWords())
	}
	if !d.Changed {
		m.paragraph(d.headline() + ".")
	} else if effects := d.effects(); len(effects) > 0 {
		m.paragraph("What changes: " + strings.Join(effects, ", ") + ".")
	}
	for _, line := range d.scaleDownLines() {
		m.paragraph(line.Text)
	}
	m.stuck(d.after, d.newlyStuck, problemLines(d.Problems, d.NotCreated), d.stuckBeforeWords)

	grids := d.grids()
	why := &terminal{names: d.names}
	d.details(why)
	if len(grids)+why.Len()+len(d.Warnings) > 0 {
		m.fold()
	}
	for _, g := range grids {
		m.table(g)
	}
	m.details(why, d.Warnings)
	return m.flush(w)
}

// monthlyWords are empty if the lasting cost is unknown, and for a change that does not pass and costs no more.
func (d *Diff) monthlyWords() string {
	currency := d.after.Simulation.Prepared.Found.Prices.Currency()
	switch lasting := d.LastingCost; {
	case d.lastingCostVaries():
		monthly := func(rate cost.Rate) string {
			return signed(rate.Monthly, func(v float64) string { return inCurrency(v, currency) })
		}
		return "changes the cost by " + span(*d.LastingCostRange, monthly) + " a month, as chance decides"
	case lasting == nil:
		return ""
	case lasting.Monthly > 0:
		return "costs " + inCurrency(lasting.Monthly, currency) + " a month more"
	case lasting.Monthly < 0 && d.newlyStuckPods > 0: // Pods that do not run are no saving.
		return ""
	case lasting.Monthly < 0:
		return "saves " + inCurrency(-lasting.Monthly, currency) + " a month"
	case d.Status.State == verdict.Pass:
		return "no lasting cost"
	}
	return ""
}

func (d *Diff) unpricedWords() string {
	if d.settles() {
		return "nothing is worse off; the nodes that come or go have no price"
	}
	return "nothing is worse off; the lasting cost is not known"
}

// inCurrency drops the cents of a large amount, and of a whole one.
func inCurrency(value float64, currency string) string {
	amount := math.Abs(value)
	decimals := 2
	if amount >= 100 || amount == math.Trunc(amount) {
		decimals = 0
	}
	text := figures(strconv.FormatFloat(amount, 'f', decimals, 64))
	if currency == instances.USD {
		text = "$" + text
	} else {
		text += " " + currency
	}
	if value < 0 {
		return "-" + text
	}
	return text
}

// Markdown writes the result for a pull request or an incident's notes.
func (d *Document) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	summaries := d.summaries()
	stuck := slices.DeleteFunc(slices.Clone(summaries), func(c *summary) bool { return !c.outcome.stuck() })
	m.head(statusLines(withoutListed(d.Status, stuck), d.passWords()), d.monthlyWords(), d.summaryLines()...)
	m.stuck(d, stuck, problemLines(d.Problems, d.NotCreated), func(*summary) string { return "" })

	m.fold()
	m.table(grid{d.scaleUpRows(), 1}.cut())
	m.table(grid{d.shrinkRows(), 1}.cut())
	m.table(grid{rolloutRows(d.Rollouts), 1}.cut())
	m.table(grid{d.availabilityRows(), 1}.cut())
	rest := &table{terminal{names: d.names}, d}
	rest.release()
	rest.costAndNotes(summaries)
	rest.details(summaries)
	m.details(&rest.terminal, d.Warnings)
	return m.flush(w)
}

// monthlyWords are empty unless the cluster settles, and every node has a price.
func (d *Document) monthlyWords() string {
	total := d.settledCost()
	if total == nil || total.Monthly == nil {
		return ""
	}
	return "the cluster settles at " + inCurrency(*total.Monthly, d.Simulation.Prepared.Found.Prices.Currency()) + " a month"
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

// oneCause is the nearest miss.
func (d *Document) oneCause(c *summary) string {
	nearest := d.reasons(c)[0]
	facts := nearest.Said
	if len(nearest.Details) > 0 {
		facts = nearest.Details[0]
	}
	if len(nearest.groups) == 0 {
		return facts
	}
	return "on " + nearest.Groups() + ", " + facts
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

// Markdown writes the comparison for a pull request.
func (c *Comparison) Markdown(w io.Writer) error {
	return comparisonMarkdown(w, c.names, c.headline(), c.rows(), c.remarks(), c.Incomplete, c.Warnings)
}

// Markdown writes the ranking for a pull request.
func (c *TypeComparison) Markdown(w io.Writer) error {
	return comparisonMarkdown(w, c.names, c.headline(), c.rows(), c.remarks(), c.Incomplete, c.Warnings)
}

func comparisonMarkdown(w io.Writer, names shortNames, headline remark, rows [][]string, remarks []remark, incomplete, warnings []string) error {
	m := &markdown{names: names}
	m.verdict(headline, "")
	m.codeLastColumn(rows)
	m.table(grid{rows, 1})
	notes := &terminal{names: names}
	notes.lines(remarks)
	notes.incomplete(incomplete)
	m.details(notes, warnings)
	return m.flush(w)
}
