package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

const (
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
	Label, Outcome, Class string
	Pods                  int
	// Note stands in for the cells of pods that need no new node.
	Note  string
	Cells []cell
}

type cell struct {
	Class, Brief string
	Detail       int
}

func (d *Document) matrix(ctx context.Context, cohorts []*cohort, homes *homeIndex) (*matrix, error) {
	shown := fairShare(cohorts, mostMatrixRows)
	examples := make([]string, len(shown))
	for i, c := range shown {
		if c.outcome != fitting && c.outcome != ignored {
			examples[i] = c.pods[0]
		}
	}
	chances, err := d.witness.Glance(ctx, examples)
	if err != nil {
		return nil, err
	}
	columns := d.likeliestGroups(chances)
	m := &matrix{MoreRows: len(cohorts) - len(shown), MoreColumns: len(d.NodeGroups) - len(columns), Roomy: len(columns) <= roomyColumns, places: map[string]int{}}
	for _, column := range columns {
		m.Columns = append(m.Columns, d.NodeGroups[column].Name)
	}
	for i, c := range shown {
		fate := d.fateOf(c, homes)
		row := matrixRow{Label: c.label(), Outcome: c.outcome.words(), Class: c.outcome.class(), Pods: len(c.pods), Note: sentence(fate.Detail)}
		for _, column := range first(columns, len(chances[i])) {
			row.Cells = append(row.Cells, m.cell(chances[i][column], fate))
		}
		m.Rows = append(m.Rows, row)
	}
	return m, nil
}

// fairShare keeps the largest cohorts of each outcome, so that one outcome cannot crowd out the others.
func fairShare(cohorts []*cohort, most int) []*cohort {
	ranks, seen := map[*cohort]int{}, map[outcome]int{}
	for _, c := range cohorts {
		ranks[c] = seen[c.outcome]
		seen[c.outcome]++
	}
	byRank := slices.SortedStableFunc(slices.Values(cohorts), func(a, b *cohort) int { return ranks[a] - ranks[b] })
	kept := first(byRank, most)
	return slices.DeleteFunc(slices.Clone(cohorts), func(c *cohort) bool { return !slices.Contains(kept, c) })
}

// likeliestGroups picks node groups by index: those that grow, then those that the most rows fit.
func (d *Document) likeliestGroups(chances [][]evidence.Chance) []int {
	columns, fits, added := make([]int, len(d.NodeGroups)), make([]int, len(d.NodeGroups)), d.growth()
	for i := range columns {
		columns[i] = i
		for _, row := range chances {
			if len(row) > 0 && row[i].Fits {
				fits[i]++
			}
		}
	}
	slices.SortStableFunc(columns, func(a, b int) int {
		return cmp.Or(added[d.NodeGroups[b].Name]-added[d.NodeGroups[a].Name], fits[b]-fits[a])
	})
	return first(columns, mostMatrixColumns)
}

func (m *matrix) cell(chance evidence.Chance, fate Fate) cell {
	c, detail := cell{Class: "fits", Brief: "fits"}, "a new node would hold it"
	if landed := fate.landed[chance.NodeGroup]; landed > 0 {
		c, detail = cell{Class: "takes", Brief: words.Count(landed, "pod")}, "its new nodes take them"
	} else if len(chance.Obstacles) > 0 {
		var briefs []string
		for _, o := range chance.Obstacles {
			if chance.Fits || o.Plugin != "" || len(briefs) == 0 { // A limit is beside the point where the pod would not fit anyway.
				briefs = append(briefs, brief(o))
			}
		}
		c, detail = cell{Class: "no", Brief: strings.Join(slices.Compact(briefs), ", ")}, obstacle.Detail(chance.Obstacles)
		if chance.Fits {
			c.Class, detail = "held", "it would fit, but "+strings.TrimPrefix(detail, "the pod fits, but ")
		}
	}
	at, known := m.places[detail]
	if !known {
		at, m.places[detail], m.Details = len(m.Details), len(m.Details), append(m.Details, Plain(detail))
	}
	c.Detail = at
	return c
}

var briefs = map[string]string{
	names.NodeUnschedulable: "cordoned", names.TaintToleration: "taint", names.NodeAffinity: "label", names.NodePorts: "host port",
	names.VolumeRestrictions: "volume", names.NodeVolumeLimits: "volume", names.VolumeBinding: "volume", names.VolumeZone: "volume",
	names.PodTopologySpread: "spread", names.InterPodAffinity: "pod affinity", names.DynamicResources: "devices",

	"max node": "at max", "max total": "cluster full", "in backoff": "backoff", "not ready": "not ready", "exceeded quota:": "quota",
	"atomic scale-up": "cluster full", "not all": "all or nothing", "expansion options": "expander", "Too many": "pod slots",
}

// brief is an obstacle in a word or two.
func brief(o obstacle.Obstacle) string {
	if resource, short := strings.CutPrefix(o.Reason, "Insufficient "); short {
		return resource[strings.LastIndex(resource, "/")+1:]
	}
	return cmp.Or(briefs[o.Plugin], briefs[strings.Join(first(strings.Fields(o.Reason), 2), " ")], o.Plugin, o.Reason)
}
