package timeline

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Batch is how the Jobs went, in a run in which their pods finish.
type Batch struct {
	Finished int `json:"finishedJobs"`
	// Unfinished Jobs have failed, or have work left at the end.
	Unfinished []string `json:"unfinishedJobs"`
	// Seconds is when the last pod finished.
	Seconds float64 `json:"seconds"`
	// NodeHours are those of all nodes until then. In NodeHoursByGroup, a node of no group is under the empty name.
	NodeHours        float64            `json:"nodeHours"`
	NodeHoursByGroup map[string]float64 `json:"nodeHoursByGroup"`
	// Cost is nil if some of those nodes have no price.
	Cost *float64 `json:"cost,omitempty"`
}

// jobs is what a run keeps for that.
type jobs struct {
	finish bool
	// turns is nil if no Job is queued.
	turns *queueing.Turns
	// counts has an entry for each time at which the nodes changed.
	counts []nodeCount
}

type nodeCount struct {
	since   time.Duration
	byGroup map[string]int
}

func (s *Simulation) letJobsFinish(ctx context.Context) (err error) {
	source := s.history.Source()
	s.jobs.finish = source.Workloads != nil && source.Workloads.JobTime() > 0
	if s.jobs.finish {
		s.jobs.turns, err = source.Queues.Turns(ctx)
	}
	return err
}

// admitWaitingJobs gives them the quota of the pods that have finished.
func (s *Simulation) admitWaitingJobs(ctx context.Context) error {
	needed := s.plane.controllers.ShrunkJobs()
	if len(needed) == 0 || s.jobs.turns == nil {
		return nil
	}
	admitted, err := s.jobs.turns.Advance(ctx, needed, s.now, &s.history.Diagnostics)
	for _, job := range admitted {
		s.plane.controllers.Resume(job)
	}
	return err
}

func (s *Simulation) countNodesForJobs(context.Context) error {
	if !s.jobs.finish {
		return nil
	}
	byGroup := map[string]int{"": s.cluster.Nodes.Len()}
	for _, g := range s.groups {
		nodes := len(g.info.Members) + len(g.arrived)
		byGroup[g.given.ID] = nodes
		byGroup[""] -= nodes
	}
	if last := len(s.jobs.counts) - 1; last < 0 || !maps.Equal(s.jobs.counts[last].byGroup, byGroup) {
		s.jobs.counts = append(s.jobs.counts, nodeCount{s.now, byGroup})
	}
	return nil
}

func (s *Simulation) accountJobs(context.Context) error {
	if !s.jobs.finish {
		return nil
	}
	h := s.history
	ends := s.plane.controllers.JobEnds()
	h.Batch = &Batch{Finished: ends.Finished, Unfinished: ends.Unfinished, Seconds: ends.Last.Seconds()}
	s.priceBatch(s.jobs.nodeHoursUntil(ends.Last))

	if turns := s.jobs.turns; turns != nil {
		h.Queues = turns.Admission()
		waiting := turns.Waiting()
		h.Batch.Unfinished = append(h.Batch.Unfinished, waiting...)
		if len(waiting) > 0 && s.AtRest() {
			h.Diagnostics.Add(diag.AdmissionOpen.About(diag.Each(diag.Workload, waiting),
				"no Job is left to finish, and there is still no quota for %s", words.Some(waiting, 3)))
		}
	}
	if h.Batch.Finished+len(h.Batch.Unfinished) == 0 {
		h.Diagnostics.Add(diag.NoEffect.New(diag.Flag("job-time"), "--job-time has no effect: no Job has pods to run"))
	}
	return nil
}

func (j *jobs) nodeHoursUntil(end time.Duration) map[string]float64 {
	hours := map[string]float64{}
	for _, count := range slices.Backward(j.counts) {
		if count.since >= end {
			continue
		}
		for group, nodes := range count.byGroup {
			if nodes > 0 {
				hours[group] += float64(nodes) * (end - count.since).Hours()
			}
		}
		end = count.since
	}
	return hours
}

func (s *Simulation) priceBatch(hours map[string]float64) {
	round := func(value float64) float64 { return math.Round(value*1e4) / 1e4 }
	batch := s.history.Batch
	batch.NodeHoursByGroup = map[string]float64{}
	total := 0.0
	cost := 0.0
	priced := len(hours) > 0
	for _, id := range slices.Sorted(maps.Keys(hours)) {
		batch.NodeHoursByGroup[id] = round(hours[id])
		total += hours[id]
		if g := s.group(id); g != nil && g.info.PricePerHour != nil {
			cost += hours[id] * *g.info.PricePerHour
		} else {
			priced = false
		}
	}
	batch.NodeHours = round(total)
	if priced {
		batch.Cost = new(round(cost))
	}
}
