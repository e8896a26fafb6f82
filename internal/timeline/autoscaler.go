package timeline

import (
	"cmp"
	"context"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// runAutoscaler runs one loop, and adds it to the history.
func (s *Simulation) runAutoscaler(ctx context.Context) error {
	record, err := s.view.Decide(ctx, s.state)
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

// viewCluster shows the autoscaler the cluster as it is now, unless the last view still holds.
func (s *Simulation) viewCluster(ctx context.Context) error {
	if !s.outdated && !s.tick.changedCluster() {
		return nil
	}
	moment, err := s.currentMoment()
	if err != nil {
		return err
	}
	s.state.Added = map[string]int{}
	for _, g := range s.groups {
		if g.requested > 0 {
			s.state.Added[g.given.ID] = g.requested
		}
	}

	autoscaler := s.autoscaler
	if s.history.First == nil { // Explanations try pods on the first loop's cluster, so that must stay as it is.
		autoscaler, err = decision.New(ctx, s.cluster.Fork(), &s.history.Input, *s.options)
		if err != nil {
			return err
		}
	}
	s.view, err = autoscaler.View(moment)
	s.outdated = false
	return err
}

func (s *Simulation) currentMoment() (decision.Moment, error) {
	buffers, err := s.bufferPods()
	if err != nil {
		return decision.Moment{}, err
	}
	injected := s.plane.stillInjected(s.history.Input.Injected)
	moment := decision.Moment{
		Now:            s.start.Add(s.now),
		Injected:       s.history.Workloads.withBuffers(injected, buffers),
		NodeGroups:     make([]decision.NodeGroup, len(s.groups)),
		NodeGroupInfos: make(map[string]decision.NodeGroupInfo, len(s.groups)),
	}
	for i, g := range s.groups {
		moment.NodeGroups[i] = decision.Resize(g.given.Source, g.given.MaxSize, g.size)
		moment.NodeGroupInfos[g.given.ID] = g.currentInfo()
	}
	return moment, nil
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
