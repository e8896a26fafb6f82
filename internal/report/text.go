package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Plain escapes what a terminal would act on, so that a name from the input stays text.
func Plain(text string) string {
	var plain strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			plain.WriteRune(r)
		} else {
			plain.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return plain.String()
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

// remark is a line for a terminal or a page.
type remark struct {
	style style
	Text  string
}

// terminal gathers lines of text. Everything passes through Plain on its way in, and node groups get their short names.
type terminal struct {
	strings.Builder
	colour bool
	names  shortNames
}

func (t *terminal) linef(s style, format string, args ...any) {
	t.line(s, t.names.in(fmt.Sprintf(format, args...)))
}

// line keeps the ids.
func (t *terminal) line(s style, text string) {
	line := strings.TrimRight(Plain(text), " ")
	if t.colour && s != plain {
		line = "\x1b[" + string(s) + "m" + line + "\x1b[0m"
	}
	t.WriteString(line + "\n")
}

func (t *terminal) heading(s style, format string, args ...any) {
	t.WriteString("\n")
	t.linef(s, format, args...)
}

// columns aligns rows under an indent. The first row has the given style.
func (t *terminal) columns(indent int, first style, rows [][]string) {
	var aligned strings.Builder
	writer := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(writer, Plain(t.names.in(cell))+"\t")
		}
		_, _ = io.WriteString(writer, strings.Repeat("\t", width-len(row))+"\n") // A short row would end its columns.
	}
	_ = writer.Flush() // A strings.Builder never fails.
	for line := range strings.Lines(aligned.String()) {
		t.line(first, strings.Repeat(" ", indent)+strings.TrimSuffix(line, "\n"))
		first = plain
	}
}

// titledColumns starts a table, whose first row has the titles.
func (t *terminal) titledColumns(rows [][]string) {
	t.WriteString("\n")
	t.columns(0, bold, upperTitles(rows))
}

func upperTitles(rows [][]string) [][]string {
	for i, title := range rows[0] {
		rows[0][i] = strings.ToUpper(title)
	}
	return rows
}

// remarks follow a blank line.
func (t *terminal) remarks(remarks []remark) {
	t.WriteString("\n")
	t.lines(remarks)
}

func (t *terminal) lines(remarks []remark) {
	for _, r := range remarks {
		t.linef(r.style, "%s", r.Text)
	}
}

func (t *terminal) incomplete(causes []string) {
	for _, cause := range causes {
		t.linef(yellow, "Incomplete input: %s", cause)
	}
}

func (t *terminal) flush(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}
