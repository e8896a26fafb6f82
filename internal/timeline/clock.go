package timeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A real loop takes about this long, and with no bound the loops during one boot could be countless.
const shortestInterval = time.Second

// scheduleNextTick moves the clock to the next tick in which something can happen, or ends the run.
func (s *Simulation) scheduleNextTick(context.Context) error {
	h := s.history
	tooYoung := h.Last.Pending.Ignored[decision.IgnoredTooYoung]
	if len(tooYoung) > 0 { // They age, even if the cluster stays as it is.
		s.outdated = true
	}
	due := s.dueTimes(tooYoung)
	due = append(due, s.nodeFailureTimes()...)
	if len(due) == 0 {
		h.End = AtRest
		return nil
	}

	interval := max(s.options.ScanInterval, shortestInterval)
	wait := max(1, slices.Min(due)-s.now)
	ticks := (wait-1)/interval + 1
	ticksLeft := (s.options.MaxSimulatedTime - s.now) / interval
	if ticks <= ticksLeft {
		s.now += ticks * interval
		return nil
	}

	h.End = OutOfTime
	h.StillChanging = s.describeChange(tooYoung)
	h.Diagnostics.Add(diag.NotAtRest.New(diag.Flag("max-simulated-time"),
		"the cluster is not at rest after %s of simulated time (--max-simulated-time): %s", s.options.MaxSimulatedTime, h.StillChanging))
	return nil
}

// recordTick keeps the first tick, and those in which something happened.
func (s *Simulation) recordTick(context.Context) error {
	h := s.history
	s.tick.Seconds = s.now.Seconds()
	s.tick.Nodes = s.cluster.Nodes.Len()
	s.tick.PendingPods = realPending(h.Last)
	if s.now == 0 || s.tick.changedCluster() || len(s.tick.Requested) > 0 {
		h.Ticks = append(h.Ticks, s.tick)
		h.Elapsed = s.now
	}
	s.tick = Tick{}
	return nil
}

// dueTimes are those from which a tick may differ from this one.
func (s *Simulation) dueTimes(tooYoung []*v1.Pod) []time.Duration {
	var due []time.Duration
	record := s.history.Last
	grew := len(record.FirstRound().ScaleUps) > 0
	// While nodes boot, each loop places the pods in another order, and may find that some do not fit.
	mayReorder := len(s.arrivals) > 0 && len(record.Pending.Groups) > 1
	if grew || mayReorder && slices.ContainsFunc(record.Groups, mayGrow) {
		due = append(due, s.now)
	}
	for _, a := range s.arrivals {
		due = append(due, a.due)
	}
	if ready, found := s.plane.controllers.NextReady(); found {
		due = append(due, ready)
	}
	for _, pod := range tooYoung {
		delay, _ := decision.ScaleUpDelay(s.options, pod)
		due = append(due, pod.CreationTimestamp.Add(delay).Sub(s.start))
	}
	return due
}

func mayGrow(group *decision.Group) bool { return group.NewSize < group.MaxSize }

func (s *Simulation) describeChange(tooYoung []*v1.Pod) string {
	var changes []string
	for _, g := range s.groups {
		if slices.ContainsFunc(s.arrivals, func(a arrival) bool { return a.group == g }) {
			changes = append(changes, fmt.Sprintf("%s has nodes on their way, having grown by %d", g.given.ID, g.added))
		}
	}
	if _, found := s.plane.controllers.NextReady(); found {
		changes = append(changes, "pods are still starting")
	}
	if len(tooYoung) > 0 {
		changes = append(changes, kube.Workload(tooYoung[0])+" waits for its scale-up delay")
	}
	changes = append(changes, s.describeNodeFailures()...)
	return words.Some(changes, 3)
}
