package orchestrator

import (
	"context"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/simulator"
)

const (
	mostFixes    = 3
	mostAttempts = 8
	// A plan that is this much further off than the best fix is not worth offering beside it.
	farOff = 1.25
	// allowance is in steps of work, each about one pod tried on one node group. A count,
	// unlike a clock, gives the same fixes on every machine. One workload alone gets more.
	allowance        = 1_000_000
	focusedAllowance = 8_000_000
	// overdraft lets the last trial finish, since half of one proves nothing.
	overdraft = 1_000_000
)

// patient is some stuck pods that one change should place: an entry of the
// result, or several from one workload with the same reasons, as a StatefulSet makes.
type patient struct {
	pods  []*v1.Pod
	names []string
	// reasons and rejections are what the entries have in common.
	reason     DeferReason
	rejections map[string]*simulator.Rejection
	// report writes to the entries.
	report []func(fixes []Fix, incomplete bool)

	// plans are those still to try, the nearest first.
	plans []*plan
	cures []cure
	// waits means that a later loop places them anyway, so a change must do it at once to count.
	waits    bool
	waitsFor string
	done     bool
}

// cure is a plan that worked, with all that it took.
type cure struct {
	*plan
	changes []change
}

// fixer spends an allowance of work on simulating changes.
type fixer struct {
	*witness
	search evidence.Search
	// steps is what is left of the allowance, and dearest the most that one trial took.
	steps, dearest int
	trials         map[trialKey]*trial
	// podGroupOf finds the replicas that a change to one pod would change too.
	podGroupOf map[*v1.Pod]*equivalence.PodGroup
}

func (w *witness) AddFixes(ctx context.Context, search evidence.Search) error {
	patients := w.patients(search.Focus)
	if len(patients) == 0 {
		return nil
	}
	f := &fixer{witness: w, search: search, steps: allowance, trials: map[trialKey]*trial{}, podGroupOf: map[*v1.Pod]*equivalence.PodGroup{}}
	f.dearest = 2 * setupSteps(w.input) // A guess until there is a trial, so that a vast input starts none in vain.
	if search.Focus != nil {
		f.steps = focusedAllowance
	}
	for _, podGroup := range w.pods.groups {
		for _, pod := range podGroup.Pods {
			f.podGroupOf[pod] = podGroup
		}
	}
	if err := f.treatAll(ctx, patients); err != nil {
		return err
	}
	for _, p := range patients {
		for _, report := range p.report {
			report(p.fixes(), !p.done)
		}
	}
	return nil
}

// treatAll works in rounds, so that each patient gets one fix before any gets a second.
func (f *fixer) treatAll(ctx context.Context, patients []*patient) error {
	var urgent, waiting []*patient
	for _, p := range patients {
		if err := f.tryWaiting(ctx, p); err != nil {
			return err
		} else if p.waits {
			waiting = append(waiting, p)
		} else {
			urgent = append(urgent, p)
		}
	}
	for _, queue := range [][]*patient{urgent, waiting} {
		for round := range mostAttempts {
			for _, p := range queue {
				if err := f.treat(ctx, p, round); err != nil {
					return err
				}
			}
		}
	}
	f.share(urgent)
	return nil
}

// share gives those whom the allowance did not reach a fix that was found for others, if its trial placed them too.
func (f *fixer) share(patients []*patient) {
	var found []cure
	for _, p := range patients {
		found = append(found, p.cures...)
	}
	for _, p := range patients {
		for _, c := range found {
			if t := f.trials[trialKey{changes: describe(c.changes)}]; !p.done && len(p.cures) == 0 && t != nil && t.places(p) {
				p.cures = append(p.cures, c)
			}
		}
	}
}

// spent means that too little is left for another trial like the dearest so far.
func (f *fixer) spent() bool { return f.steps <= f.dearest }

// treat tries a patient's next plan.
func (f *fixer) treat(ctx context.Context, p *patient, round int) error {
	if p.done || f.spent() {
		return nil
	}
	if round == 0 {
		if err := f.examine(ctx, p); err != nil {
			return err
		}
	}
	if len(p.plans) > 0 {
		next := p.plans[0]
		changes, err := f.smallest(ctx, p, next)
		if err != nil {
			return err
		}
		if p.plans = p.plans[1:]; len(changes) > 0 {
			p.accept(next, changes)
		} else if f.spent() {
			return nil
		}
	}
	p.done = len(p.plans) == 0 || len(p.fixes()) == mostFixes || round == mostAttempts-1
	return nil
}

// accept keeps no fix that is another with steps added.
func (p *patient) accept(worked *plan, changes []change) {
	if slices.ContainsFunc(p.cures, func(known cure) bool { return covers(changes, known.changes) }) {
		return
	}
	p.cures = slices.DeleteFunc(p.cures, func(known cure) bool { return covers(known.changes, changes) })
	p.cures = append(p.cures, cure{worked, changes})
	p.plans = slices.DeleteFunc(p.plans, func(other *plan) bool {
		return other.distance > p.cures[0].distance+farOff || other.includes(changes) ||
			other.group == worked.group && other.includes(slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.raises }))
	})
}

func covers(changes, others []change) bool {
	return !slices.ContainsFunc(others, func(other change) bool {
		return !slices.ContainsFunc(changes, func(c change) bool { return c.text == other.text })
	})
}

func (p *patient) fixes() []Fix {
	fixes := []Fix{}
	if p.waits {
		fixes = append(fixes, Fix{NodeGroup: p.waitsFor, Change: "wait for a later loop, which places them with no change"})
	}
	for _, c := range p.cures {
		fixes = append(fixes, Fix{NodeGroup: c.group.id, Change: describe(c.changes)})
	}
	return fixes
}

func describe(changes []change) string {
	texts := make([]string, len(changes))
	for i, c := range changes {
		texts[i] = c.text
	}
	return strings.Join(texts, "; ")
}

// patients puts the largest first, as a report does.
func (w *witness) patients(focus func(pod string) bool) []*patient {
	var all []*patient
	byKin := map[string][]*patient{}
	admit := func(names []string, reason DeferReason, rejections map[string]*simulator.Rejection, report func([]Fix, bool)) {
		if focus != nil && !slices.ContainsFunc(names, focus) || w.pod(names[0]) == nil {
			return
		}
		kin := obstacle.Kin(w.pod(names[0]))
		at := slices.IndexFunc(byKin[kin], func(p *patient) bool {
			return p.reason == reason && obstacle.SameReasons(p.rejections, rejections)
		})
		if at < 0 {
			at, all = len(byKin[kin]), append(all, &patient{reason: reason, rejections: rejections})
			byKin[kin] = append(byKin[kin], all[len(all)-1])
		}
		p := byKin[kin][at]
		for _, name := range names {
			if pod := w.pod(name); pod != nil {
				p.names, p.pods = append(p.names, name), append(p.pods, pod)
			}
		}
		p.report = append(p.report, report)
	}
	for i := range w.result.PodsRemainUnschedulable {
		entry := &w.result.PodsRemainUnschedulable[i]
		admit(entry.Pods, "", entry.RejectedNodeGroups, func(fixes []Fix, incomplete bool) { entry.Fixes, entry.FixesIncomplete = fixes, incomplete })
	}
	for i := range w.result.PodsDeferred {
		entry := &w.result.PodsDeferred[i]
		admit(entry.Pods, entry.Reason, nil, func(fixes []Fix, incomplete bool) { entry.Fixes, entry.FixesIncomplete = fixes, incomplete })
	}
	slices.SortStableFunc(all, func(a, b *patient) int { return len(b.pods) - len(a.pods) })
	return all
}
