package capture

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

// reduceCustom writes the pod sets that were found in an object, since we cannot tell which of its own fields are private.
func (r *reducer) reduceCustom(object *objects.Custom, entry *objects.Entry) (map[string]any, error) {
	parts := map[string]any{"apiVersion": object.APIVersion, "kind": object.Kind}
	kind := r.store.WorkloadKindOf(entry)
	if kind == nil {
		return nil, nil
	}
	workload, err := objects.PodSetsOf(entry, kind, &diag.List{})
	if err != nil {
		return nil, err
	}
	for _, set := range workload.Sets {
		if set.Template != nil {
			*set.Template = withDigest(*set.Template)
		}
		if set.WithAdditions != nil {
			*set.WithAdditions = withDigest(*set.WithAdditions)
		}
	}
	parts[objects.CapturedField], err = toMap(workload)
	return parts, err
}

// stubOf keeps of an object that is not understood just enough to tell whether a manifest changes it.
func stubOf(entry *objects.Entry) (any, error) {
	object := objects.NewOpaque(entry)
	metadata, err := metadataOf(entry.Object, entry.FromCluster)
	if err != nil {
		return nil, err
	}
	annotations := map[string]any{}
	for key, value := range object.StubAnnotations() {
		annotations[key] = value
	}
	metadata["annotations"] = annotations
	parts := map[string]any{"apiVersion": object.APIVersion(), "kind": entry.Kind, "metadata": metadata}
	if controller, is := entry.Object.(*v1.ReplicationController); is {
		parts["spec"] = map[string]any{"replicas": *controller.Spec.Replicas}
		return shareable.Kinds()[entry.Kind].Keep(parts), nil
	}
	return shareable.Kinds()["custom"].Keep(parts), nil
}

func isCustom(entry *objects.Entry) bool {
	_, is := entry.Object.(*objects.Custom)
	return is
}
