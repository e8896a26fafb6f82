package report

import (
	"fmt"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// OutageComparison has a row for each value of a node label.
type OutageComparison struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	*run.Outages
	Incomplete []string `json:"incomplete"`

	overview `json:"-"`
}

// NewOutageComparison leads with the verdict on them all.
func NewOutageComparison(prepared *run.Prepared, outages *run.Outages) *OutageComparison {
	c := &OutageComparison{APIVersion: result.APIVersion, Kind: "OutageComparison", Outages: outages, Incomplete: prepared.Diagnostics.Incomplete()}
	c.overview = overview{
		command: "simulate compare", prepared: prepared, title: "Outages", warnings: outages.Warnings, endsWithNames: true,
		status: statusLines(outages.Status, fmt.Sprintf("all pods run again after the outage of any one value of %s", outages.Label)),
		rows:   [][]string{{"Outage", "Nodes", "Verdict", "Stuck pods", "Stranded", "Added nodes", "Recovers", "Workloads"}},
	}

	stranded := false
	for _, o := range outages.Outages {
		stranded = stranded || o.StrandedPods > 0
		c.states = append(c.states, o.State)
		c.rows = append(c.rows, []string{
			o.Value, strconv.Itoa(o.Nodes), string(o.State), strconv.Itoa(o.StuckPods), strconv.Itoa(o.StrandedPods), strconv.Itoa(o.AddedNodes),
			recoveryWords(o), words.Some(o.Workloads, 2),
		})
	}

	c.note(dim, "Each row is a run with --outage %s=VALUE, which says why a pod is stuck, and how to fix that.", outages.Label)
	if stranded {
		c.note(dim, "Stuck pods get no node. Stranded ones are not even replaced.")
	}
	if outages.UnlabelledNodes > 0 {
		c.note(yellow, "In no row: %s without that label.", words.Count(outages.UnlabelledNodes, "node"))
	}
	c.noteRuns(outages.Runs)
	return c
}

func recoveryWords(o run.Outage) string {
	switch {
	case !o.AtRest:
		return "unknown"
	case !o.Recovers:
		return "no"
	}
	return seconds(o.Seconds)
}
