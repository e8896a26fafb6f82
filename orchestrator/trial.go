package orchestrator

import (
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// What some pieces of work take from the allowance, beyond their share of pods and nodes.
const (
	trialSteps     = 2000
	objectionSteps = 200
)

// trial is a simulation of the input with some changes. It goes no further than it has to.
type trial struct {
	// running is nil once nothing grows.
	running *simulation
	// atOnce are the pods that have a node after the first loop.
	atOnce map[string]bool
	// groupOf has the pods that have one in the end, with its group unless it exists already.
	groupOf map[string]string
	// added counts the nodes so far. placedCount counts pods as the caller's own options would.
	added, placedCount int
	steps              int
}

// trialKey lets patients share a trial that changes no pod.
type trialKey struct {
	changes string
	patient *patient
}

// try reports whether some changes place all of a patient's pods. Once the allowance is spent, nothing new works.
func (f *fixer) try(ctx context.Context, p *patient, changes []change) (*trial, bool, error) {
	key := trialKey{changes: describe(changes)}
	if slices.ContainsFunc(changes, func(c change) bool { return c.ofPods }) {
		key.patient = p
	}
	t := f.trials[key]
	if t == nil {
		if f.spent() {
			return nil, false, nil
		}
		var err error
		if t, err = f.begin(ctx, changes); err != nil {
			return nil, false, err
		}
		f.trials[key] = t
	}
	for t.running != nil && f.steps > -overdraft && !p.waits && !t.places(p) {
		if _, err := f.advance(ctx, t); err != nil {
			return nil, false, err
		}
	}
	return t, t.places(p), nil
}

func (t *trial) places(p *patient) bool {
	atOnce, inTheEnd := true, !p.waits
	for _, name := range p.names {
		_, placed := t.groupOf[name]
		atOnce, inTheEnd = atOnce && t.atOnce[name], inTheEnd && placed
	}
	return atOnce || inTheEnd
}

func (f *fixer) begin(ctx context.Context, changes []change) (*trial, error) {
	input, options := *f.input, *f.options
	// The engines agree, and the allowance is sized for the fast one.
	input.Now, options.Scheduler, options.Engine = f.now(), f.scheduler, simulator.Fast
	for _, c := range changes {
		if c.apply != nil {
			c.apply(&input, &options)
		}
	}
	s, err := newSimulation(ctx, &input, &options)
	if err != nil {
		return nil, err
	}
	t := &trial{running: s, atOnce: map[string]bool{}}
	f.charge(t, setupSteps(&input))
	first, err := f.advance(ctx, t)
	if err != nil || options.UntilStable {
		return t, err
	}
	var placed Result
	first.accountFitted(&placed)
	err = first.accountWinner(ctx, &placed)
	for _, name := range slices.Concat(placed.PodsFitExistingNodes, placed.PodsTriggeredScaleUp) {
		t.atOnce[name] = true
	}
	t.placedCount = len(t.atOnce)
	return t, err
}

func (f *fixer) advance(ctx context.Context, t *trial) (*loop, error) {
	s := t.running
	l, err := s.runLoop(ctx)
	if err != nil {
		return nil, err
	}
	f.charge(t, l.steps())
	if t.added = s.addedNodes(); len(l.scaleUps) > 0 {
		return l, nil
	}
	t.running, t.groupOf = nil, map[string]string{}
	if l.halted == "" {
		for _, home := range l.fittedHomes() {
			for _, pod := range s.pods.withoutBystanders(home.Pods) {
				t.groupOf[kube.Key(pod)] = home.NodeGroup
			}
		}
	}
	if s.options.UntilStable {
		t.placedCount = len(t.groupOf)
	}
	return l, nil
}

func (f *fixer) charge(t *trial, steps int) {
	t.steps += steps
	f.steps, f.dearest = f.steps-steps, max(f.dearest, t.steps)
}

func setupSteps(input *Input) int { return trialSteps + 4*len(input.Cluster.Pods) }

// steps counts what a loop did, in terms that depend on neither the engine nor the workers.
func (l *loop) steps() int {
	steps := trialSteps/4 + len(l.pods.queue) + len(l.nodeGroups)*(len(l.podGroups)/2+l.nodeCount/8)
	for _, c := range l.candidates {
		steps += c.podCount + c.nodeCount*len(c.podGroups)/16
	}
	return steps + len(l.pods.groups)*l.nodeCount/16
}
