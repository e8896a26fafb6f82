package apiserver

import (
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// AppliedAnnotations are what a capture holds in the place of kubectl's annotation. captured is what it keeps of the object.
// A merge asks of the original only which fields it has, so they hold no name or value that captured does not.
func AppliedAnnotations(entry *objects.Entry, captured map[string]any) map[string]string {
	original := entry.LastApplied()
	if original == nil || entry.Kind == "Pod" {
		return nil
	}
	applied := outline(captured, fieldsIn(original), schemaOf(entry))
	annotations := map[string]string{objects.AppliedFieldsAnnotation: string(textOf(applied))}
	if digest := appliedDigest(entry, original); digest != "" {
		annotations[objects.AppliedDigestAnnotation] = digest
	}
	if digest := liveEditsDigest(entry, original); digest != "" {
		annotations[objects.LiveEditsAnnotation] = digest
	}
	return annotations
}

// outline has the fields that both objects have. Each value is 0, but for the keys by which lists are merged. schema may be nil.
func outline(captured, applied fields, schema strategicpatch.LookupPatchMeta) fields {
	both := fields{}
	for key, value := range captured {
		given, has := applied[key]
		if !has {
			continue
		}
		both[key] = 0
		switch value := value.(type) {
		case fields:
			inner, _ := given.(fields)
			both[key] = outline(value, inner, schemaWithin(schema, key))
		case []any:
			items, _ := given.([]any)
			both[key] = outlineItems(value, items, schema, key)
		}
	}
	return both
}

func schemaWithin(schema strategicpatch.LookupPatchMeta, key string) strategicpatch.LookupPatchMeta {
	if schema == nil {
		return nil
	}
	inner, _, _ := schema.LookupPatchMetadataForStruct(key) // It is nil within a map.
	return inner
}

func outlineItems(captured, applied []any, schema strategicpatch.LookupPatchMeta, list string) []any {
	both := []any{}
	if schema == nil {
		return both
	}
	itemSchema, meta, err := schema.LookupPatchMetadataForSlice(list)
	key := meta.GetPatchMergeKey()
	if err != nil || key == "" {
		return both
	}
	for _, item := range captured {
		item, _ := item.(fields)
		at := slices.IndexFunc(applied, func(other any) bool {
			given, _ := other.(fields)
			return item[key] != nil && string(textOf(given[key])) == string(textOf(item[key]))
		})
		if at >= 0 {
			kept := outline(item, applied[at].(fields), itemSchema)
			kept[key] = item[key]
			both = append(both, kept)
		}
	}
	return both
}

// appliedDigest is that of the template last applied, if applying it again would start no rollout.
func appliedDigest(live *objects.Entry, original []byte) string {
	template := objects.AnyTemplateOf(live.Object)
	if template == nil {
		return ""
	}
	if hasDigest(template) {
		return live.Object.GetAnnotations()[objects.AppliedDigestAnnotation]
	}
	last, alone, err := lastAppliedTo(live, original)
	if err != nil {
		return ""
	}
	again, err := mergeThreeWay(original, last, live)
	if err != nil || !objects.SameTemplate(template, objects.AnyTemplateOf(again.Object)) {
		return ""
	}
	return objects.TemplateDigest(objects.AnyTemplateOf(alone.Object))
}

// lastAppliedTo returns the live object with the original for its manifest, and the object that the original alone would make.
func lastAppliedTo(live *objects.Entry, original []byte) (last, alone *objects.Entry, err error) {
	last = new(*live)
	last.Manifest = &objects.Manifest{JSON: original, APIVersion: live.APIVersion()}
	alone, err = last.Rewritten(textOf(appliedFields(original, last)))
	return last, alone, err
}

// keepDigest says that a merged template is the captured one in the fields that the capture left out, if the manifest is the one last applied.
func keepDigest(merged, entry, live *objects.Entry) {
	digest := live.Object.GetAnnotations()[objects.AppliedDigestAnnotation]
	template := objects.AnyTemplateOf(merged.Object)
	if template == nil || digest == "" || digest != objects.TemplateDigest(objects.AnyTemplateOf(entry.Object)) {
		return
	}
	for key, value := range objects.AnyTemplateOf(live.Object).Annotations {
		if isRecord(key) {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, key, value)
		}
	}
}

// isRecord reports whether a template's annotation is one that stands for what a capture left out.
func isRecord(annotation string) bool { return strings.HasPrefix(annotation, apis.Group+"/") }

func hasDigest(template *v1.PodTemplateSpec) bool {
	return template.Annotations[objects.DigestAnnotation] != ""
}

// withoutDigest also takes off the pull policies, which for a capture were defaulted from the digests of the images.
func withoutDigest(object metav1.Object) metav1.Object {
	template := objects.AnyTemplateOf(object)
	if template == nil || !hasDigest(template) && !objects.IsPartial(template) {
		return object
	}
	object = object.(runtime.Object).DeepCopyObject().(metav1.Object)
	template = objects.AnyTemplateOf(object)
	maps.DeleteFunc(template.Annotations, func(key, _ string) bool { return isRecord(key) })
	for container := range kube.Containers(&template.Spec) {
		container.ImagePullPolicy = ""
	}
	return object
}
