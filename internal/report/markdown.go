package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

const (
	// marker ends every comment, so that a workflow can find its own and update it.
	marker = "<!-- scaleupsim -->"
	// mostCommentBytes leaves room under GitHub's 65,536 characters for the comment's end, and for what a workflow adds.
	mostCommentBytes = 60_000
	// mostProseRunes clips a sentence that quotes a long text from the input.
	mostProseRunes = 600
)

// markdown gathers a comment for a pull request. Text from the input is always in
// code, where neither markup nor a mention or link means anything.
type markdown struct {
	text  strings.Builder
	names shortNames
	// leftOut counts the lines that found no room. Once one has not, no later one is tried.
	leftOut int
	folded  bool
}

// add reports whether there was room.
func (m *markdown) add(text string) bool {
	if m.leftOut > 0 || m.text.Len()+len(text) > mostCommentBytes {
		m.leftOut += strings.Count(strings.TrimLeft(text, "\n"), "\n")
		return false
	}
	m.text.WriteString(text)
	return true
}

// commentLabels are the states as a comment's first word.
var commentLabels = map[string]string{"Pass": "Passes", "Fail": "Fails"}

// verdict is the first line. cost is in our own words, and may be empty.
func (m *markdown) verdict(status remark, cost string) {
	line := status.Text
	if state, rest, _ := strings.Cut(line, ": "); commentLabels[state] != "" {
		line = commentLabels[state] + ": " + rest
	}
	line = m.prose(line)
	if cost != "" {
		line += "; " + cost
	}
	m.add("**" + line + "**\n")
}

// head has the verdict, and a paragraph for each further line.
func (m *markdown) head(status []remark, cost string, summary ...string) {
	m.verdict(status[0], cost)
	if len(status) > 1 {
		m.add("\n")
	}
	for _, reason := range status[1:] {
		m.add("- " + m.prose(reason.Text) + "\n")
	}
	for _, line := range summary {
		m.paragraph(line)
	}
}

func (m *markdown) paragraph(text string) { m.add("\n" + m.prose(text) + "\n") }

// mayBeMarkup finds anything but words, numbers and plain punctuation. Within a word, a dot or a colon could make a link
// or an emoji, and a dash a reference to an issue.
var mayBeMarkup = regexp.MustCompile(`[^A-Za-z0-9,.:;()'%+-]|[.:][A-Za-z]|:[+-]?\d+:|[A-Za-z]-\d|^--`)

// prose puts in code each word that could be more than text.
func (m *markdown) prose(text string) string {
	runes := []rune(Plain(m.names.in(text)))
	if len(runes) > mostProseRunes {
		runes = append(runes[:mostProseRunes], []rune(" (cut)")...)
	}
	parts := strings.Fields(string(runes))
	for i, part := range parts {
		name := strings.TrimRight(part, ",.:;)")
		if mayBeMarkup.MatchString(part) {
			inner := strings.TrimLeft(name, "(")
			parts[i] = name[:len(name)-len(inner)] + code(inner) + part[len(name):]
		}
	}
	return strings.Join(parts, " ")
}

// fold hides all that follows.
func (m *markdown) fold() { m.folded = m.add("\n<details><summary>Details</summary>\n") }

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
	m.add(fmt.Sprintf("\n| %s |\n|%s\n", strings.Join(g.rows[0], " | "), strings.Repeat("---|", len(g.rows[0]))))
	for _, row := range g.rows[1:] {
		for i := range g.named {
			row[i] = codeCell(m.names.in(row[i]))
		}
		m.add("| " + strings.Join(row, " | ") + " |\n")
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
	text := strings.TrimLeft(t.String(), "\n")
	if text == "" {
		return
	}

	// An indented block needs no fence, which the text could close or a cut leave open.
	m.add("\n<!-- -->\n\n")
	for line := range strings.Lines(text) {
		m.add(strings.TrimRight("    "+line, " \n") + "\n")
	}
}

func (m *markdown) flush(w io.Writer) error {
	if m.folded {
		m.text.WriteString("\n</details>\n")
	}
	if m.leftOut > 0 {
		fmt.Fprintf(&m.text, "\nLeft out, to fit a comment: the last %s. `-o html` and `-o json` have them all.\n", words.Count(m.leftOut, "line"))
	}
	_, err := io.WriteString(w, m.text.String()+"\n"+marker+"\n")
	return err
}

func codeCell(text string) string { return code(strings.ReplaceAll(Plain(text), "|", `\|`)) }

// code takes a run of backticks longer than any in the text.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
