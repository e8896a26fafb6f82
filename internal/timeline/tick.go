package timeline

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/progress"
)

// step is one part of a run.
type step func(*Simulation, context.Context) error

// plan is what a run does: once at its start, in each tick, and once at its end.
type plan struct {
	start, tick, finish []step
	// review follows each tick, and only warns. The trials of fixes leave it out.
	review []step
}

// tickOverTime is what happens in one scan interval. overTime and untilSettled add the steps that record it and move the clock.
var tickOverTime = []step{
	// What has happened since the last tick.
	(*Simulation).applyLastScaleDownPlan,
	(*Simulation).reconcileBetweenTicks,
	(*Simulation).addDueNodesAndBind,

	// Pods are evicted, replaced and bound.
	(*Simulation).evictForNoExecuteTaints,
	(*Simulation).beginOrGiveUpScaleDownDrains,
	(*Simulation).reconcile,

	// The autoscaler's loop.
	(*Simulation).watchAutoscalerPods,
	(*Simulation).expireBookings,
	(*Simulation).viewCluster,
	(*Simulation).runAutoscaler,
	(*Simulation).planScaleDown,
	(*Simulation).requestNodes,
	(*Simulation).expireViewIfAging,

	(*Simulation).countNodesForJobs,
	(*Simulation).showProgress,
}

// overTime repeats its tick until the cluster first comes to rest.
var overTime = plan{
	start: []step{
		(*Simulation).withdrawEarlyPods,
		(*Simulation).startControlPlane,
		(*Simulation).letPodsStart,
		(*Simulation).addProvisionedJobPods,
		(*Simulation).deleteNamedPods,
		(*Simulation).letJobsFinish,
		(*Simulation).findBegunDrains,
		(*Simulation).disrupt,
		(*Simulation).expectUpcomingNodes,
		(*Simulation).startScaleDown,
	},
	tick:   slices.Concat(tickOverTime, []step{(*Simulation).recordTick, (*Simulation).advanceClockOrRest}),
	review: []step{(*Simulation).compareShapes},
	finish: []step{
		(*Simulation).classifyBoundPods,
		(*Simulation).deferUnboundPods,
		(*Simulation).countEmptyNodes,
		(*Simulation).findUnstartedPods,
		(*Simulation).doubtEmptiedGroups,
		(*Simulation).accountDrain,
		(*Simulation).accountJobs,
	},
}

// untilSettled goes on from there, until scale-down has nothing left to do either.
var untilSettled = plan{
	tick: slices.Concat(tickOverTime, []step{
		(*Simulation).noteLatePods,
		(*Simulation).recordTick,
		(*Simulation).advanceClockOrSettle,
		(*Simulation).stopIfFlapping,
	}),
	finish: []step{
		(*Simulation).classifyBoundPods,
		(*Simulation).deferUnboundPods,
		(*Simulation).countEmptyNodes,
		(*Simulation).findUnstartedPods,
	},
}

// oneLoop is a run in which no node arrives and no pod is bound. It decides on the view that Start took.
var oneLoop = plan{
	tick:   []step{(*Simulation).runAutoscaler, (*Simulation).stop},
	review: []step{(*Simulation).warnOfShortSalvo, (*Simulation).compareShapes, (*Simulation).compareNodeCounts},
	finish: []step{(*Simulation).accountProvisionedJobPods},
}

// oneLoopAfterDisruptions lets drains and the controllers take one step first.
var oneLoopAfterDisruptions = plan{
	start:  []step{(*Simulation).startControlPlane, (*Simulation).disrupt, (*Simulation).backOffAtOnce},
	tick:   []step{(*Simulation).actOnDisruptions, (*Simulation).viewCluster, (*Simulation).runAutoscaler, (*Simulation).stop},
	review: append([]step{(*Simulation).doubtStoppedAutoscaler}, oneLoop.review...),
	finish: append([]step{(*Simulation).accountDrain}, oneLoop.finish...),
}

func planFor(options *decision.Options, disruptions Disruptions) *plan {
	switch {
	case options.UntilStable:
		return &overTime
	case disruptions.empty():
		return &oneLoop
	}
	return &oneLoopAfterDisruptions
}

func (s *Simulation) runSteps(ctx context.Context, steps []step) error {
	for _, step := range steps {
		if err := step(s, ctx); err != nil {
			return err
		}
	}
	return nil
}

// Tick is for a caller that advances a run itself, such as the trial of a fix. It runs the next
// tick in which something can change, without the steps of review, and returns its decision.
func (s *Simulation) Tick(ctx context.Context) (*decision.Record, error) {
	if err := s.runSteps(ctx, s.plan.tick); err != nil {
		return nil, err
	}
	return s.history.Last, nil
}

// reconcile lets drains, the queues, the controllers, the volumes and the scheduler act in turn, until none has anything left to do.
func (s *Simulation) reconcile(ctx context.Context) error {
	for {
		before := s.cluster.Version()
		s.evictForDrains()
		if err := s.admitWaitingJobs(ctx); err != nil {
			return err
		}
		if err := s.stepControllers(ctx); err != nil {
			return err
		}
		s.plane.volumes.Step()
		if err := s.bindPods(ctx); err != nil {
			return err
		}
		if s.cluster.Version() != before {
			continue
		}

		// Pods become ready only when no more can be created or bound. Drained nodes are removed only after that.
		if s.plane.controllers.MarkReady(s.now) {
			continue
		}
		if !s.removeDrainedNodes() && !s.beginNextDrains() {
			return nil
		}
	}
}

// actOnDisruptions drains what it can and gives the controllers one step.
// An outage first evicts its pods without waiting for their tolerations, so that the one loop sees their replacements.
func (s *Simulation) actOnDisruptions(ctx context.Context) error {
	if len(s.history.Source().Outage) > 0 {
		s.evictUntil(never)
	}
	s.evictForDrains()
	s.removeDrainedNodes()
	return s.stepControllers(ctx)
}

// requestNodes asks the cloud for what the autoscaler has just decided on.
func (s *Simulation) requestNodes(context.Context) error {
	for _, round := range s.history.Last.Rounds() {
		s.expectRequestedNodes(round.ScaleUps, s.now)
	}
	return nil
}

func (s *Simulation) showProgress(ctx context.Context) error {
	if meter := progress.Of(ctx); meter != nil {
		meter.Tick(s.now, realPending(s.history.Last))
	}
	return nil
}

func (s *Simulation) stop(context.Context) error {
	s.history.End = AfterOneLoop
	return nil
}
