package verdict

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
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
	for _, entry := range before.Source().Controllers.Store().Entries {
		if isLeftToTheDump(entry, store) && (neededByPods.Has(entry.Kind) || isStillMounted(entry, after)) {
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

// isStillMounted reports whether the entry is a claim that a workload of the manifests names.
func isStillMounted(entry *objects.Entry, after *timeline.History) bool {
	if entry.Kind != "PersistentVolumeClaim" {
		return false
	}
	for _, ask := range asksOf(after) {
		neighbour := ask.Origin.IsManifest() && ask.Origin.Object.GetNamespace() == entry.Object.GetNamespace()
		if neighbour && kube.MountsClaim(&ask.Template.Spec, entry.Object.GetName()) {
			return true
		}
	}
	return false
}

// removedWorkloads may leave room, if the pipeline deletes what the manifests no longer have.
func removedWorkloads(before, after *timeline.History) diag.List {
	var removed []string
	store := after.Source().Controllers.Store()
	for _, ask := range asksOf(before) {
		if !ask.Dormant && ask.Origin.Deployed().Created && isLeftToTheDump(ask.Origin, store) {
			removed = append(removed, ask.Origin.Name())
		}
	}
	if len(removed) == 0 {
		return nil
	}
	slices.Sort(removed)
	return diag.List{diag.RoomMayBeFreed.New(diag.Flag("after"),
		"%s is removed from the manifests, and its pods are simulated as if they stayed; give it 0 replicas to free their room", words.Some(removed, mostNames))}
}

// surroundingKinds decide whether a workload's pods are admitted, or can ever get a node.
var surroundingKinds = sets.New("NodeGroup", "Node", "LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass", "StorageClass", "PersistentVolumeClaim")

func surroundingsDiffer(before, after *timeline.History) bool {
	was := before.Source().Controllers.Store()
	is := after.Source().Controllers.Store()
	return hasOtherSurroundings(was, is) || hasOtherSurroundings(is, was)
}

func hasOtherSurroundings(store, other *objects.Store) bool {
	return slices.ContainsFunc(store.Entries, func(entry *objects.Entry) bool {
		if !surroundingKinds.Has(entry.Kind) {
			return false
		}
		like := other.Find(entry.Group, entry.Kind, entry.Object.GetNamespace(), entry.Object.GetName())
		return like == nil || !reflect.DeepEqual(entry.Object, like.Object)
	})
}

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
