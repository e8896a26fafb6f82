package apiserver

import (
	"context"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// validate is what an API server has against an object. live is nil for a create.
func (a *applier) validate(ctx context.Context, entry, live *objects.Entry) field.ErrorList {
	if strategies[schema.GroupKind{Group: entry.Group, Kind: entry.Kind}] == nil || !a.isChange(entry, live) {
		return nil
	}
	if live != nil && !isDeployed(live) {
		live = nil
	}
	object, isTyped := entry.Object.(runtime.Object)
	var errs field.ErrorList
	switch {
	case !isTyped || entry.Kind == "Pod":
		errs = a.errorsAsWritten(ctx, entry)
		if isTyped && live != nil && entry.IsMerged() {
			errs = append(errs, errorsOfTheStep(ctx, entry, live)...)
		}
	case live == nil:
		errs = registryErrors(ctx, object, nil)
	case isWhole(live):
		old := live.Object.(runtime.Object)
		errs = updateErrors(ctx, object, old, old)
	default:
		old := live.Object.(runtime.Object)
		errs = without(registryErrors(ctx, object, nil), func() field.ErrorList { return registryErrors(ctx, old, nil) })
		errs = append(errs, errorsOfTheStep(ctx, entry, live)...)
	}
	errs = append(errs, a.resizeErrors(entry, live)...)
	return slices.DeleteFunc(errs, func(err *field.Error) bool { return a.isExcused(err, entry, live) })
}

// isChange is false for what only describes a cluster: a sketch, or a claim or class, in the first file of a scenario without a dump.
func (a *applier) isChange(entry, live *objects.Entry) bool {
	if live != nil || entry.Manifest.IsLater || a.dumpHas("Node") {
		return true
	}
	return objects.AnyTemplateOf(entry.Object) != nil && !isSketch(entry)
}

// isWhole is false for a live object that may come from a capture.
func isWhole(live *objects.Entry) bool {
	first := live.Deployed()
	return isServed(first) || first.Object.GetAnnotations()[v1.LastAppliedConfigAnnotation] != ""
}

// errorsAsWritten is for the kinds of which the store keeps only a part.
func (a *applier) errorsAsWritten(ctx context.Context, entry *objects.Entry) field.ErrorList {
	if entry.Manifest == nil {
		return nil
	}
	key := validationKey(entry)
	if errs, known := a.podErrors[key]; known {
		return slices.Clone(errs)
	}
	object, err := legacyscheme.Scheme.New(schema.FromAPIVersionAndKind(entry.Manifest.APIVersion, entry.Kind))
	if err != nil || json.Unmarshal(textOf(appliedFields(entry.Manifest.JSON, entry)), object) != nil { // Reading has warned of a wrong type.
		return nil
	}
	legacyscheme.Scheme.Default(object)
	a.podErrors[key] = registryErrors(ctx, object, nil)
	return slices.Clone(a.podErrors[key])
}

// validationKey is equal for manifests with the same errors. Pods can be very many, so it leaves out a pod's valid name.
func validationKey(entry *objects.Entry) string {
	text := string(entry.Manifest.JSON)
	name := entry.Object.GetName()
	hasEphemeralVolume := strings.Contains(text, `"ephemeral"`) // Its claim is named after the pod.
	if entry.Kind == "Pod" && !hasEphemeralVolume && len(validation.IsDNS1123Subdomain(name)) == 0 {
		text = strings.Replace(text, `"`+name+`"`, "\x00", 1)
	}
	return entry.Manifest.APIVersion + " " + entry.Kind + " " + entry.Object.GetNamespace() + " " + text
}

// errorsOfTheStep finds the immutable fields that change, as far as a capture would show both objects.
func errorsOfTheStep(ctx context.Context, entry, live *objects.Entry) field.ErrorList {
	if changesOnlyPods(entry, live) {
		return nil
	}
	old := asCaptured(live)
	object := asCaptured(entry)
	if was := objects.AnyTemplateOf(old.(metav1.Object)); was != nil {
		is := objects.AnyTemplateOf(object.(metav1.Object))
		if objects.IsPartial(was) {
			objects.CopyImages(&is.Spec, &is.Spec, func(string) string { return "" })
		}
		if objects.IsPartial(was) || !digestsCompare(entry, live) {
			delete(was.Annotations, objects.DigestAnnotation)
			delete(is.Annotations, objects.DigestAnnotation)
		}
	}
	fillIn(old, object, live)
	legacyscheme.Scheme.Default(old)
	legacyscheme.Scheme.Default(object)
	return updateErrors(ctx, object, old, object)
}

// fillIn takes as unchanged the immutable fields that a hand-written claim, or an earlier build's capture of a Job, does without.
func fillIn(old, object runtime.Object, live *objects.Entry) {
	switch old := old.(type) {
	case *v1.PersistentVolumeClaim:
		wanted := &object.(*v1.PersistentVolumeClaim).Spec
		if len(old.Spec.AccessModes) == 0 {
			old.Spec.AccessModes = wanted.AccessModes
		}
		if len(old.Spec.Resources.Requests) == 0 {
			old.Spec.Resources = wanted.Resources
		}
	case *batchv1.Job:
		isCaptured := isSketch(live) || hasDigest(objects.TemplateOf(live.Object))
		if isCaptured && old.Spec.PodFailurePolicy == nil && live.LastApplied() == nil {
			wanted := &object.(*batchv1.Job).Spec
			old.Spec.PodFailurePolicy = wanted.PodFailurePolicy
		}
	}
}

// digestsCompare is false if the live template's digest covers what the cluster added and the other's cannot.
func digestsCompare(entry, live *objects.Entry) bool {
	capturedBeforeMerging := hasDigest(objects.AnyTemplateOf(entry.Object)) && !entry.IsMerged()
	return !capturedBeforeMerging && live.Object.GetLabels()[kueue.QueueNameLabel] == ""
}

func asCaptured(entry *objects.Entry) runtime.Object {
	object := entry.Object.(runtime.Object).DeepCopyObject()
	if template := objects.AnyTemplateOf(object.(metav1.Object)); template != nil {
		*template = shareable.TemplateWithDigest(*template)
		maps.DeleteFunc(template.Annotations, func(key, _ string) bool { return isRecord(key) && key != objects.DigestAnnotation })
	}
	if pod, is := object.(*v1.Pod); is {
		objects.CopyImages(&pod.Spec, &pod.Spec, objects.ImageDigest) // A pull policy is defaulted from its image.
		pod.Spec.Volumes = objects.SlimSpec(&pod.Spec).Volumes        // Not every capture shows local volumes.
	}
	kept := shareable.Kinds()[schema.GroupKind{Group: entry.Group, Kind: entry.Kind}.String()].Keep(fieldsIn(textOf(object)))
	reflect.ValueOf(object).Elem().SetZero()
	_ = json.Unmarshal(textOf(kept), object) // These are some of its own fields.
	return object
}

var listIndexes = regexp.MustCompile(`\[\d+\]`)

// without leaves out what would be wrong in any case, such as the fields that a capture lacks.
func without(errs field.ErrorList, regardless func() field.ErrorList) field.ErrorList {
	if len(errs) == 0 {
		return nil
	}
	others := regardless()
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return slices.ContainsFunc(others, func(other *field.Error) bool {
			sameField := listIndexes.ReplaceAllString(other.Field, "") == listIndexes.ReplaceAllString(err.Field, "")
			return sameField && other.Type == err.Type && other.Detail == err.Detail
		})
	})
}

// behindFeatureGate matches the errors for values that are simulated, and that an API server takes only with an alpha feature on.
var behindFeatureGate = regexp.MustCompile(`tolerations\[\d+\]\.operator: [^:]*: "(Lt|Gt)"|^spec\.updateStrategy\S*: .*"Recreate"|^spec\.minReplicas: [^:]*: 0:`)

func (a *applier) isExcused(err *field.Error, entry, live *objects.Entry) bool {
	handWritten := !a.served || a.captures.Has(entry.At.File) || a.sketches.Has(objectInFile{keyOf(entry), entry.At.File})
	switch {
	case strings.HasSuffix(err.Field, ".privileged") && err.Type == field.ErrorTypeForbidden: // Every cluster runs with --allow-privileged.
		return true
	case mayBeMendedByLiveEdits(err, live):
		return true
	case behindFeatureGate.MatchString(err.Error()):
		if !handWritten {
			a.diagnostics.AddNew(entry.Diagnose(diag.InvalidManifest, err.Field, "an API server refuses this unless a feature gate is on"))
		}
		return true
	}
	return handWritten && isLeftOut(err, entry, live)
}

// isLeftOut reports whether an error is only for the lack of something that scheduling does not read.
func isLeftOut(err *field.Error, entry, live *objects.Entry) bool {
	switch {
	case err.Type == field.ErrorTypeRequired:
		isRead := func(problem manifest.Problem) bool { return problem.Field == err.Field }
		return entry.Manifest == nil || !slices.ContainsFunc(entry.Manifest.Problems, isRead)
	case strings.HasPrefix(err.Detail, "`selector` does not match"):
		return lacks(entry, "spec.selector")
	case err.Field == "spec.scaleTargetRef.apiVersion":
		return lacks(entry, err.Field)
	case err.Field == "spec.selector" || err.Field == "spec.serviceName":
		return live != nil && lacks(live, err.Field) && strings.Contains(err.Detail, "immutable")
	}
	return false
}

func lacks(entry *objects.Entry, path string) bool {
	value, _, _ := unstructured.NestedFieldNoCopy(liveFields(entry), strings.Split(path, ".")...)
	return value == nil || value == ""
}
