// Package scaledown is the second half of a loop of the Cluster Autoscaler: which nodes are unneeded, which of
// them go now, and why each other stays. A [Planner] reads the record of the loop's scale-up, and changes nothing.
package scaledown

import (
	"context"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Workloads is what the autoscaler reads beside nodes and pods.
type Workloads interface {
	OwnerOf(*v1.Pod) controllers.Owner
	BudgetsOf(*v1.Pod) []*controllers.Budget
	DisruptionsAllowed(*controllers.Budget) int
	// Revision grows whenever a budget may allow something else.
	Revision() int
	// TimeOf is when a run made or deleted a pod, since such a pod does not say.
	TimeOf(*v1.Pod) (time.Time, bool)
}

// Planner keeps the timers of one autoscaler from loop to loop. It is for one goroutine.
type Planner struct {
	options   *decision.Options
	flags     *decision.ScaleDownOptions
	release   releases.Release
	interval  time.Duration
	workloads Workloads

	nodes map[string]*node
	// present has the nodes of the last snapshot, by their number there, and groups the last record's groups.
	present []*node
	groups  []*group
	// unneeded are the last loop's.
	unneeded []*node
	delays   delays
	// loops counts the plans. version grows with each that finds the cluster changed.
	loops, version int
	seen           progress
}

// progress is how far the cluster and the controllers have come.
type progress struct{ cluster, workloads int }

// Moment is what a Planner is told beside the record.
type Moment struct {
	Now time.Time
	// Version is the cluster's.
	Version int
	// Removals are those under way.
	Removals []Removal
}

// Removal is a node that the autoscaler has chosen to take away.
type Removal struct {
	Node, NodeGroup string
	// Drains means that it has pods to move.
	Drains bool
}

// Plan is what one loop does about unneeded nodes.
type Plan struct {
	Removals []Removal
	// Taint and Untaint name the nodes that gain and lose the DeletionCandidateTaint.
	Taint, Untaint []string
	// Unseen is a kind of controller of which the input has none, if a node stays for want of one.
	Unseen string

	// Next is the time from which a loop may decide otherwise while the cluster stays as it is. It is nil if none will.
	Next *time.Time
	// Waiting counts the unneeded nodes that are yet to have their turn.
	Waiting int
}

// NewPlanner takes complete options, and the time between two loops.
func NewPlanner(options *decision.Options, interval time.Duration, workloads Workloads) *Planner {
	return &Planner{
		options: options, flags: &options.ScaleDown, release: releases.Of(options.AutoscalerVersion), interval: interval, workloads: workloads,
		nodes: map[string]*node{}, delays: newDelays(&options.ScaleDown),
	}
}

// loop is one call of Plan or Review.
type loop struct {
	*Planner
	Moment
	record *decision.Record
	plan   Plan

	// allowed has what is left of each budget that has been asked.
	allowed map[*controllers.Budget]int
	// reviews means that timers are left aside, and that the facts behind each reason are wanted.
	reviews bool
	// moving and staying are the pods of the node that is being tried.
	moving, staying []*scheduler.Resident
}

// Plan goes on from a loop's scale-up. The record's cluster must not have changed since.
func (p *Planner) Plan(ctx context.Context, record *decision.Record, moment Moment) (*Plan, error) {
	l := p.newLoop(record, moment)
	p.delays.noteScaleUps(record, moment.Now)
	if record.Halted != "" {
		p.ResetTimers()
		return &l.plan, nil
	}
	if record.FirstRound().Result == decision.ScaleUpSuccessful && !p.release.Has(releases.PlansAfterScaleUp) {
		l.wakeAt(moment.Now)
		return &l.plan, nil
	}

	// 1. Which nodes are used so little that they could go?
	l.readNodes()
	candidates := l.findEligible()
	// 2. Which of those have only pods that may move, and room for them elsewhere?
	if err := l.findUnneeded(ctx, candidates); err != nil {
		return nil, err
	}
	// 3. Which have been unneeded for long enough, and are not needed for a minimum?
	removable := l.findRemovable()
	// 4. How many of those may go at once?
	l.choose(removable)
	// 5. Keep new pods off the others.
	l.planSoftTaints()
	return &l.plan, nil
}

func (p *Planner) newLoop(record *decision.Record, moment Moment) *loop {
	p.loops++
	if now := (progress{moment.Version, p.workloads.Revision()}); now != p.seen {
		p.seen = now
		p.version++
	}
	return &loop{Planner: p, Moment: moment, record: record, allowed: map[*controllers.Budget]int{}}
}

// ResetTimers is for an autoscaler that restarts, or finds the cluster unhealthy.
func (p *Planner) ResetTimers() {
	for _, n := range p.unneeded {
		n.unneededSince = nil
	}
	p.unneeded = nil
}

// wakeAt asks for a loop at a time, or at the next one after it.
func (l *loop) wakeAt(at time.Time) {
	if l.plan.Next == nil || at.Before(*l.plan.Next) {
		l.plan.Next = &at
	}
}

// after is the first instant at which something has lasted strictly longer than a duration.
func after(since time.Time, duration time.Duration) time.Time {
	return since.Add(duration).Add(time.Nanosecond)
}
