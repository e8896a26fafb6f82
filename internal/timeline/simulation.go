package timeline

import (
	"cmp"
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

// Simulation is a run that its caller advances, and may drop at any point.
type Simulation struct {
	history *History
	options *decision.Options
	// cluster is nil as long as nothing needs to change the input's.
	cluster *cluster
	groups  []*nodeGroup
	// arrivals are the nodes on their way, in the order in which they were asked for.
	arrivals []arrival
	drains   []*drain
	// shapeDiagnostics are about templates that differ from the nodes that arrive.
	shapeDiagnostics diag.List

	// autoscaler has read the cluster, and loops share it until it is outdated or the cluster changes.
	autoscaler *decision.Autoscaler
	outdated   bool
	state      decision.State
	// start is the input's time, and next the time since then of the next tick.
	start time.Time
	next  time.Duration
	tick  Tick
	done  bool
	used  usage
}

// Start applies the disruptions, and runs nothing yet. The options must be complete.
func Start(ctx context.Context, input decision.Input, workloads Workloads, options decision.Options) (_ *Simulation, err error) {
	s := &Simulation{
		history: &History{Input: input, Workloads: workloads, Answers: workloads.answers, Totals: Totals{Seed: options.Seed}},
		options: &options, state: decision.FirstState(options.Seed), start: input.Now,
	}
	s.used = newUsage(&input, options.Runs)
	input.Cluster.Pods = workloads.edited(input.Cluster.Pods)
	input.Injected = workloads.withBuffers(input.Injected, workloads.source.BufferPods)
	s.autoscaler, err = decision.New(ctx, input, options)
	if err != nil {
		return nil, err
	}
	s.history.Groups = s.autoscaler.Groups()
	for _, group := range s.history.Groups {
		s.groups = append(s.groups, newNodeGroup(group, &input.Cluster, options.NodeBootTime))
	}
	for _, answer := range workloads.answers {
		s.addLoop(answer.ScaleUps, answer.Options)
	}
	disruptions := workloads.source.Disruptions
	if !options.UntilStable && disruptions.empty() {
		return s, nil
	}
	if s.start.IsZero() {
		s.start = kube.Newest(input.Cluster.Nodes, input.Cluster.Pods)
	}
	input.Cluster.Pods = disruptions.withoutNominations(&input.Cluster)
	s.cluster, err = newCluster(ctx, input, workloads, &options, &s.tick)
	if err != nil {
		return nil, err
	}
	s.outdated = true
	if workloads.detached {
		s.history.Diagnostics.Add(diag.NotSimulated.New(diag.Subject{Kind: "Field", Name: "Input.Cluster.Pods"},
			"pods were added to the scenario's input or removed from it, so its workloads' controllers do not act"))
	}
	if err := s.disrupt(disruptions); err != nil {
		return nil, err
	}
	s.expectUpcomingNodes()
	return s, nil
}

// Done reports whether the run has ended: after its one loop, at rest, or at the limit of simulated time.
func (s *Simulation) Done() bool { return s.done }

// Tick runs the next tick in which something can change, and returns its decision.
func (s *Simulation) Tick(ctx context.Context) (*decision.Record, error) {
	now := s.next
	// 1. Nodes that are due arrive, and 2. controllers act and the scheduler binds.
	if err := s.advanceCluster(ctx, now); err != nil {
		return nil, err
	}
	// 3. The autoscaler runs one loop.
	record, err := s.decide(ctx, now)
	if err != nil {
		return nil, err
	}
	if err := s.chargeLoop(record, now); err != nil {
		return nil, err
	}
	s.history.First = cmp.Or(s.history.First, record.FirstRound())
	s.history.Last = record
	for _, round := range record.Rounds() {
		s.addLoop(round.ScaleUps, round.Options)
	}
	s.history.Diagnostics.AddNew(record.Diagnostics...)
	s.done = !s.options.UntilStable
	if s.done {
		return record, nil
	}
	for _, round := range record.Rounds() {
		s.expectRequestedNodes(round.ScaleUps, now)
	}
	s.endTick(record, now)
	return record, nil
}

func (s *Simulation) advanceCluster(ctx context.Context, now time.Duration) error {
	if s.cluster == nil {
		return nil
	}
	if !s.options.UntilStable { // The controllers take one step, and nothing is bound.
		s.evict()
		s.removeDrainedNodes()
		return s.cluster.stepControllers(ctx)
	}
	if err := s.arrive(ctx, now); err != nil {
		return err
	}
	for {
		before := s.cluster.changes
		s.evict()
		if err := cmp.Or(s.cluster.stepControllers(ctx), s.cluster.bind(ctx)); err != nil {
			return err
		}
		if s.cluster.changes == before && !s.cluster.controllers.MarkReady() && !s.removeDrainedNodes() {
			return nil
		}
	}
}

func (s *Simulation) decide(ctx context.Context, now time.Duration) (record *decision.Record, err error) {
	if s.outdated || s.tick.changedCluster() {
		input := s.history.Input
		input.Cluster = s.cluster.binder.Cluster()
		input.Injected = s.cluster.stillInjected(input.Injected)
		input.Now = s.start.Add(now)
		buffers, err := s.cluster.bufferPods()
		if err != nil {
			return nil, err
		}
		input.Injected = s.history.Workloads.withBuffers(input.Injected, buffers)
		input.NodeGroups = make([]decision.NodeGroup, len(s.groups))
		input.NodeGroupInfos = make(map[string]decision.NodeGroupInfo, len(s.groups))
		s.state.Added = map[string]int{}
		for i, g := range s.groups {
			input.NodeGroups[i] = decision.Resize(g.given.Source, g.given.MaxSize, g.size)
			input.NodeGroupInfos[g.given.ID] = g.currentInfo()
			if g.requested > 0 {
				s.state.Added[g.given.ID] = g.requested
			}
		}
		if s.history.First == nil { // Start's reading may have warned of pods that are bound by now.
			s.autoscaler, err = decision.New(ctx, input, *s.options)
		} else {
			s.autoscaler, err = s.autoscaler.Reread(ctx, input)
		}
		if err != nil {
			return nil, err
		}
		s.outdated = false
	}
	record, err = s.autoscaler.Decide(ctx, s.state)
	if err == nil {
		s.state = record.Next
	}
	return record, err
}

// endTick notes what happened, and finds the next tick in which something can.
func (s *Simulation) endTick(record *decision.Record, now time.Duration) {
	h := s.history
	interval := max(s.options.ScanInterval, shortestInterval)
	s.tick.Seconds = now.Seconds()
	s.tick.Nodes = len(record.Input.Cluster.Nodes)
	s.tick.PendingPods = realPending(record)
	if now == 0 || s.tick.changedCluster() || len(s.tick.Requested) > 0 {
		h.Ticks = append(h.Ticks, s.tick)
		h.Elapsed = now
	}
	s.tick = Tick{}

	var due []time.Duration
	// While nodes boot, each loop places the pods in another order, and may find that some do not fit.
	if len(record.FirstRound().ScaleUps) > 0 || len(s.arrivals) > 0 && len(record.Pending.Groups) > 1 && slices.ContainsFunc(record.Groups, mayGrow) {
		due = append(due, now)
	}
	for _, a := range s.arrivals {
		due = append(due, a.due)
	}
	tooYoung := record.Pending.Ignored[decision.IgnoredTooYoung]
	for _, pod := range tooYoung {
		delay, _ := decision.ScaleUpDelay(s.options, pod)
		due = append(due, pod.CreationTimestamp.Add(delay).Sub(s.start))
		s.outdated = true
	}
	s.done = len(due) == 0
	if s.done {
		return
	}
	ticks := (max(1, slices.Min(due)-now)-1)/interval + 1
	s.next = now + ticks*interval
	if ticks > (s.options.MaxSimulatedTime-now)/interval {
		h.StillChanging = s.describeChange(tooYoung)
		s.done = true
		h.Diagnostics.Add(diag.NotAtRest.New(diag.Flag("max-simulated-time"),
			"the cluster is not at rest after %s of simulated time (--max-simulated-time): %s", s.options.MaxSimulatedTime, h.StillChanging))
	}
}

func mayGrow(group *decision.Group) bool { return group.NewSize < group.MaxSize }

func (s *Simulation) describeChange(tooYoung []*v1.Pod) string {
	var changes []string
	for _, g := range s.groups {
		if slices.ContainsFunc(s.arrivals, func(a arrival) bool { return a.group == g }) {
			changes = append(changes, fmt.Sprintf("%s has nodes on their way, having grown by %d", g.given.ID, g.added))
		}
	}
	if len(tooYoung) > 0 {
		changes = append(changes, kube.Workload(tooYoung[0])+" waits for its scale-up delay")
	}
	return words.Some(changes, 3)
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
