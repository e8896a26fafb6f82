package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// settledLines say what scale-down does after the first rest. They are empty if it does nothing.
func (d *Document) settledLines() []remark {
	s := d.Settled
	if s == nil {
		return unknownScaleDownLines(d.ScaleDownUnknown, dim)
	}

	var lines []remark
	if s.StillChanging != "" {
		lines = append(lines, unsettledLine(s.StillChanging))
	} else if len(s.Removed) > 0 {
		text := fmt.Sprintf("Scale-down removes %s, and the cluster settles after %s", words.Count(len(s.Removed), "node"), seconds(s.Seconds))
		if total := d.settledCost(); total != nil && total.UnpricedNodes > 0 {
			text += ". It then costs " + costWords(*total)
		} else if total != nil {
			text += " at " + costWords(*total)
		}
		lines = append(lines, remark{plain, text + "."})
	}
	for _, late := range first(s.LatePods, mostWorkloads) {
		text := fmt.Sprintf("%s gets a node for %s only after %s, once scale-down has removed one.", late.Workload, words.Count(len(late.Pods), "pod"), seconds(late.Seconds))
		lines = append(lines, remark{yellow, text})
	}
	return append(lines, assumptionLines(s.Assumptions)...)
}

func unsettledLine(why string) remark {
	return remark{yellow, "The cluster does not settle: " + why + "."}
}

func unknownScaleDownLines(causes []string, s style) (lines []remark) {
	for _, cause := range causes {
		lines = append(lines, remark{s, "Scale-down is not simulated: " + cause + "."})
	}
	return lines
}

func assumptionLines(assumptions []string) (lines []remark) {
	for _, assumption := range assumptions {
		lines = append(lines, remark{dim, capital(assumption) + "."})
	}
	return lines
}

// shrinkRows has a heading, and then the groups that lose nodes.
func (d *Document) shrinkRows() [][]string {
	rows := [][]string{{"Node group", "Removed", "Settled size", "Min"}}
	if d.Settled == nil {
		return rows
	}
	removed := map[string]int{}
	for _, node := range d.Settled.Removed {
		removed[node.NodeGroup]++
	}
	for _, group := range d.NodeGroups {
		if count := removed[group.Name]; count > 0 {
			rows = append(rows, []string{group.Name, strconv.Itoa(-count), strconv.Itoa(d.Settled.Sizes[group.Name]), strconv.Itoa(group.MinSize)})
		}
	}
	return rows
}

func (t *table) scaleDowns() {
	if rows := t.shrinkRows(); len(rows) > 1 {
		t.titledColumns(rows)
	}
}

// ticks go the way up, and then the way down.
func (d *Document) ticks() []timeline.Tick {
	if d.Settled == nil {
		return d.Timeline
	}
	return slices.Concat(d.Timeline, d.Settled.Timeline)
}

// settledCost is nil unless the cluster settles, and some node has a price.
func (d *Document) settledCost() *cost.Cost {
	if s := d.Settled; s != nil && s.StillChanging == "" && s.ClusterCost != nil && s.ClusterCost.Priced() {
		return s.ClusterCost
	}
	return nil
}
