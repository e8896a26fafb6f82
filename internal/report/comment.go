package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// Markdown writes the diff for a pull request: the verdict with the lasting cost, what the change does, and what it strands. The rest is folded.
func (d *Diff) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	if d.Status.State == verdict.Pass {
		m.add("**Passes: " + cmp.Or(d.monthlyWords(), d.unpricedWords()) + "**\n")
	} else {
		m.head(commentLines(d.Status, "", d.newlyStuck), d.monthlyWords())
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
	currency := d.after.Finished.Prepared.Found.Prices.Currency()
	switch lasting := d.LastingCost; {
	case d.Status.State != verdict.Pass && (lasting == nil || lasting.Monthly <= 0): // What does not run, or is not simulated, is no saving.
		return ""
	case d.lastingCostVaries():
		monthly := func(rate cost.Rate) string {
			return signed(rate.Monthly, func(v float64) string { return inCurrency(v, currency) })
		}
		return "changes the cost by " + span(*d.LastingCostRange, monthly) + " a month, as chance decides"
	case lasting == nil:
		return ""
	case lasting.Monthly > 0:
		return "costs " + inCurrency(lasting.Monthly, currency) + " a month more"
	case lasting.Monthly < 0:
		return "saves " + inCurrency(-lasting.Monthly, currency) + " a month"
	}
	return "no lasting cost"
}

func (d *Diff) unpricedWords() string {
	if d.settles() {
		return "nothing is worse off; the nodes that come or go have no price"
	}
	return "nothing is worse off; the lasting cost is not known"
}

// Markdown writes the result for a pull request or an incident's notes.
func (d *Document) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	summaries := d.summaries()
	stuck := slices.DeleteFunc(slices.Clone(summaries), func(c *summary) bool { return !c.outcome.stuck() })
	m.head(commentLines(d.Status, d.passWords(), stuck), d.monthlyWords(), d.summaryLines()...)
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
	return "the cluster settles at " + inCurrency(*total.Monthly, d.Finished.Prepared.Found.Prices.Currency()) + " a month"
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
