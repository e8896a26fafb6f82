package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

const (
	// Stuck workloads come on top of these.
	mostMatrixRows    = 150
	mostMatrixColumns = 30
	// Up to this many columns, there is room for the whole detail in each cell.
	roomyColumns = 4
)

// matrix is workloads by node groups.
type matrix struct {
	Columns               []string
	Rows                  []matrixRow
	MoreRows, MoreColumns int
	Roomy                 bool
	// Details holds each text once, since most cells repeat another's.
	Details []string

	places map[string]int
}

type matrixRow struct {
	// Entry is its place in the index.
	Entry, Pods                     int
	Label, Requests, Outcome, Class string
	// Note stands in for the cells of pods that need no new node.
	Note  string
	Cells []cell
}

type cell struct {
	Class, Brief string
	Detail       int
}

func (d *Document) matrix(ctx context.Context, summaries []*summary, placed *placements) (*matrix, error) {
	shown := matrixRows(summaries)
	examples := make([]*v1.Pod, len(shown))
	for i, entry := range shown {
		if c := summaries[entry]; c.outcome != fitting && c.outcome != ignored {
			examples[i] = c.first
		}
	}
	fits, err := d.explainer.FirstFailures(ctx, examples)
	if err != nil {
		return nil, err
	}
	columns := d.likeliestGroups(fits)
	m := &matrix{MoreRows: len(summaries) - len(shown), MoreColumns: len(d.NodeGroups) - len(columns), Roomy: len(columns) <= roomyColumns, places: map[string]int{}}
	for _, column := range columns {
		m.Columns = append(m.Columns, d.NodeGroups[column].Name)
	}
	for i, entry := range shown {
		c := summaries[entry]
		pods := d.outcomeOf(c, placed)
		row := matrixRow{
			Entry: entry, Pods: len(c.pods), Label: c.label(), Requests: pairs(pods.Requests, "%s %s"),
			Outcome: c.outcome.words(), Class: c.outcome.style().class(), Note: sentence(pods.Detail),
		}
		for _, column := range first(columns, len(fits[i])) {
			row.Cells = append(row.Cells, m.cell(fits[i][column], pods, d.whyNoNodeComes(fits[i][column].NodeGroup)))
		}
		m.Rows = append(m.Rows, row)
	}
	for i, detail := range m.Details {
		m.Details[i] = Plain(d.names.in(detail))
	}
	return m, nil
}

// matrixRows picks summaries by index: first all of each workload that has stuck pods,
// and then the largest others of each outcome, so that one outcome cannot crowd out the rest.
func matrixRows(summaries []*summary) (rows []int) {
	var others []int
	stuckAt := map[string]int{}
	ranks := make([]int, len(summaries))
	seen := map[outcome]int{}
	for i, c := range summaries { // The stuck ones come first.
		if stuckAt[c.workload] == 0 && c.outcome.stuck() {
			stuckAt[c.workload] = i + 1
		}
		if stuckAt[c.workload] > 0 {
			rows = append(rows, i)
		} else {
			others = append(others, i)
			ranks[i] = seen[c.outcome]
			seen[c.outcome]++
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return stuckAt[summaries[a].workload] - stuckAt[summaries[b].workload] })
	slices.SortStableFunc(others, func(a, b int) int { return ranks[a] - ranks[b] })
	return append(rows, slices.Sorted(slices.Values(first(others, mostMatrixRows)))...)
}

// likeliestGroups picks node groups by index: those that grow, then those that the most rows fit.
func (d *Document) likeliestGroups(fits [][]explain.FitResult) []int {
	columns := make([]int, len(d.NodeGroups))
	fitting := make([]int, len(d.NodeGroups))
	added := d.growth()
	for i := range columns {
		columns[i] = i
		for _, row := range fits {
			if len(row) > 0 && row[i].Fits {
				fitting[i]++
			}
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int {
		return cmp.Or(added[d.NodeGroups[b].Name]-added[d.NodeGroups[a].Name], fitting[b]-fitting[a])
	})
	return first(columns, mostMatrixColumns)
}

// whyNoNodeComes is empty unless the cloud starts no node in a group. The first loop, which explains the placed pods, has yet to find that out.
func (d *Document) whyNoNodeComes(group string) string {
	switch source := d.Finished.History.Source(); {
	case slices.Contains(source.OutOfStock, group):
		return "out of stock"
	case slices.Contains(source.Suspended, group):
		return "suspended"
	}
	return ""
}

func (m *matrix) cell(fit explain.FitResult, pods PodOutcome, noNode string) cell {
	c := cell{Class: "fits", Brief: "fits"}
	detail := "a new node would hold it"
	placed := pods.placed[fit.NodeGroup]
	switch {
	case placed > 0:
		c = cell{Class: "takes", Brief: words.Count(placed, "pod")}
		detail = "its new nodes take " + words.Count(placed, "pod")
	case fit.Fits && noNode != "":
		c = cell{Class: "held", Brief: noNode}
		detail = "it would fit, but the group is " + noNode
	case len(fit.Obstacles) > 0:
		var briefs []string
		for _, o := range fit.Obstacles {
			if fit.Fits || o.Plugin != "" || len(briefs) == 0 { // A limit is beside the point where the pod would not fit anyway.
				briefs = append(briefs, o.Brief)
			}
		}
		c = cell{Class: "no", Brief: strings.Join(slices.Compact(briefs), ", ")}
		detail = explain.Detail(fit.Obstacles)
		if fit.Fits {
			c.Class = "held"
			detail = "it would fit, but " + strings.TrimPrefix(detail, explain.FitsBut)
		}
	case pods.Outcome.stuck():
		c = cell{Class: "held", Brief: "no node"}
		detail = "it would fit, but gets no node: " + pods.Detail
	}
	at, known := m.places[detail]
	if !known {
		at = len(m.Details)
		m.places[detail] = len(m.Details)
		m.Details = append(m.Details, detail)
	}
	c.Detail = at
	return c
}
