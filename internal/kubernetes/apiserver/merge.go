package apiserver

import (
	"errors"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// fields is an object as kubectl handles it.
type fields = map[string]any

// errNoMerge stands for Kubernetes' own errors, which quote the objects.
var errNoMerge = errors.New("kubectl cannot merge it with the live object")

// merge is the object that kubectl apply would send on. previous is the manifest of --before, or nil.
func (a *applier) merge(entry, live, previous *objects.Entry) *objects.Entry {
	if previous != entry { // The earlier side of a diff is what runs.
		a.doubtLiveEdits(entry, live)
	}
	if !a.canMerge(entry, live) {
		a.doubtUnmerged(entry, live, previous)
		return over(entry, live)
	}
	original := live.LastApplied()
	if previous != nil {
		original = previous.Manifest.JSON
	}
	if entry.Kind == "Pod" { // Its annotation is not kept in memory. Next to nothing in a pod may be dropped.
		original = entry.Manifest.JSON
	}
	if original == nil {
		return a.mergeWithoutOriginal(entry, live)
	}
	merged, err := mergeThreeWay(original, entry, live)
	if err != nil {
		if !isSketch(entry) {
			a.diagnostics.Add(entry.Diagnose(diag.InvalidManifest, "", "%v; it is simulated as if it replaced that", errNoMerge))
		}
		return a.replace(entry, live)
	}
	running, had, _ := unstructured.NestedInt64(liveFields(live), "spec", "replicas")
	if _, has, _ := unstructured.NestedInt64(liveFields(merged), "spec", "replicas"); had && !has {
		merged.ReplicasOmitted = false
		a.warnOfDroppedReplicas(entry, running)
	}
	return merged
}

// canMerge is false if one side is only a digest, or has its fields in the places of another version.
func (a *applier) canMerge(entry, live *objects.Entry) bool {
	if a.given.IsUnknown(entry) || entry.IsDigested() || live.IsDigested() {
		return false
	}
	if entry.Kind == "Pod" {
		return live.Deployed().FromCluster && live.Object.(*v1.Pod).DeletionTimestamp == nil && !entry.IsForced()
	}
	if raw := live.Raw(); raw != nil {
		return raw.APIVersion == entry.Manifest.APIVersion
	}
	return entry.Manifest.APIVersion != "resource.k8s.io/v1beta1"
}

func mergeThreeWay(original []byte, entry, live *objects.Entry) (*objects.Entry, error) {
	was := appliedFields(original, entry)
	wanted := appliedFields(entry.Manifest.JSON, entry)
	current := liveFields(live)
	merged, err := patch(was, wanted, current, schemaOf(entry))
	if err != nil {
		return nil, err
	}
	_ = unstructured.SetNestedField(merged, "true", "metadata", "annotations", objects.MergedAnnotation) // Those are maps.
	outcome, err := decodeOver(merged, current, entry, live)
	if err == nil {
		keepDigest(outcome, entry, live)
	}
	return outcome, err
}

// schemaOf says how the lists of a built-in kind are merged. It is nil for a custom resource.
func schemaOf(entry *objects.Entry) strategicpatch.LookupPatchMeta {
	if _, builtIn := entry.Object.(runtime.Object); !builtIn {
		return nil
	}
	schema, _ := strategicpatch.NewPatchMetaFromStruct(entry.Object) // It is a struct.
	return schema
}

// patch does the work of both kubectl and the API server.
func patch(original, modified, current fields, schema strategicpatch.LookupPatchMeta) (merged fields, err error) {
	defer func() {
		if recover() != nil { // A merge key that is a map, for one.
			err = errNoMerge
		}
	}()
	live := textOf(current)
	var text []byte
	if schema == nil {
		text, err = jsonmergepatch.CreateThreeWayJSONMergePatch(textOf(original), textOf(modified), live)
		if err == nil {
			text, err = jsonpatch.MergePatch(live, text)
		}
	} else {
		text, err = strategicpatch.CreateThreeWayMergePatch(textOf(original), textOf(modified), live, schema, true)
		if err == nil {
			text, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(live, text, schema)
		}
	}
	if err != nil {
		return nil, errNoMerge
	}
	return fieldsIn(text), nil
}

// decodeOver makes an entry of merged fields, with the identity and the status that an update leaves alone.
// current has the live object's fields.
func decodeOver(merged, current fields, entry, live *objects.Entry) (*objects.Entry, error) {
	merged["status"] = current["status"]
	if live.Raw() != nil || !live.Deployed().FromCluster {
		status := fieldsIn(entry.Manifest.JSON)["status"]
		if written, _ := status.(fields); live.Raw() != nil || len(written) > 0 {
			merged["status"] = status
		}
	}
	unstructured.RemoveNestedField(merged, "metadata", "uid")
	outcome, err := entry.Rewritten(textOf(merged))
	if err != nil {
		return nil, err
	}
	outcome.Replaced = live
	outcome.Object.SetUID(live.Object.GetUID())
	outcome.Object.SetCreationTimestamp(entry.Object.GetCreationTimestamp())
	react(outcome.Object, live.Object)
	return outcome, nil
}

// appliedFields names a manifest's object in full. Like kubectl's it has annotations, so that leaving those out deletes only its own.
func appliedFields(text []byte, entry *objects.Entry) fields {
	applied := unstructured.Unstructured{Object: fieldsIn(text)}
	delete(applied.Object, "status")
	applied.SetAPIVersion(entry.Manifest.APIVersion)
	applied.SetKind(entry.Kind)
	applied.SetName(entry.Object.GetName())
	applied.SetNamespace(entry.Object.GetNamespace())
	metadata := mapAt(applied.Object, "metadata")
	delete(metadata, "creationTimestamp")
	dropBookkeeping(mapAt(metadata, "annotations"))
	return applied.Object
}

// liveFields is a copy of an object, without the defaults that were not the cluster's.
func liveFields(entry *objects.Entry) fields {
	var live fields
	if raw := entry.Raw(); raw != nil {
		live = fieldsIn(raw.JSON)
	} else {
		live = fieldsIn(textOf(withoutDigest(entry.Object)))
	}
	if entry.ReplicasOmitted {
		unstructured.RemoveNestedField(live, "spec", "replicas")
	}
	dropBookkeeping(mapAt(mapAt(live, "metadata"), "annotations"))
	return live
}

func dropBookkeeping(annotations fields) {
	for _, key := range objects.BookkeepingAnnotations {
		delete(annotations, key)
	}
}

// mapAt makes the map if there is none.
func mapAt(parent fields, key string) fields {
	child, _ := parent[key].(fields)
	if child == nil {
		child = fields{}
		parent[key] = child
	}
	return child
}

// fieldsIn is empty for a text that is no JSON object.
func fieldsIn(text []byte) fields {
	var parsed fields
	if json.Unmarshal(text, &parsed) != nil || parsed == nil {
		return fields{}
	}
	return parsed
}

func textOf(value any) []byte {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return text
}
