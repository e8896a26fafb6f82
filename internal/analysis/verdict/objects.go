package verdict

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// changedObjects are the doubts that come from comparing the two sides' objects, and not their runs.
func changedObjects(before, after *timeline.History) []concern {
	var doubts diag.List
	was := bySubject(before.Source().Opaque)
	is := bySubject(after.Source().Opaque)
	for _, object := range after.Source().Opaque {
		versions := was[object.Subject()]
		if len(versions) == 0 {
			doubts.Add(object.Doubt("new"))
		} else if !slices.ContainsFunc(versions, object.Restates) {
			doubts.Add(object.Doubt("changed"))
		}
	}
	store := after.Source().Workloads.Store()
	for _, object := range before.Source().Opaque {
		if len(is[object.Subject()]) == 0 && store.WorkloadKindOf(object.Entry) == nil {
			doubts.Add(object.Doubt("removed"))
		}
	}
	concerns := make([]concern, len(doubts))
	for i, d := range doubts {
		concerns[i] = concern{Diagnostic: d, amount: 1}
	}
	return concerns
}

// bySubject has lists, since many objects may share a generateName.
func bySubject(all []objects.Opaque) map[diag.Subject][]objects.Opaque {
	index := map[diag.Subject][]objects.Opaque{}
	for _, object := range all {
		index[object.Subject()] = append(index[object.Subject()], object)
	}
	return index
}
