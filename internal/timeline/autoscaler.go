package timeline

import (
	"cmp"
	"context"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// runAutoscaler runs one loop, and adds it to the history.
func (s *Simulation) runAutoscaler(ctx context.Context) error {
	if s.outdated || s.tick.changedCluster() {
		if err := s.showCluster(ctx); err != nil {
			return err
		}
	}
	record, err := s.autoscaler.Decide(ctx, s.state)
	if err != nil {
		return err
	}
	s.state = record.Next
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

// showCluster has the autoscaler read the cluster as it is now.
func (s *Simulation) showCluster(ctx context.Context) error {
	input, err := s.currentInput()
	if err != nil {
		return err
	}
	s.state.Added = map[string]int{}
	for _, g := range s.groups {
		if g.requested > 0 {
			s.state.Added[g.given.ID] = g.requested
		}
	}

	if s.history.First == nil { // Start's reading may have warned of pods that are bound by now.
		s.autoscaler, err = decision.New(ctx, input, *s.options)
	} else {
		s.autoscaler, err = s.autoscaler.Reread(ctx, input)
	}
	s.outdated = false
	return err
}

func (s *Simulation) currentInput() (decision.Input, error) {
	input := s.history.Input
	input.Cluster = s.cluster.binder.Cluster()
	input.Injected = s.cluster.stillInjected(input.Injected)
	input.Now = s.start.Add(s.now)

	buffers, err := s.cluster.bufferPods()
	if err != nil {
		return input, err
	}
	input.Injected = s.history.Workloads.withBuffers(input.Injected, buffers)

	input.NodeGroups = make([]decision.NodeGroup, len(s.groups))
	input.NodeGroupInfos = make(map[string]decision.NodeGroupInfo, len(s.groups))
	for i, g := range s.groups {
		input.NodeGroups[i] = decision.Resize(g.given.Source, g.given.MaxSize, g.size)
		input.NodeGroupInfos[g.given.ID] = g.currentInfo()
	}
	return input, nil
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
