package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// HeadroomReport is how far one workload can grow.
type HeadroomReport struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Status     verdict.Status `json:"status"`
	Headroom   Headroom       `json:"headroom"`
	Warnings   []string       `json:"warnings"`
	Incomplete []string       `json:"incomplete"`

	overview `json:"-"`
}

// Headroom counts replicas.
type Headroom struct {
	// Workload is namespace/name.
	Workload        string `json:"workload"`
	Kind            string `json:"kind"`
	Current         int    `json:"current"`
	OnExistingNodes int    `json:"onExistingNodes"`
	Most            int    `json:"most"`
	// MaxReplicas is nil without an HPA or a ScaledObject.
	MaxReplicas *int `json:"maxReplicas,omitempty"`
	Ceiling

	// These tell of the way to Most.
	AddedNodes int                `json:"addedNodes"`
	ScaleUps   []decision.ScaleUp `json:"scaleUps"`
	Seconds    float64            `json:"seconds"`
	HourlyCost *float64           `json:"hourlyCost,omitempty"`
	// Runs is how many seeds each count had to hold for.
	Runs int `json:"runs"`
}

// NewHeadroomReport has the way there from the median run.
func NewHeadroomReport(prepared *run.Prepared, found *run.Headroom) *HeadroomReport {
	target := found.Target
	h := Headroom{
		Workload: target.String(), Kind: target.Kind, Current: target.Replicas(), OnExistingNodes: found.OnExistingNodes, Most: found.Most, Ceiling: ceilingOf(found),
	}
	if target.Autoscaled {
		h.MaxReplicas = new(target.MaxReplicas)
	}
	warnings := prepared.Diagnostics.Warnings()
	if finished := found.AtMost.Finished; finished != nil {
		history := finished.History
		h.AddedNodes = history.Nodes
		h.ScaleUps = history.ScaleUps
		h.Seconds = history.ReadyAfter.Seconds()
		h.HourlyCost = history.HourlyCost
		h.Runs = len(history.Runs)
		warnings = union(warnings, slices.Concat(finished.Prepared.Diagnostics, history.Diagnostics).Warnings())
	}

	r := &HeadroomReport{APIVersion: result.APIVersion, Kind: "Headroom", Status: found.Status, Headroom: h, Warnings: warnings, Incomplete: prepared.Diagnostics.Incomplete()}
	r.overview = overview{command: "simulate headroom", prepared: prepared, title: "Replicas", rows: h.rows(), warnings: warnings}
	r.status = statusLines(found.Status, h.headline())
	if found.LeavesAside {
		r.summary = []string{"Leaving aside what is so without it, " + h.headline() + "."}
	} else if found.Status.State != verdict.Pass {
		r.summary = []string{h.headline() + "."}
	}
	r.addNotes()
	return r
}

func (h Headroom) headline() string {
	most := words.Count(h.Most, "replica")
	if h.AtLeast {
		most = "at least " + most
	}
	return fmt.Sprintf("%s has room for %s, %d of them on the nodes there are", h.Workload, most, h.OnExistingNodes)
}

func (h Headroom) rows() [][]string {
	more := func(replicas int) string { return fmt.Sprintf("%+d", replicas-h.Current) }
	return [][]string{
		{"Room", "Replicas", "More"},
		{"now", strconv.Itoa(h.Current), ""},
		{"on existing nodes", strconv.Itoa(h.OnExistingNodes), more(h.OnExistingNodes)},
		{"with scale-up", strconv.Itoa(h.Most), more(h.Most)},
	}
}

func (r *HeadroomReport) addNotes() {
	h := r.Headroom
	if h.AddedNodes > 0 {
		r.note(plain, "%s", h.wayWords())
	}
	if most := h.MaxReplicas; most != nil && *most > h.Most && !h.AtLeast {
		r.note(yellow, "Its maxReplicas of %d is out of reach.", *most)
	} else if most != nil && *most < h.Most {
		r.note(plain, "Its maxReplicas stops it earlier, at %d.", *most)
	}

	r.noteCeiling(fmt.Sprintf("What stops replica %d", h.Most+1), h.Ceiling)
	if h.AtLeast && len(h.LimitReasons) > 0 && len(h.LimitReasons[0].Gates) > 0 {
		r.note(dim, "More may fit; --allow-incomplete searches on past a doubt.")
	}
	r.noteRuns(h.Runs)
}

func (h Headroom) wayWords() string {
	var groups []string
	for _, up := range h.ScaleUps {
		groups = append(groups, fmt.Sprintf("%s +%d", up.NodeGroup, up.NewSize-up.CurrentSize))
	}
	text := fmt.Sprintf("Getting to %d takes %s and %s (%s)", h.Most, seconds(h.Seconds), words.Count(h.AddedNodes, "new node"), words.Some(groups, mostNodeGroups))
	if h.HourlyCost != nil {
		text += ", costing " + money(*h.HourlyCost) + " an hour"
	}
	return text + "."
}
