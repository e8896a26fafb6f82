package objects

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// A capture keeps these of an object that is not understood. Captures store them, so how they are worked out must not change.
const (
	// bodyDigestAnnotation stands for all but the metadata.
	bodyDigestAnnotation = apis.Group + "/body-digest"
	// AppliedDigestAnnotation stands for the body, or a workload's template, that kubectl last applied.
	AppliedDigestAnnotation = apis.Group + "/applied-digest"
	// annotationDigestsAnnotation has a digest of each annotation's key and value.
	annotationDigestsAnnotation = apis.Group + "/annotation-digests"
)

// StubAnnotations are enough to tell whether a manifest changes the object.
func (o Opaque) StubAnnotations() map[string]string {
	annotations := map[string]string{
		bodyDigestAnnotation:        o.bodyDigest(),
		AppliedDigestAnnotation:     o.appliedDigest(),
		annotationDigestsAnnotation: o.annotationDigests().String(),
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	return annotations
}

// IsStub reports whether the object is what a capture kept of one that it did not understand.
func (r *Raw) IsStub() bool { return r.Annotations[bodyDigestAnnotation] != "" }

func (o Opaque) bodyDigest() string {
	if o.raw.IsStub() {
		return o.raw.Annotations[bodyDigestAnnotation]
	}
	return digestOfBody(bodyOf(o.raw.JSON))
}

// appliedDigest is empty unless the object is what kubectl last applied, with only defaults added since.
func (o Opaque) appliedDigest() string {
	if o.raw.IsStub() {
		return o.raw.Annotations[AppliedDigestAnnotation]
	}
	var live struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	_ = json.Unmarshal(o.raw.JSON, &live, lenient) // Without the annotation, nothing is known.
	applied := bodyOf([]byte(live.Metadata.Annotations[v1.LastAppliedConfigAnnotation]))
	if applied == nil || !equality.Semantic.DeepDerivative(applied, bodyOf(o.raw.JSON)) {
		return ""
	}
	return digestOfBody(applied)
}

func bodyOf(object []byte) map[string]any {
	var body map[string]any
	_ = json.Unmarshal(object, &body, lenient, jsontext.AllowDuplicateNames(true)) // What is not JSON has no body.
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(body, key)
	}
	return body
}

func digestOfBody(body map[string]any) string {
	text, _ := json.Marshal(body, lenient, json.Deterministic(true)) // It was JSON a moment ago.
	return digest(text)
}

// inertMarks change with each release of a chart, or repeat the object.
var inertMarks = []string{"helm.sh/chart", "chart", "app.kubernetes.io/version", v1.LastAppliedConfigAnnotation, AppliedFieldsAnnotation, MergedAnnotation}

func isInert(key, _ string) bool { return slices.Contains(inertMarks, key) }

// marks are the labels and annotations, which operators read too.
func (o Opaque) marks() labels.Set {
	marks := labels.Merge(o.raw.Labels, o.annotationDigests())
	maps.DeleteFunc(marks, isInert)
	return marks
}

func (o Opaque) annotationDigests() labels.Set {
	if o.raw.IsStub() {
		stored, _ := labels.ConvertSelectorToLabelsMap(o.raw.Annotations[annotationDigestsAnnotation]) // An edited one then differs.
		return stored
	}
	digests := labels.Set{}
	for key, value := range o.raw.Annotations {
		if !isInert(key, value) {
			digests[digest([]byte(key))] = digest([]byte(o.raw.Name + "/" + key + "=" + value))
		}
	}
	return digests
}
