package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// scaleDownLines follow the headline, and say what its lasting cost rests on or why it has none.
func (d *Diff) scaleDownLines() []remark {
	if !d.settles() {
		return d.scaleDownGaps()
	}
	if !d.Changed {
		return nil
	}
	return slices.Concat(d.peakLines(), d.dearerLines())
}

// scaleDownGaps say why scale-down does not run its course on some side.
func (d *Diff) scaleDownGaps() []remark {
	lines := unknownScaleDownLines(union(d.After.ScaleDownUnknown, d.Before.ScaleDownUnknown), dim)
	for _, side := range []*Document{d.after, d.before} {
		if side.Settled != nil && side.Finished.History.Lasting == nil {
			return append(lines, unsettledLine(side.Settled.StillChanging))
		}
	}
	return lines
}

// peakLines set apart the nodes that only pass through.
func (d *Diff) peakLines() []remark {
	if d.Peak.Nodes <= 0 || d.Peak.Nodes == d.lastingNodes() {
		return nil
	}
	parts := d.peakWords()
	if replaced := len(d.after.Finished.Prepared.Source.Replace); replaced > 0 {
		parts[0] = fmt.Sprintf("%s in the place of %d", words.Count(d.Peak.Nodes, "new node"), replaced)
		return []remark{{plain, "Before scale-down: " + strings.Join(parts, ", ") + "."}}
	}
	return []remark{{plain, "At the peak: " + strings.Join(parts, ", ") + "."}}
}

// dearerLines name the causes of a lasting cost that the new pods' nodes do not show.
func (d *Diff) dearerLines() (lines []remark) {
	if d.lastingNodes() <= 0 && (d.LastingCost == nil || d.LastingCost.Hourly <= 0) {
		return nil
	}
	was := d.before.Finished.History
	is := d.after.Finished.History
	if jobs := is.JobsBeyond(was); len(jobs) > 0 {
		lines = append(lines, remark{yellow, "This takes Job " + words.Some(jobs, 3) + " never to end. A node that only a Job needs goes once it has."})
	}
	kept := slices.DeleteFunc(slices.Sorted(maps.Keys(was.Lasting.Gone)), func(node string) bool { return is.Lasting.Gone[node] })
	if len(kept) > 0 {
		lines = append(lines, remark{plain, "Scale-down no longer removes " + words.Some(kept, 3) + "; simulate explain nodes --until-stable -f CLUSTER -f CHANGE says why."})
	}
	return lines
}

// earlierAssumptionLines are for what only the earlier side's scale-down has assumed.
func (d *Diff) earlierAssumptionLines() (lines []remark) {
	if d.Before.Settled == nil {
		return nil
	}
	for _, assumption := range d.Before.Settled.Assumptions {
		if d.After.Settled == nil || !slices.Contains(d.After.Settled.Assumptions, assumption) {
			lines = append(lines, remark{dim, "Before the change, " + assumption + "."})
		}
	}
	return lines
}
