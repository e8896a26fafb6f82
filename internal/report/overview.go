package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

// overview is the answer to a question that took several runs: a verdict, one table, and notes. It has every format but JSON.
type overview struct {
	command  string
	prepared *run.Prepared

	status  []remark
	summary []string
	title   string
	rows    [][]string
	// endsWithNames means that the last column has text from the input, as the first does.
	endsWithNames bool
	// states colour the rows below the titles, on a page.
	states   []verdict.State
	notes    []remark
	warnings []string
}

// Table writes it for a terminal.
func (o *overview) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour, names: o.prepared.Found.ShortNames()}
	o.head(t)
	t.titledColumns(o.copyOfRows())
	t.remarks(o.notes)
	return t.flush(w)
}

// Markdown writes it for a pull request or a ticket.
func (o *overview) Markdown(w io.Writer) error {
	m := &markdown{names: o.prepared.Found.ShortNames()}
	m.head(o.status, "", o.summary...)
	rows := o.copyOfRows()
	if o.endsWithNames {
		m.codeLastColumn(rows)
	}
	m.table(grid{rows, 1}.cut())

	notes := &terminal{names: m.names}
	notes.lines(o.notes)
	m.details(notes, o.warnings)
	return m.flush(w)
}

// HTML writes it as a page.
func (o *overview) HTML(_ context.Context, w io.Writer, input string) error {
	s := newSheet("answer", o.title, o.rows)
	for i, state := range o.states {
		if state != verdict.Pass {
			s.Classes[i] = stateStyles[state].class()
		}
	}
	p := &page{Summary: o.summary, Sheets: []*sheet{s}, Notes: o.notes, Warnings: o.warnings, names: o.prepared.Found.ShortNames()}
	p.setStatus(o.status)
	return p.write(w, o.command, input, o.prepared)
}

func (o *overview) head(t *terminal) {
	t.lines(o.status)
	for _, line := range o.summary {
		t.linef(plain, "%s", line)
	}
}

// copyOfRows is for the formats that write to their cells.
func (o *overview) copyOfRows() (rows [][]string) {
	for _, row := range o.rows {
		rows = append(rows, slices.Clone(row))
	}
	return rows
}

func (o *overview) note(s style, format string, args ...any) {
	o.notes = append(o.notes, remark{s, fmt.Sprintf(format, args...)})
}

// noteRuns says how much chance has been tried.
func (o *overview) noteRuns(runs int) {
	if runs > 1 {
		o.note(dim, "Each answer held over %d runs, from --seed %d up.", runs, o.prepared.Options.Seed)
		return
	}
	o.note(dim, "Each answer held over 1 run. The autoscaler and the scheduler leave some choices to chance, and --runs 20 tries more.")
}
