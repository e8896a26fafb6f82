package timeline

import (
	"context"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// step is one part of a tick.
type step func(*Simulation, context.Context) error

// tickOverTime is repeated until the cluster is at rest.
var tickOverTime = []step{
	(*Simulation).addDueNodes,
	(*Simulation).settle,
	(*Simulation).viewCluster,
	(*Simulation).runAutoscaler,
	(*Simulation).requestNodes,
	(*Simulation).recordTick,
	(*Simulation).scheduleNextTick,
}

// oneLoop is all of a run in which no node arrives and no pod is bound.
var oneLoop = []step{
	(*Simulation).runAutoscaler,
	(*Simulation).stop,
}

// oneLoopAfterDisruptions lets drains and the controllers take one step first.
var oneLoopAfterDisruptions = []step{
	(*Simulation).actOnDisruptions,
	(*Simulation).viewCluster,
	(*Simulation).runAutoscaler,
	(*Simulation).stop,
}

// Tick runs the next tick in which something can change, and returns its decision.
func (s *Simulation) Tick(ctx context.Context) (*decision.Record, error) {
	for _, step := range s.steps {
		if err := step(s, ctx); err != nil {
			return nil, err
		}
	}
	return s.history.Last, nil
}

func (s *Simulation) addDueNodes(ctx context.Context) error {
	return s.arrive(ctx, s.now)
}

// settle lets drains, the controllers and the scheduler act in turn, until none has anything left to do.
func (s *Simulation) settle(ctx context.Context) error {
	for {
		before := s.cluster.Version()
		s.evict()
		if err := s.stepControllers(ctx); err != nil {
			return err
		}
		if err := s.bindPods(ctx); err != nil {
			return err
		}
		if s.cluster.Version() != before {
			continue
		}

		// A pod is ready only once all others have been tried, and a drained node goes last.
		if s.plane.controllers.MarkReady() {
			continue
		}
		if !s.removeDrainedNodes() {
			return nil
		}
	}
}

// actOnDisruptions drains what it can and gives the controllers one step.
func (s *Simulation) actOnDisruptions(ctx context.Context) error {
	s.evict()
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

func (s *Simulation) stop(context.Context) error {
	s.done = true
	return nil
}
