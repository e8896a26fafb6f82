package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/limits"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// trial is a simulation of the input with some changes. It goes no further than it has to.
type trial struct {
	input   decision.Input
	setup   timeline.Setup
	options decision.Options
	// atOnce are the pods that a single loop places, if that is what the caller ran.
	atOnce sets.Set[string]

	// running is the run until rest, from its start until it is done.
	running *timeline.Simulation
	done    bool
	// Once it is at rest, groupOf has the group of each new node's pods, and pending the others by name and by workload.
	groupOf           map[string]string
	pending           map[string]bool
	pendingByWorkload map[string]int

	// sizes are the groups' after the latest loop.
	sizes map[string]int
	// added counts the nodes so far. unplaced counts the pods without a node, as the caller's own options would.
	added, unplaced int
	steps           int
}

// trialKey lets all stuck pods share a trial that changes no pod.
type trialKey struct {
	changes string
	stuck   *stuckPods
}

func keyOf(changes []change.Change, stuck *stuckPods) trialKey {
	if !slices.ContainsFunc(changes, change.Change.EditsPod) {
		stuck = nil
	}
	return trialKey{fmt.Sprintf("%#v", changes), stuck}
}

// try reports whether some changes place all the stuck pods. Once the allowance is spent, nothing new works.
func (s *search) try(ctx context.Context, stuck *stuckPods, changes []change.Change) (t *trial, works bool, err error) {
	key := keyOf(changes, stuck)
	t = s.trials[key]
	if t == nil {
		if s.allowance.spent() {
			return nil, false, nil
		}
		t = &trial{input: s.changedInput(changes), options: change.Options(*s.history.First.Flags, changes)}
		t.options.Engine = cmp.Or(s.scope.Engine, scheduler.Fast)
		t.setup = s.changedSetup(stuck, changes)
		s.trials[key] = t
		if !t.options.UntilStable {
			err = s.runOneLoop(ctx, t)
		}
	}
	for err == nil && !t.done && s.allowance.left > -overdraftSteps && !stuck.waits() && !s.places(t, stuck) {
		err = s.advance(ctx, t)
	}
	if limits.Exceeded(err) { // The fix is too large to try, which says nothing against the run itself.
		t.done = true
		t.running = nil
		s.allowance.charge(t, max(refusalSteps, setupSteps(&t.input)))
		return t, false, nil
	}
	return t, err == nil && s.places(t, stuck), err
}

// places also counts the workload's pods, since replicas can trade places, and a rollout can get stuck on later ones.
func (s *search) places(t *trial, stuck *stuckPods) bool {
	atOnce := true
	inTheEnd := t.pending != nil && !stuck.waits()
	freed := map[string]int{}
	for i, name := range stuck.names {
		atOnce = atOnce && t.atOnce.Has(name)
		inTheEnd = inTheEnd && !t.pending[name]
		freed[stuck.workloads[i]]++
	}
	for workload, count := range freed {
		inTheEnd = inTheEnd && t.pendingByWorkload[workload] <= s.unplaced[workload]-count
	}
	return atOnce || inTheEnd
}

func (s *search) runOneLoop(ctx context.Context, t *trial) error {
	single, err := timeline.Start(ctx, t.input, t.setup, t.options)
	if err != nil {
		return err
	}
	record, err := single.Tick(ctx)
	if err != nil {
		return err
	}
	s.allowance.charge(t, setupSteps(&t.input)+loopSteps(record))
	t.noteSizes(record)
	fit, triggered := record.Layout().Split(record.Pending.NonTriggering)
	t.atOnce = sets.New(kube.Keys(append(triggered, fit...))...)
	t.added = single.Added()
	t.unplaced = record.Pending.Count - len(fit) - len(triggered)
	return nil
}

// advance runs one tick of the run until rest.
func (s *search) advance(ctx context.Context, t *trial) (err error) {
	if t.running == nil {
		options := t.options
		options.UntilStable = true
		t.running, err = timeline.Start(ctx, t.input, t.setup, options)
		if err != nil {
			return err
		}
		s.allowance.charge(t, setupSteps(&t.input))
	}
	record, err := t.running.Tick(ctx)
	if err != nil {
		return err
	}
	s.allowance.charge(t, tickSteps(record))
	t.noteSizes(record)
	t.added = t.running.Added()
	t.done = t.running.Done()
	if t.running.AtRest() {
		t.noteEnd(record)
	}
	if t.done {
		t.running = nil
	}
	return nil
}

func (t *trial) noteSizes(record *decision.Record) {
	t.sizes = make(map[string]int, len(record.Groups))
	for _, group := range record.Groups {
		t.sizes[group.ID] = group.NewSize
	}
}

func (t *trial) noteEnd(last *decision.Record) {
	t.groupOf = map[string]string{}
	t.pending = map[string]bool{}
	t.pendingByWorkload = map[string]int{}
	layout := t.running.Layout()
	for pod, node := range layout.Placed() {
		t.groupOf[kube.Key(pod)] = layout.Nodes[node].NodeGroup
	}
	for _, pod := range last.Cluster.Pods.All() {
		if pod.Spec.NodeName == "" {
			t.pending[kube.Key(pod)] = true
			t.pendingByWorkload[kube.Workload(pod)]++
		}
	}
	for _, pod := range last.Pending.Queue { // A buffer's pods are never bound, so room for them is enough.
		if _, placed := t.groupOf[kube.Key(pod)]; !placed && kube.IsBuffer(pod) {
			t.pending[kube.Key(pod)] = true
			t.pendingByWorkload[kube.Workload(pod)]++
		}
	}
	if t.options.UntilStable {
		t.unplaced = len(t.pending)
	}
}
