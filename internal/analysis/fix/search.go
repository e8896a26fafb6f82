// Package fix looks for changes that give stuck pods a node. It guesses from the
// obstacles that package explain finds, and offers only what it has simulated.
package fix

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

const (
	mostFixes    = 3
	mostAttempts = 8
	// A plan whose distance is this much above the best fix's is not worth offering beside it.
	farOff = 1.25
)

// Scope narrows the search.
type Scope struct {
	// Focus, if set, makes it look harder, and only at the entries that hold such a pod.
	Focus func(*v1.Pod) bool
	// Queued holds the workloads whose nodeSelector is not their owner's to change, because a queue writes it.
	Queued map[string]bool
	// Engine runs the trials. It defaults to the fast one, for which the allowance is sized.
	Engine scheduler.Engine
}

// Fix is some changes that together open a node group to the pods. With no changes, a later loop places them.
type Fix struct {
	NodeGroup string
	Changes   []change.Change
}

// Found is the fixes for one entry of the unschedulable or the deferred pods.
type Found struct {
	Fixes []Fix
	// Incomplete means that the allowance of work ran out.
	Incomplete bool
}

// search spends an allowance of work on simulating changes.
type search struct {
	history   *timeline.History
	explainer *explain.Explainer
	scope     Scope
	allowance allowance
	trials    map[trialKey]*trial
	// unplaced counts, by workload, the pods that got no node.
	unplaced map[string]int
}

func newSearch(history *timeline.History, explainer *explain.Explainer, scope Scope) *search {
	s := &search{
		history: history, explainer: explainer, scope: scope, allowance: newAllowance(history, scope.Focus != nil),
		trials: map[trialKey]*trial{}, unplaced: map[string]int{},
	}
	for _, pod := range history.Pods.All() {
		s.unplaced[kube.Workload(pod)]++
	}
	for _, pod := range slices.Concat(history.Pods.Fit, history.Pods.Triggered) {
		s.unplaced[kube.Workload(pod)]--
	}
	return s
}

// Search returns what it finds by the first pod of each entry.
func Search(ctx context.Context, history *timeline.History, explainer *explain.Explainer, scope Scope) (map[*v1.Pod]Found, error) {
	all := findStuck(history.Pods, scope.Focus)
	found := map[*v1.Pod]Found{}
	if len(all) == 0 {
		return found, nil
	}
	s := newSearch(history, explainer, scope)
	if err := s.run(ctx, all); err != nil {
		return nil, err
	}
	for _, stuck := range all {
		for _, first := range stuck.entries {
			found[first] = Found{stuck.fixes(), !stuck.done}
		}
	}
	return found, nil
}

// run works in rounds, so that all stuck pods get one fix before any get a second.
func (s *search) run(ctx context.Context, all []*stuckPods) error {
	var urgent, waiting []*stuckPods
	for _, stuck := range all {
		if err := s.tryWaiting(ctx, stuck); err != nil {
			return err
		} else if stuck.waits() {
			waiting = append(waiting, stuck)
		} else {
			urgent = append(urgent, stuck)
		}
	}
	for _, queue := range [][]*stuckPods{urgent, waiting} {
		for round := range mostAttempts {
			for _, stuck := range queue {
				if err := s.tryNextPlan(ctx, stuck, round); err != nil {
					return err
				}
			}
		}
	}
	s.share(urgent)
	return nil
}

// tryWaiting simulates no change at all, for pods that may fit once others have been placed.
func (s *search) tryWaiting(ctx context.Context, stuck *stuckPods) error {
	spec := &stuck.pods[0].Spec
	scaleUps := s.history.Last.FirstRound().ScaleUps
	if len(scaleUps) == 0 || s.history.End != timeline.AfterOneLoop || stuck.reason == "" && !kube.HasHardSpread(spec) && len(kube.RequiredAffinity(spec)) == 0 {
		return nil
	}
	t, works, err := s.try(ctx, stuck, nil)
	if !works {
		return err
	}
	// Name a group that has yet to grow, if one of the pods ends on such a group.
	stuck.waitsFor = scaleUps[0].NodeGroup
	for _, name := range stuck.names {
		if group := t.groupOf[name]; group != "" && group != stuck.waitsFor {
			stuck.waitsFor = group
			break
		}
	}
	return nil
}

func (s *search) tryNextPlan(ctx context.Context, stuck *stuckPods, round int) (err error) {
	if stuck.done || s.allowance.spent() {
		return nil
	}
	if round == 0 {
		stuck.plans, err = s.plansFor(ctx, stuck)
		if err != nil {
			return err
		}
	}
	if len(stuck.plans) > 0 {
		next := stuck.plans[0]
		changes, err := s.withLeastRaise(ctx, stuck, next)
		if err != nil {
			return err
		}
		stuck.plans = stuck.plans[1:]
		if len(changes) > 0 {
			if len(next.peers) > 0 && changes[0].NodeGroup != "" { // The first group may have needed no change.
				next.group = s.history.Last.Group(changes[0].NodeGroup)
			}
			stuck.accept(plan{group: next.group, changes: changes, distance: next.distance})
		} else if s.allowance.spent() {
			return nil
		}
	}
	stuck.done = len(stuck.plans) == 0 || len(stuck.fixes()) == mostFixes || round == mostAttempts-1
	return nil
}

// share gives the pods that the allowance did not reach a fix that was found for others, if its trial placed them too.
func (s *search) share(all []*stuckPods) {
	var worked []plan
	for _, stuck := range all {
		worked = append(worked, stuck.worked...)
	}
	for _, stuck := range all {
		for _, p := range worked {
			if stuck.done || len(stuck.worked) > 0 {
				break
			}
			if t := s.trials[keyOf(p.changes, nil)]; t != nil && s.places(t, stuck) {
				stuck.worked = append(stuck.worked, p)
			}
		}
	}
}
