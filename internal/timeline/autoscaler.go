package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// runAutoscaler runs one loop, and adds it to the history.
func (s *Simulation) runAutoscaler(ctx context.Context) error {
	record, err := s.view.Decide(ctx, s.loopState)
	if err != nil {
		return err
	}
	s.lastLoopState = s.loopState
	s.loopState = record.Next
	if err := s.chargeLoop(record, s.now); err != nil {
		return err
	}

	s.history.First = cmp.Or(s.history.First, record.FirstRound())
	s.history.Last = record
	for _, round := range record.Rounds() {
		s.addLoop(round.ScaleUps, round.Options)
	}
	s.history.Diagnostics.AddNew(record.Diagnostics...)
	return nil
}

// viewCluster shows the autoscaler the cluster as it is now, unless the last view still holds.
func (s *Simulation) viewCluster(ctx context.Context) error {
	if !s.viewOutdated && s.viewedAt == s.cluster.Version() && len(s.tick.Failed) == 0 {
		return nil
	}
	err := s.updateMoment()
	if err != nil {
		return err
	}
	s.loopState.Added = map[string]int{}
	for _, g := range s.groups {
		if g.requested > 0 {
			s.loopState.Added[g.given.ID] = g.requested
		}
	}

	autoscaler := s.autoscaler
	// After the run, explanations try pods on the cluster as the first loop saw it. So that loop gets a fork.
	if s.history.First == nil {
		autoscaler, err = s.autoscaler.Fork(ctx)
		if err != nil {
			return err
		}
	}
	s.view, err = autoscaler.View(s.moment)
	s.viewedAt = s.cluster.Version()
	s.viewOutdated = false
	return err
}

// expireViewIfAging is for pods and nodes that the autoscaler treats otherwise as they get older, even if the cluster stays as it is.
func (s *Simulation) expireViewIfAging(context.Context) error {
	last := s.history.Last
	hasStartingNodes := func(group *decision.Group) bool { return len(group.Starting) > 0 }
	podsAge := len(last.Pending.Ignored[decision.IgnoredTooYoung]) > 0
	nodesAge := len(s.takenForStarting()) > 0 || s.down.planner != nil && slices.ContainsFunc(last.Groups, hasStartingNodes)
	if podsAge || nodesAge {
		s.viewOutdated = true
	}
	return nil
}

// updateMoment writes over the last one's node groups, which its View no longer reads.
func (s *Simulation) updateMoment() error {
	buffers, err := s.bufferPods()
	if err != nil {
		return err
	}
	m := &s.moment
	m.Now = s.clock()
	m.Stopped = s.process.stopped
	m.Injected = s.history.Setup.withBuffers(s.plane.stillInjected(s.history.Input.Injected), buffers)
	m.LacksScheduler = s.history.lacksScheduler

	if m.NodeGroupInfos == nil {
		m.NodeGroups = make([]decision.NodeGroup, len(s.groups))
		m.NodeGroupInfos = make(map[string]decision.NodeGroupInfo, len(s.groups))
	}
	for i, g := range s.groups {
		m.NodeGroups[i] = g.atCurrentSize()
		m.NodeGroupInfos[g.given.ID] = g.currentInfo()
	}
	return nil
}

// warnOfShortSalvo is for a single loop, after which the pods that the salvo left wait.
func (s *Simulation) warnOfShortSalvo(context.Context) error {
	if last := s.history.Last; last.SalvoCutShort {
		id := last.Chosen.NodeGroup
		s.history.Diagnostics.AddNew(diag.Simulated.New(diag.NodeGroup(id), "the salvo ends after the scale-up of %s, because its pods did not all find room "+
			"when the autoscaler placed them on the new nodes; the next loop goes on", id))
	}
	return nil
}

func (s *Simulation) addLoop(scaleUps []decision.ScaleUp, options []decision.Option) {
	if options == nil {
		options = []decision.Option{} // It is a list in the result.
	}
	if len(scaleUps) > 0 {
		s.history.Loops = append(s.history.Loops, Loop{scaleUps, options})
	}
	for _, up := range scaleUps {
		s.group(up.NodeGroup).added += up.NewSize - up.CurrentSize
	}
}
