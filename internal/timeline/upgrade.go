package timeline

import (
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Drain is how --drain went.
type Drain struct {
	// Nodes counts those that it selects, and Drained those of them that have left.
	Nodes   int `json:"nodes"`
	Drained int `json:"drained"`
	AtOnce  int `json:"atOnce,omitzero"`
	// Seconds is when the pods of the last one ran again. It is nil if they do not, and after a single loop.
	Seconds   *float64 `json:"seconds,omitempty"`
	PeakNodes int      `json:"peakNodes"`
	// Workloads are those that lost pods, the worst off first.
	Workloads []controllers.Availability `json:"workloads"`
}

// upgrade is the nodes of --drain. All are cordoned at the start, so that no pod has to move twice, and then they take turns.
type upgrade struct {
	all, waiting []*drain
	underWay     []*drainTurn
	lastEnd      time.Duration
	peakNodes    int
}

// drainTurn lasts until its node has left, and its pods run again.
type drainTurn struct {
	node    string
	awaited []controllers.Replacement
}

func (s *Simulation) queueDrain(d *drain) {
	d.waits = true
	s.upgrade.all = append(s.upgrade.all, d)
	s.upgrade.waiting = append(s.upgrade.waiting, d)
}

// beginNextDrains reports whether any node has got its turn.
func (s *Simulation) beginNextDrains() (begun bool) {
	u := &s.upgrade
	before := len(u.underWay)
	u.underWay = slices.DeleteFunc(u.underWay, s.isOver)
	if len(u.underWay) < before {
		u.lastEnd = s.now
	}

	atOnce := s.history.Source().DrainAtOnce
	if atOnce == 0 || !s.options.UntilStable {
		atOnce = len(u.all)
	}
	for len(u.waiting) > 0 && len(u.underWay) < atOnce {
		d := u.waiting[0]
		u.waiting = u.waiting[1:]
		d.waits = false
		d.turn = &drainTurn{node: d.node.Name}
		u.underWay = append(u.underWay, d.turn)
		s.listPodsToEvict(d)
		begun = true
	}
	return begun
}

func (s *Simulation) isOver(turn *drainTurn) bool {
	if s.cluster.Nodes.Named(turn.node) != nil {
		return false
	}
	turn.awaited = slices.DeleteFunc(turn.awaited, controllers.Replacement.Runs)
	return len(turn.awaited) == 0
}

func (s *Simulation) awaitReplacement(d *drain, pod *v1.Pod) {
	if d.turn == nil {
		return
	}
	if replacement, comes := s.plane.controllers.AwaitReplacement(pod); comes {
		d.turn.awaited = append(d.turn.awaited, replacement)
	}
}

// notePeak is called before nodes go, and at the end.
func (s *Simulation) notePeak() {
	s.upgrade.peakNodes = max(s.upgrade.peakNodes, s.cluster.Nodes.Len())
}

func (s *Simulation) accountDrain(context.Context) error {
	u := &s.upgrade
	if len(u.all) == 0 {
		return nil
	}
	s.notePeak()
	record := &Drain{Nodes: len(u.all), AtOnce: s.history.Source().DrainAtOnce, PeakNodes: u.peakNodes, Workloads: s.plane.controllers.LeastAvailable()}
	for _, d := range u.all {
		if s.cluster.Nodes.Named(d.node.Name) == nil {
			record.Drained++
		}
	}
	if s.options.UntilStable && len(u.waiting)+len(u.underWay) == 0 {
		record.Seconds = new(u.lastEnd.Seconds())
	}
	s.history.Drain = record
	s.doubtStalledDrain()
	return nil
}

// doubtStalledDrain is there because what holds a drain up need not be a failure by itself, such as a scheduling gate.
func (s *Simulation) doubtStalledDrain() {
	u := &s.upgrade
	if !s.AtRest() || len(u.waiting) == 0 {
		return
	}
	turn := u.underWay[0]
	cause := turn.node + " does not become empty"
	if s.cluster.Nodes.Named(turn.node) == nil {
		cause = "a pod of " + turn.awaited[0].Workload() + " does not run again"
	}
	s.history.Diagnostics.Add(diag.NotSimulated.New(diag.Flag("drain-at-once"),
		"the drain never gets to %s, since %s", words.Count(len(u.waiting), "more node"), cause))
}
