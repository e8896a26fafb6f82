package timeline

import (
	"context"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/limits"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// flapsToStop is how often the groups have to grow back to the same sizes.
const flapsToStop = 3

// settling is what a run keeps after its first rest.
type settling struct {
	// waiting pods did not run at that rest, and do not yet.
	waiting []*v1.Pod
	// regrowths counts, by the sizes of all groups, the scale-ups that followed a removal. removed is how many nodes had gone at the last.
	regrowths map[string]int
	removed   int
}

// finishAndSettle completes the history up to the first rest, and then lets scale-down run its course.
func (s *Simulation) finishAndSettle(ctx context.Context) (*History, error) {
	goesOn := s.AtRest() && len(s.planTimes()) > 0
	if goesOn {
		if err := s.repeatLastLoopOnFork(ctx); err != nil {
			return nil, err
		}
	}
	first, err := s.finish(ctx)
	if err != nil || !s.AtRest() || len(first.ScaleDownUnknown) > 0 {
		return first, err
	}

	first.Settled = first
	if goesOn {
		first.Settled, err = s.settleDown(ctx)
	}
	if err != nil {
		return nil, err
	}
	first.undoneLater = first.Settled.Undone()
	first.ScaleDownUnknown = first.Settled.ScaleDownUnknown
	if len(first.ScaleDownUnknown) > 0 {
		first.Settled = nil
	} else if first.Settled.End != OutOfTime {
		first.Lasting = first.Settled.Ending
	}
	return first, nil
}

// repeatLastLoopOnFork is there because explanations try pods on the cluster as that loop saw it, and the cluster is about to change.
func (s *Simulation) repeatLastLoopOnFork(ctx context.Context) error {
	h := s.history
	if h.Last.Cluster != s.cluster {
		return nil
	}
	autoscaler, err := s.autoscaler.Fork(ctx)
	if err != nil {
		return err
	}
	view, err := autoscaler.View(s.moment)
	if err != nil {
		return err
	}
	h.Last, err = view.Decide(ctx, s.lastLoopState)
	return err
}

// settleDown goes on from the first rest, in a History of its own.
func (s *Simulation) settleDown(ctx context.Context) (*History, error) {
	first := s.history
	s.history = &History{
		Input: first.Input, Setup: first.Setup, Groups: first.Groups, First: first.First, Last: first.Last,
		Removed: slices.Clip(first.Removed), Totals: Totals{Seed: first.Seed, Elapsed: first.Elapsed}, schedulers: first.schedulers,
	}
	s.settling = settling{waiting: slices.Concat(first.Pods.Stuck(), s.strandedPods()), regrowths: map[string]int{}, removed: len(first.Removed)}
	s.plan = &untilSettled

	err := s.advanceClockOrSettle(ctx)
	for err == nil && !s.Done() {
		err = s.runSteps(ctx, s.plan.tick)
	}
	if limits.Exceeded(err) { // The first rest has its answer, which is not to be lost.
		s.history.ScaleDownUnknown = []string{"it takes more than the limit of work"}
		return s.history, nil
	}
	if err != nil {
		return nil, err
	}
	return s.finish(ctx)
}

// noteLatePods finds the pods that had to wait for a node to go.
func (s *Simulation) noteLatePods(context.Context) error {
	if s.tick.PodsBound == 0 {
		return nil
	}
	var late []*v1.Pod
	s.settling.waiting = slices.DeleteFunc(s.settling.waiting, func(was *v1.Pod) bool {
		is := s.cluster.Pods.Get(kube.NameOf(was))
		runs := is != nil && is.Spec.NodeName != "" && is.Spec.NodeName != was.Spec.NodeName
		if runs {
			late = append(late, is)
		}
		return runs
	})

	byWorkload := kube.ByWorkload(late)
	for _, workload := range kube.Workloads(late) {
		s.history.Late = append(s.history.Late, LatePods{Workload: workload, Pods: kube.Keys(byWorkload[workload]), Seconds: s.now.Seconds()})
	}
	return nil
}

// stopIfFlapping ends a run whose groups grow back, again and again, to sizes that they have had.
func (s *Simulation) stopIfFlapping(context.Context) error {
	h := s.history
	record := h.Last.FirstRound()
	if s.Done() || len(record.ScaleUps) == 0 || len(h.Removed) == s.settling.removed {
		return nil
	}
	s.settling.removed = len(h.Removed)
	sizes := fmt.Sprint(sizesOf(h.Last))
	s.settling.regrowths[sizes]++
	if s.settling.regrowths[sizes] < flapsToStop {
		return nil
	}

	group := record.ScaleUps[0].NodeGroup
	h.End = Flapping
	h.StillChanging = "a node of " + group + " is added and removed again and again"
	_, asking := record.Layout().Split(record.Pending.NonTriggering)
	s.addProblems(ProblemFlapping, asking, kube.Workload, func([]*v1.Pod) string {
		return fmt.Sprintf("%s grows, and scale-down then removes a node again; the run stops after %s", group, words.Count(flapsToStop, "round"))
	})
	return nil
}

func sizesOf(record *decision.Record) map[string]int {
	sizes := make(map[string]int, len(record.Groups))
	for _, group := range record.Groups {
		sizes[group.ID] = group.NewSize
	}
	return sizes
}
