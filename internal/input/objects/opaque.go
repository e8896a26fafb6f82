package objects

import (
	"maps"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// BodyDigestAnnotation stands, on a captured object of an unknown kind, for all but its metadata.
const BodyDigestAnnotation = apis.Group + "/body-digest"

// Opaque is an object that is neither simulated nor known to be harmless. All that can be told is whether it changes.
type Opaque struct {
	*Entry
	raw *Raw
}

// NewOpaque takes the entry of a Raw or a Custom object.
func NewOpaque(entry *Entry) Opaque {
	if custom, is := entry.Object.(*Custom); is {
		return Opaque{entry, &custom.Raw}
	}
	return Opaque{entry, entry.Object.(*Raw)}
}

// IsUnknown reports whether nothing says what a Custom object does. One without a name is some tool's configuration, which no cluster would take.
func (s *Store) IsUnknown(entry *Entry) bool {
	if !isCustom(entry.Object) || entry.Unnamed {
		return false
	}
	return !isHarmless(schema.GroupKind{Group: entry.Group, Kind: entry.Kind}) && s.WorkloadKindOf(entry) == nil
}

// APIVersion is the one that the object was given in.
func (o Opaque) APIVersion() string { return o.raw.APIVersion }

// IsStub reports whether the object is what a capture kept of one that it did not understand.
func (c *Custom) IsStub() bool { return c.Annotations[BodyDigestAnnotation] != "" }

// Subject leaves out the default namespace, since the kind may have none.
func (o Opaque) Subject() diag.Subject {
	name := o.raw.Name
	if prefix := o.raw.GenerateName; prefix != "" && !o.Created && strings.HasPrefix(name, prefix) { // We made up the rest.
		name = prefix
	}
	if o.raw.Namespace != metav1.NamespaceDefault {
		name = qualified(o.raw.Namespace, name)
	}
	return diag.Subject{Kind: o.Kind, Name: name}
}

// Changed reports whether a manifest adds the object, or alters the dump's.
func (o Opaque) Changed() bool {
	deployed := o.Deployed()
	return !deployed.Created || !o.Restates(NewOpaque(deployed))
}

// Restates reports whether the object says nothing new. A cluster's version may have more labels and annotations.
func (o Opaque) Restates(other Opaque) bool {
	if o.Entry == other.Entry {
		return true
	}
	if o.BodyDigest() != other.BodyDigest() && !other.wasAppliedFrom(o) {
		return false
	}
	own := o.marks()
	others := other.marks()
	if o.isStub() || other.isStub() { // A capture drops annotations.
		own = withoutInert(o.raw.Labels)
		others = withoutInert(other.raw.Labels)
	}
	if o.Created {
		maps.DeleteFunc(own, func(key, _ string) bool { return !others.Has(key) })
	}
	if other.Created {
		maps.DeleteFunc(others, func(key, _ string) bool { return !own.Has(key) })
	}
	return maps.Equal(own, others)
}

func (o Opaque) isStub() bool { return o.raw.Annotations[BodyDigestAnnotation] != "" }

// wasAppliedFrom reports whether a cluster's object is what kubectl applied of the manifest, with only defaults added since.
func (o Opaque) wasAppliedFrom(manifest Opaque) bool {
	var live struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	_ = json.Unmarshal(o.raw.JSON, &live, lenient) // Without the annotation, nothing is known.
	applied := live.Metadata.Annotations[v1.LastAppliedConfigAnnotation]
	wanted := bodyOf(manifest.raw.JSON)
	return applied != "" && reflect.DeepEqual(wanted, bodyOf([]byte(applied))) && equality.Semantic.DeepDerivative(wanted, bodyOf(o.raw.JSON))
}

// inertMarks change with each release of a chart, or are ours.
var inertMarks = []string{"helm.sh/chart", "chart", "app.kubernetes.io/version", BodyDigestAnnotation}

// marks are the labels and annotations, which operators read too.
func (o Opaque) marks() labels.Set {
	return withoutInert(labels.Merge(o.raw.Labels, o.raw.Annotations))
}

func withoutInert(all labels.Set) labels.Set {
	marks := maps.Clone(all)
	for _, key := range inertMarks {
		delete(marks, key)
	}
	return marks
}

// BodyDigest covers what the object asks for. Captures store it, so it must not change.
func (o Opaque) BodyDigest() string {
	if stored := o.raw.Annotations[BodyDigestAnnotation]; stored != "" {
		return stored
	}
	text, _ := json.Marshal(bodyOf(o.raw.JSON), lenient, json.Deterministic(true)) // It was JSON a moment ago.
	return digest(text)
}

func bodyOf(object []byte) map[string]any {
	var body map[string]any
	_ = json.Unmarshal(object, &body, lenient, jsontext.AllowDuplicateNames(true)) // What is not JSON has no body.
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(body, key)
	}
	return body
}

// Doubt says that the object is not understood, and what to do. The verb says what the change does to it.
func (o Opaque) Doubt(verb string) diag.Diagnostic {
	subject := o.Subject()
	return diag.UnknownKind.New(subject, "%s %s is %s, and may make or alter pods in a way that is not simulated; "+
		"give the manifests that it renders to in its place, or declare its kind with a WorkloadKind", subject.Kind, subject.Name, verb).On(o.Kind)
}
