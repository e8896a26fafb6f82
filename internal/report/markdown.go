package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// markdown gathers a comment for a pull request. Text from the input is always in
// code, where neither markup nor a mention or link means anything.
type markdown struct {
	strings.Builder
	names shortNames
}

func (m *markdown) printf(format string, args ...any) { fmt.Fprintf(&m.Builder, format, args...) }

// head has the verdict in bold, and a paragraph for each further line.
func (m *markdown) head(t *terminal) {
	m.WriteString("### Scale-up simulation\n")
	emphasis := "**"
	for line := range strings.Lines(t.String()) {
		line = strings.TrimSuffix(line, "\n")
		if mayBeMarkup.MatchString(line) {
			line = inCode(line)
		}
		m.printf("\n%s%s%[1]s\n", emphasis, line)
		emphasis = ""
	}
}

// inCode leaves a line's label, such as "Fail:", as text.
func inCode(line string) string {
	label, rest, labelled := strings.Cut(line, ": ")
	if !labelled || mayBeMarkup.MatchString(label) {
		return code(line)
	}
	return label + ": " + code(rest)
}

// Markdown writes the result for a pull request or an incident's notes.
func (d *Document) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	summaries := d.summaries()
	head := &table{terminal{names: d.names}, d}
	rest := &table{terminal{names: d.names}, d}
	head.verdict()
	m.head(&head.terminal)
	m.table(grid{d.scaleUpRows(), 1}.cut())
	m.table(grid{d.shrinkRows(), 1}.cut())
	m.table(grid{rolloutRows(d.Rollouts), 1}.cut())
	m.table(grid{d.availabilityRows(), 1}.cut())
	rest.costAndNotes(summaries)
	rest.details(summaries)
	m.details(&rest.terminal, d.Warnings)
	_, err := io.WriteString(w, m.String())
	return err
}

// mayBeMarkup finds anything but words, numbers and plain punctuation. A dot or a colon within a word could make a link or an emoji.
var mayBeMarkup = regexp.MustCompile(`[^A-Za-z0-9 ,.:;()-]|[.:][A-Za-z]`)

// Markdown writes the diff for a pull request.
func (d *Diff) Markdown(w io.Writer) error {
	m := &markdown{names: d.names}
	why := &terminal{names: d.names}
	head := &terminal{names: d.names}
	head.lines(d.statusLines())
	m.head(head)
	m.printf("\n%s.\n", d.headline())
	why.lines(d.scaleDownLines())
	for _, g := range d.grids() {
		m.table(g)
	}
	d.details(why)
	m.details(why, d.Warnings)
	_, err := io.WriteString(w, m.String())
	return err
}

// Markdown writes the comparison for a pull request.
func (c *Comparison) Markdown(w io.Writer) error {
	return comparisonMarkdown(w, c.names, c.rows(), c.remarks(), c.Incomplete, c.Warnings)
}

// Markdown writes the ranking for a pull request.
func (c *TypeComparison) Markdown(w io.Writer) error {
	return comparisonMarkdown(w, c.names, c.rows(), c.remarks(), c.Incomplete, c.Warnings)
}

func comparisonMarkdown(w io.Writer, names shortNames, rows [][]string, remarks []remark, incomplete, warnings []string) error {
	m := &markdown{names: names}
	m.head(&terminal{})
	m.codeLastColumn(rows)
	m.table(grid{rows, 1})
	notes := &terminal{names: names}
	notes.lines(remarks)
	notes.incomplete(incomplete)
	m.details(notes, warnings)
	_, err := io.WriteString(w, m.String())
	return err
}

// codeLastColumn is for a table that ends with names from the input.
func (m *markdown) codeLastColumn(rows [][]string) {
	for _, row := range rows[1:] {
		if last := len(row) - 1; row[last] != "" {
			row[last] = codeCell(m.names.in(row[last]))
		}
	}
}

func (m *markdown) table(g grid) {
	if len(g.rows) < 2 {
		return
	}
	m.printf("\n| %s |\n|%s\n", strings.Join(g.rows[0], " | "), strings.Repeat("---|", len(g.rows[0])))
	for _, row := range g.rows[1:] {
		for i := range g.named {
			row[i] = codeCell(m.names.in(row[i]))
		}
		m.printf("| %s |\n", strings.Join(row, " | "))
	}
}

// details are what a terminal would show, with the warnings, since nobody sees a build's standard error.
func (m *markdown) details(t *terminal, warnings []string) {
	for _, warning := range first(warnings, mostRows) {
		t.line(plain, "Warning: "+warning)
	}
	if more := len(warnings) - mostRows; more > 0 {
		t.linef(plain, "and %s", words.Count(more, "more warning"))
	}
	if text := strings.TrimLeft(t.String(), "\n"); text != "" {
		fence := fenceFor(text, 3)
		m.printf("\n%stext\n%s%s\n", fence, text, fence)
	}
}

func codeCell(text string) string { return code(strings.ReplaceAll(Plain(text), "|", `\|`)) }

func code(text string) string {
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor is a run of backticks longer than any in the text.
func fenceFor(text string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}
