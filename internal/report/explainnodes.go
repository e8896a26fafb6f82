package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/stays"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The table shows this many nodes.
const mostNodes = 60

// NodesExplanation says why nodes stay or go.
type NodesExplanation struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	*stays.Answer
	Warnings   []string `json:"warnings"`
	Incomplete []string `json:"incomplete,omitzero"`

	// single means that one node was asked about.
	single bool
	names  shortNames
}

// NewNodesExplanation takes the answer about one node, or about all.
func NewNodesExplanation(prepared *run.Prepared, answer *stays.Answer, single bool) *NodesExplanation {
	return &NodesExplanation{
		APIVersion: "scaleupsim/v1", Kind: "NodesExplanation", Answer: answer, single: single,
		Warnings: prepared.Diagnostics.Warnings(), Incomplete: prepared.Diagnostics.Incomplete(), names: prepared.Found.ShortNames(),
	}
}

// Table writes the explanation for a terminal.
func (e *NodesExplanation) Table(w io.Writer, colour bool) error {
	t := &terminal{colour: colour, names: e.names}
	if e.single {
		e.oneNode(t, e.Nodes[0])
		t.lines(e.unsettledLines())
	} else {
		e.blocked(t)
		e.allNodes(t)
	}
	e.fixes(t)
	if len(e.Assumptions) > 0 {
		t.remarks(assumptionLines(e.Assumptions))
	}
	t.incomplete(e.Incomplete)
	return t.flush(w)
}

func (e *NodesExplanation) oneNode(t *terminal, n *stays.Node) {
	t.linef(styleOfNode(n), "Node %s: %s", n.Node, fateOf(n))
	facts := "In " + cmp.Or(n.NodeGroup, "no node group")
	if n.Resource != "" {
		facts += ", with " + percent(n.Utilization) + " of its " + n.Resource + " requested"
	}
	if n.Cost != nil {
		facts += ", at " + money(n.Cost.Monthly) + " a month"
	}
	t.linef(plain, "  %s.", facts)
	t.linef(plain, "  %s: %s.", reasonOf(n), n.Detail)
}

// blocked begins with what it costs that nodes stay.
func (e *NodesExplanation) blocked(t *terminal) {
	if len(e.ScaleDownUnknown) > 0 {
		t.lines(unknownScaleDownLines(e.ScaleDownUnknown, yellow))
		return
	}
	caveats := slices.Concat(e.inactiveLines(), e.unsettledLines(), e.keptLines())
	t.lines(caveats)
	if len(caveats)+len(e.Blocked) == 0 {
		t.linef(green, "No node is blocked.")
	}
	if len(e.Blocked) == 0 {
		return
	}

	rows := [][]string{{"Blocked by", "Nodes", "Cost/month", "Such as"}}
	for _, cause := range e.Blocked {
		_, monthly := costCells(cause.Cost)
		rows = append(rows, []string{cause.Cause, strconv.Itoa(len(cause.Nodes)), monthly, words.Some(cause.Nodes, 3)})
	}
	t.columns(0, bold, upperTitles(rows))
}

func (e *NodesExplanation) inactiveLines() []remark {
	if e.Inactive == "" {
		return nil
	}
	return []remark{{yellow, "Scale-down does not act: " + e.Inactive + "."}}
}

func (e *NodesExplanation) unsettledLines() []remark {
	if e.Unsettled == "" {
		return nil
	}
	return []remark{{yellow, "A run does not settle: " + e.Unsettled + "."}}
}

func (e *NodesExplanation) keptLines() []remark {
	var kept []string
	for _, n := range e.Nodes {
		if n.HeldBy == stays.NeededLater {
			kept = append(kept, n.Node)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return []remark{{yellow, "A run keeps " + words.Some(kept, 3) + ", which the first loop finds unneeded."}}
}

// allNodes has the blocked nodes first, then those that go, and last those that are simply in use.
func (e *NodesExplanation) allNodes(t *terminal) {
	if len(e.Nodes) == 0 {
		t.linef(plain, "The input has no node.")
		return
	}
	rank := func(n *stays.Node) int {
		switch {
		case n.GoesAfterSeconds != nil:
			return 1
		case n.Reason == scaledown.NotUnderutilized, n.Reason == scaledown.NotAutoscaled:
			return 2
		}
		return 0
	}
	rows := [][]string{{"Node", "Group", "Used", "Outcome", "Reason", "Detail"}}
	for _, n := range first(slices.SortedStableFunc(slices.Values(e.Nodes), func(a, b *stays.Node) int { return rank(a) - rank(b) }), mostNodes) {
		used := "-"
		if n.Resource != "" {
			used = percent(n.Utilization)
		}
		detail := n.Detail
		if n.Reason == stays.Unknown {
			detail = ""
		}
		rows = append(rows, []string{n.Node, cmp.Or(n.NodeGroup, "-"), used, fateOf(n), reasonOf(n), detail})
	}
	t.titledColumns(rows)
	if more := len(e.Nodes) - mostNodes; more > 0 {
		t.linef(dim, "and %s; -o json lists them all", words.Count(more, "more node"))
	}
}

func fateOf(n *stays.Node) string {
	switch {
	case n.GoesAfterSeconds != nil:
		return "goes after " + seconds(*n.GoesAfterSeconds)
	case n.Reason == stays.Unknown:
		return "unknown"
	case n.Reason == scaledown.CurrentlyBeingDeleted:
		return "is going"
	case n.Unneeded && n.HeldBy == "":
		return "may go"
	}
	return "stays"
}

func styleOfNode(n *stays.Node) style {
	if n.GoesAfterSeconds != nil {
		return green
	}
	return yellow
}

func reasonOf(n *stays.Node) string {
	switch {
	case n.BlockingReason != "":
		return string(n.Reason) + " (" + string(n.BlockingReason) + ")"
	case n.HeldBy != "":
		return "Unneeded (" + string(n.HeldBy) + ")"
	}
	return cmp.Or(string(n.Reason), "Unneeded")
}

func (e *NodesExplanation) fixes(t *terminal) {
	for _, fix := range e.Fixes {
		t.heading(green, "Fix: %s", fix.Change)
		saving := words.Count(fix.FewerNodes, "node")
		if fix.Saves != nil {
			saving += " and " + money(fix.Saves.Monthly) + " a month"
		}
		t.linef(plain, "  Saves %s. It lets %s go.", saving, words.Some(fix.Nodes, 3))
		if fix.Risk != "" {
			t.linef(yellow, "  Risk: %s.", fix.Risk)
		}
	}
	if e.FixesIncomplete {
		t.heading(dim, "Not every node was tried for a fix; the command explain node/NAME tries one.")
	}
}
