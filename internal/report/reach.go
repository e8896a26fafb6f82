package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// ReachReport sets every HPA's target against its maxReplicas.
type ReachReport struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Status     verdict.Status `json:"status"`
	// Targets has first those that fall short. Each was tried while the others stay as they are.
	Targets []TargetReach `json:"targets"`
	// Together is the verdict on all at their maximum at once.
	Together   verdict.Status `json:"together"`
	Runs       int            `json:"runs"`
	Warnings   []string       `json:"warnings"`
	Incomplete []string       `json:"incomplete"`

	overview `json:"-"`
}

// TargetReach is one workload that an HPA or a ScaledObject scales.
type TargetReach struct {
	Workload    string `json:"workload"`
	Kind        string `json:"kind"`
	Current     int    `json:"current"`
	MaxReplicas int    `json:"maxReplicas"`
	// Most goes no higher than MaxReplicas.
	Most int `json:"most"`
	// State is Pass if it gets there. Otherwise the Ceiling is that of a run at the maximum.
	State verdict.State `json:"state"`
	Ceiling
}

// NewShortfall is for a target that does not reach its maximum. It keeps nothing of the runs.
func NewShortfall(found *run.Headroom) TargetReach {
	own := reachedBy(found.Target)
	own.Most = min(found.Most, own.MaxReplicas)
	own.State = found.Beyond.Against.State
	own.Ceiling = ceilingOf(found)
	return own
}

func reachedBy(t *controllers.Target) TargetReach {
	return TargetReach{Workload: t.String(), Kind: t.Kind, Current: t.Replicas(), MaxReplicas: t.MaxReplicas, Most: t.MaxReplicas, State: verdict.Pass}
}

// NewReachReport takes every target without a shortfall to reach its maximum.
func NewReachReport(prepared *run.Prepared, reach *run.Reach, shortfalls map[*controllers.Target]TargetReach) *ReachReport {
	r := &ReachReport{
		APIVersion: result.APIVersion, Kind: "HeadroomTable", Status: reach.Status, Together: reach.Together, Runs: reach.Runs,
		Warnings: prepared.Diagnostics.Warnings(), Incomplete: prepared.Diagnostics.Incomplete(),
	}
	for _, target := range prepared.Source.Workloads.Autoscaled() {
		own, fallsShort := shortfalls[target]
		if !fallsShort {
			own = reachedBy(target)
		}
		r.Targets = append(r.Targets, own)
	}

	states := []verdict.State{verdict.Fail, verdict.Unknown, verdict.Pass}
	slices.SortStableFunc(r.Targets, func(a, b TargetReach) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	r.describe(prepared)
	return r
}

var reachWords = map[verdict.State]string{verdict.Pass: "yes", verdict.Fail: "no", verdict.Unknown: "unknown"}

func (r *ReachReport) describe(prepared *run.Prepared) {
	r.overview = overview{
		command: "simulate headroom", prepared: prepared, title: "Targets of HPAs", warnings: r.Warnings,
		status: statusLines(r.Status, "each HPA's target can reach its maxReplicas, while the others stay as they are"),
		rows:   [][]string{{"Workload", "Current", "Max replicas", "Room for", "Reaches it"}},
	}

	short := 0
	for _, t := range r.Targets {
		r.states = append(r.states, t.State)
		r.rows = append(r.rows, []string{t.Workload, strconv.Itoa(t.Current), strconv.Itoa(t.MaxReplicas), strconv.Itoa(t.Most), reachWords[t.State]})
		if t.State == verdict.Pass {
			continue
		}
		short++
		if short <= mostWorkloads {
			r.noteCeiling(fmt.Sprintf("%s with %d", t.Workload, max(t.MaxReplicas, t.Current)), t.Ceiling)
		}
	}
	if short > mostWorkloads {
		r.note(dim, "and %s; -o json has the limit of each", words.Count(short-mostWorkloads, "more workload"))
	}

	together := statusLines(r.Together, "all pods run")[0]
	r.summary = []string{"With all at their maximum at once, as under --hpa max: " + together.Text}
	r.noteRuns(r.Runs)
}
