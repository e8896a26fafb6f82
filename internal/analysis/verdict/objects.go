package verdict

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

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
	store := after.Source().Controllers.Store()
	for _, object := range before.Source().Opaque {
		removed := len(is[object.Subject()]) == 0 || isLeftToTheDump(object.Entry, store)
		if removed && store.WorkloadKindOf(object.Entry) == nil {
			doubts.Add(object.Doubt("removed"))
		}
	}
	mounted := sync.OnceValue(func() sets.Set[string] { return mountedClaims(after, removedWorkloads(before, after)) })
	for _, entry := range before.Source().Controllers.Store().Entries {
		if isLeftToTheDump(entry, store) && (neededByPods.Has(entry.Kind) || entry.Kind == "PersistentVolumeClaim" && mounted().Has(entry.Name())) {
			doubts.Add(diag.DeletionNotSimulated.New(entry.Subject(),
				"%s is removed, and is simulated as if it stayed; a pod that names it will not run", entry))
		}
	}
	concerns := make([]concern, len(doubts))
	for i, d := range doubts {
		concerns[i] = concern{Diagnostic: d, amount: 1}
	}
	return concerns
}

// neededByPods are the kinds that pods name, and that outlive any one workload.
var neededByPods = sets.New("PriorityClass", "RuntimeClass", "StorageClass", "DeviceClass")

// bySubject has lists, since many objects may share a generateName.
func bySubject(all []objects.Opaque) map[diag.Subject][]objects.Opaque {
	index := map[diag.Subject][]objects.Opaque{}
	for _, object := range all {
		index[object.Subject()] = append(index[object.Subject()], object)
	}
	return index
}

// isLeftToTheDump reports whether a manifest of the earlier side has no like on the later one, whose dump still has the object.
func isLeftToTheDump(entry *objects.Entry, after *objects.Store) bool {
	return entry.Replaced != nil && after.Find(entry.Group, entry.Kind, entry.Object.GetNamespace(), entry.Object.GetName()) == entry.Replaced
}
