package verdict

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// split divides the concerns after a change into those that it makes worse, and those that were there already.
func (c *change) split(before, after []concern) (worse, unchanged []concern) {
	was := tally(before)
	is := tally(after)
	// That scale-down would have stranded a pod later is no excuse for stranding it now.
	wasAtRest := tally(atFirstRest(before))
	isAtRest := tally(atFirstRest(after))
	for _, concern := range after {
		key := keyOf(concern)
		grows := isAtRest[key] > wasAtRest[key]
		if concern.afterScaleDown {
			grows = is[key] > was[key]
		}
		switch {
		case concern.Kind == diag.UnknownKind: // changedObjects compares the two sides.
		case concern.Kind.Effect() == diag.CutShort || grows || c.touches(concern):
			worse = append(worse, concern)
		default:
			unchanged = append(unchanged, concern)
		}
	}
	for _, concern := range before {
		if concern.Kind.Effect() == diag.CutShort && is[keyOf(concern)] == 0 {
			worse = append(worse, concern)
		}
	}
	return worse, unchanged
}

func atFirstRest(concerns []concern) []concern {
	return slices.DeleteFunc(slices.Clone(concerns), func(c concern) bool { return c.afterScaleDown })
}

// touches reports whether a concern counts although there is no more of it than before.
func (c *change) touches(concern concern) bool {
	workloads := concern.Names(diag.WorkloadKind)
	if concern.ofTrial {
		return c.dormant.HasAny(workloads...)
	}
	if concern.Kind.Effect() != diag.Failure {
		return slices.ContainsFunc(workloads, c.alters)
	}
	if concern.afterScaleDown { // A new template that cannot run has failed at the first rest.
		return false
	}
	forLackOfRoom := concern.Kind == diag.RolloutStuck || concern.Kind == diag.OverQuota || slices.Contains(stuckKinds, concern.Kind)
	return slices.ContainsFunc(workloads, func(workload string) bool {
		return c.templates.Has(workload) && (!forLackOfRoom || !c.running.Has(workload))
	})
}

// concernKey is the same for a concern on both sides of a change.
type concernKey struct {
	kind    *diag.Kind
	subject diag.Subject
	topic   string
}

// stuckKinds count together, since a pod that moves from one to another is no worse off.
var stuckKinds = []*diag.Kind{diag.Unschedulable, diag.Deferred, diag.NoRoom}

func keyOf(c concern) concernKey {
	key := concernKey{kind: c.Kind, topic: c.Topic}
	if len(c.Subjects) > 0 { // A capture's record may have been edited.
		key.subject = c.Subjects[0]
	}
	if slices.Contains(stuckKinds, c.Kind) {
		key.kind = stuckKinds[0]
	}
	return key
}

func tally(concerns []concern) map[concernKey]int {
	amounts := map[concernKey]int{}
	for _, c := range concerns {
		amounts[keyOf(c)] += c.amount
	}
	return amounts
}
