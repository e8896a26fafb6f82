package timeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// A real loop takes about this long, and with no bound the loops during one boot could be countless.
const shortestInterval = time.Second

func (s *Simulation) interval() time.Duration { return max(s.options.ScanInterval, shortestInterval) }

// clock is the time of the tick that runs.
func (s *Simulation) clock() time.Time { return s.start.Add(s.now) }

// plus stops short of an overflow.
func plus(at, wait time.Duration) time.Duration { return at + min(wait, never-at) }

// advanceClockOrRest moves the clock to the next tick in which something can happen. The timers of scale-down alone do not keep the run going.
func (s *Simulation) advanceClockOrRest(context.Context) error {
	due := s.dueTimes()
	if len(due) == 0 {
		s.history.End = AtRest
		return nil
	}
	if !s.advanceClock(append(due, s.planTimes()...)) {
		s.runOutOfTime(diag.NotAtRest)
	}
	return nil
}

// advanceClockOrSettle waits for those timers too. A node that nothing would try again within the simulated time is taken to stay.
func (s *Simulation) advanceClockOrSettle(context.Context) error {
	due := s.dueTimes()
	if s.advanceClock(append(due, s.planTimes()...)) {
		return nil
	}
	nodesAreToGo := len(s.down.plan.Removals) > 0 || s.down.plan.Waiting > 0
	if len(due) > 0 || nodesAreToGo || s.awaitsBookings() {
		s.runOutOfTime(diag.NotSettled)
	} else {
		s.history.End = AtRest
	}
	return nil
}

// advanceClock moves to the first tick at or after the earliest due time.
// It returns false if nothing is due, or if that tick is past --max-simulated-time.
func (s *Simulation) advanceClock(due []time.Duration) bool {
	if len(due) == 0 {
		return false
	}
	wait := max(1, slices.Min(due)-s.now)
	ticks := (wait-1)/s.interval() + 1
	if ticks > (s.options.MaxSimulatedTime-s.now)/s.interval() {
		return false
	}
	s.now += ticks * s.interval()
	return true
}

func (s *Simulation) runOutOfTime(kind *diag.Kind) {
	h := s.history
	h.End = OutOfTime
	h.StillChanging = s.describeChange()
	h.Diagnostics.Add(kind.New(diag.Flag("max-simulated-time"),
		"the cluster is not at rest after %s of simulated time (--max-simulated-time): %s", s.options.MaxSimulatedTime, h.StillChanging))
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
func (s *Simulation) dueTimes() []time.Duration {
	due := slices.Concat(s.nodeFailureTimes(), s.removalTimes())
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
	if next, found := s.nextPodEvent(); found {
		due = append(due, next)
	}
	for _, pod := range record.Pending.Ignored[decision.IgnoredTooYoung] {
		delay, _ := decision.ScaleUpDelay(s.options, pod)
		due = append(due, pod.CreationTimestamp.Add(delay).Sub(s.start))
	}
	return due
}

func mayGrow(group *decision.Group) bool { return group.NewSize < group.MaxSize }

func (s *Simulation) describeChange() string {
	var changes []string
	for _, g := range s.groups {
		if slices.ContainsFunc(s.arrivals, func(a arrival) bool { return a.group == g }) {
			changes = append(changes, fmt.Sprintf("%s has nodes on their way, having grown by %d", g.given.ID, g.added))
		}
	}
	if _, found := s.plane.controllers.NextReady(); found {
		changes = append(changes, "pods are still starting")
	}
	if _, found := s.plane.controllers.NextJobEnd(); found {
		changes = append(changes, "Jobs are still running")
	}
	if tooYoung := s.history.Last.Pending.Ignored[decision.IgnoredTooYoung]; len(tooYoung) > 0 {
		changes = append(changes, kube.Workload(tooYoung[0])+" waits for its scale-up delay")
	}
	changes = append(changes, s.describeNodeFailures()...)
	if going := len(s.down.removals) + len(s.down.plan.Removals) + s.down.plan.Waiting; going > 0 && len(changes) == 0 {
		changes = append(changes, "scale-down has yet to remove "+words.Count(going, "node"))
	}
	if s.awaitsBookings() && len(changes) == 0 {
		changes = append(changes, "a ProvisioningRequest's booking has yet to expire")
	}
	return words.Some(changes, 3)
}
