package report

import (
	"embed"
	"html/template"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

//go:embed page
var pageFiles embed.FS

// page is what the template shows, of a result, a diff or a comparison. It leaves out the parts that are empty.
type page struct {
	// Status answers the reader's first question, and Summary has the figures.
	Status remark
	// Reasons are the further ones of the verdict.
	Reasons []remark
	Summary []string
	Origin  origin
	Growth  *sheet
	// GrowthNotes have the size and the cost.
	GrowthNotes          []string
	Incomplete, Warnings []string
	Stuck                []stuckPods
	// StuckTitle counts those pods, and StuckKinds counts them by what holds them.
	StuckTitle string
	StuckKinds []remark
	Sheets     []*sheet
	Notes      []remark
	Timeline   *timelineCharts
	Matrix     *matrix
	Nodes      *nodePicture
	Loops      []*sheet
	MoreLoops  int
	Index      []indexEntry

	names shortNames
}

// origin says what a page is for, since its reader may not be who made it.
type origin struct {
	Command, Input, Release, Time string
	Flags                         []string
}

func (p *page) write(w io.Writer, command, input string, prepared *run.Prepared) error {
	p.Origin = origin{Command: command, Input: input, Release: prepared.Options.AutoscalerVersion}
	if now := prepared.Input.Now; !now.IsZero() {
		p.Origin.Time = now.UTC().Format("2006-01-02 15:04:05 MST")
	}
	for _, arg := range prepared.Args {
		p.Origin.Flags = append(p.Origin.Flags, strings.TrimSuffix(arg.String(), "=true"))
	}
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"text":    func(text string) string { return Plain(p.names.in(text)) },
		"figures": func(text string) string { return figures(p.names.in(text)) },
		"percent": percent, "next": func(i int) int { return i + 1 },
		"count": func(n int, noun string) string { return figures(words.Count(n, noun)) },
	}).ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	return layout.Execute(w, p)
}

// sheet is a table of the page. The first cell of a row names it.
type sheet struct {
	ID, Title string
	Head      []string
	Rows      [][]string
	// Classes colour some rows.
	Classes map[int]string
	// Note goes below, and says what was cut.
	Note string
	// Searched means that the rows are workloads or the like, which the search filters.
	Searched bool
	numeric  []bool
}

var numberCell = regexp.MustCompile(`^(at least )?[+-]?[\d.]*[\dhms%]*( → \d+)?$|^unknown$`)

// newSheet takes the titles from the first row.
func newSheet(id, title string, rows [][]string) *sheet {
	s := &sheet{ID: id, Title: title, Head: rows[0], Rows: rows[1:], Classes: map[int]string{}}
	for column := range s.Head {
		s.numeric = append(s.numeric, !slices.ContainsFunc(s.Rows, func(row []string) bool { return column < len(row) && !numberCell.MatchString(row[column]) }))
	}
	return s
}

// Numeric reports whether a column is set to the right.
func (s *sheet) Numeric(column int) bool { return column > 0 && s.numeric[column] }

func filled(sheets ...*sheet) []*sheet {
	return slices.DeleteFunc(sheets, func(s *sheet) bool { return len(s.Rows) == 0 })
}

var largeNumber = regexp.MustCompile(`^([(+-]?)(\d{4,})((?:\.\d+)?[,.:;)]*)$`)

// figures is Plain, with separators in the numbers that stand alone. A name, a port or a flag's value stays as it is typed.
func figures(text string) string {
	parts := strings.Split(Plain(text), " ")
	for i, part := range parts {
		if found := largeNumber.FindStringSubmatch(part); found != nil && (i == 0 || !strings.Contains(parts[i-1], "--") && parts[i-1] != "port") {
			digits := found[2] // As text: x/text takes a number, which has at most 64 bits and no leading zero.
			for at := len(digits) - 3; at > 0; at -= 3 {
				digits = digits[:at] + "," + digits[at:]
			}
			parts[i] = found[1] + digits + found[3]
		}
	}
	return strings.Join(parts, " ")
}

// Class is the remark's colour on the page.
func (r remark) Class() string { return r.style.class() }

func (s style) class() string {
	return map[style]string{red: "bad", yellow: "warn", green: "good", dim: "quiet", bold: "quiet"}[s]
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// notShown is empty unless something was cut.
func notShown(count int, noun string) string {
	if count <= 0 {
		return ""
	}
	return "Not shown: " + words.Count(count, noun) + ", which -o json lists."
}
