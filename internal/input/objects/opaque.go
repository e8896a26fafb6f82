package objects

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaleupsim/scaleupsim/internal/diag"
)

// Opaque is an object that is neither simulated nor known to be harmless. All that can be told is whether it changes.
type Opaque struct {
	*Entry
	raw *Raw
}

// NewOpaque takes the entry of a Raw or a Custom object.
func NewOpaque(entry *Entry) Opaque { return Opaque{entry, entry.Raw()} }

// IsUnknown reports whether nothing says what a Custom object does. One without a name is some tool's configuration, which no cluster would take.
func (s *Store) IsUnknown(entry *Entry) bool {
	if entry.Custom() == nil || entry.Unnamed {
		return false
	}
	return !isHarmless(schema.GroupKind{Group: entry.Group, Kind: entry.Kind}) && s.WorkloadKindOf(entry) == nil
}

// APIVersion is the one that the object was given in.
func (o Opaque) APIVersion() string { return o.raw.APIVersion }

// Subject leaves out the default namespace, since the kind may have none.
func (o Opaque) Subject() diag.Subject {
	name := o.Object.GetName()
	if prefix := o.raw.GenerateName; prefix != "" && !o.FromCluster && strings.HasPrefix(name, prefix) { // We made up the rest.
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
	return !deployed.FromCluster || !o.Restates(NewOpaque(deployed))
}

// Restates reports whether the object says nothing new. A cluster's version may have more labels and annotations.
func (o Opaque) Restates(other Opaque) bool {
	if o.Entry == other.Entry {
		return true
	}
	if body := o.bodyDigest(); body != other.bodyDigest() && body != other.appliedDigest() {
		return false
	}
	own := o.marks()
	others := other.marks()
	if o.FromCluster {
		maps.DeleteFunc(own, func(key, _ string) bool { return !others.Has(key) })
	}
	if other.FromCluster {
		maps.DeleteFunc(others, func(key, _ string) bool { return !own.Has(key) })
	}
	return maps.Equal(own, others)
}

// Doubt says that the object is not understood, and what to do. The verb says what the change does to it.
func (o Opaque) Doubt(verb string) diag.Diagnostic {
	subject := o.Subject()
	return diag.UnknownKind.New(subject, "%s %s is %s, and may make or alter pods in a way that is not simulated; "+
		"give the manifests that it renders to in its place, or declare its kind with a WorkloadKind", subject.Kind, subject.Name, verb).On(o.Kind)
}
