package objects

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

const (
	// NewAnnotation says whether a DaemonSet has yet to get pods on the nodes of the input.
	NewAnnotation = apis.Group + "/new"
	// MergedAnnotation marks the outcome of a three-way merge, so that a capture's replay takes it as it is.
	MergedAnnotation = apis.Group + "/merged"
	// AppliedFieldsAnnotation stands, in a capture, for kubectl's last-applied annotation.
	AppliedFieldsAnnotation = apis.Group + "/applied-fields"
	// LiveEditsAnnotation says that a template was edited on the cluster, in the part that a capture leaves out.
	// It holds the digest of that part as it was last applied.
	LiveEditsAnnotation = apis.Group + "/live-edits"
)

// BookkeepingAnnotations say how an object was applied, and are no part of it.
var BookkeepingAnnotations = []string{v1.LastAppliedConfigAnnotation, AppliedFieldsAnnotation, AppliedDigestAnnotation, LiveEditsAnnotation, MergedAnnotation}

// Manifest is what kubectl would read of an object that has not been through an API server.
type Manifest struct {
	// JSON is as it was written, with no defaults.
	JSON       []byte
	APIVersion string
	// IsLater means that an earlier path has described the cluster, so that this is a change to it.
	IsLater bool
	// Problems are those of a later manifest. They are bad input only if the API server does not refuse the object.
	Problems manifest.Problems
}

var blankImage = regexp.MustCompile(`"image"\s*:\s*(null|"")`)

// HasBlankImage tells a chart's unset value from a manifest that is written without images.
func (m *Manifest) HasBlankImage() bool { return blankImage.Match(m.JSON) }

// isApplied is false for the kinds that describe a cluster or its autoscaler. A later one of those replaces an earlier one.
func (k *kind) isApplied() bool {
	return k.group != apis.Group && (k.group != "" || !slices.Contains([]string{"Node", "ConfigMap", "Service", "ServiceAccount"}, k.name))
}

// prepareManifest is kind.prepare for an object that will be applied.
func (in *inspection) prepareManifest(k *kind, object metav1.Object) {
	written := &Manifest{APIVersion: in.source.Type().APIVersion, IsLater: in.decoder.isLater}
	in.willBeValidated = written.IsLater && len(in.problems) == 0
	k.prepare(in, object)
	unrendered := func(problem manifest.Problem) bool { return strings.Contains(problem.Message, "{{") }
	if in.willBeValidated && !slices.ContainsFunc(in.problems, unrendered) {
		written.Problems = in.problems
		in.problems = nil
	}
	// Pods that are written by hand can be very many, and most only describe the cluster.
	pod, isPod := object.(*v1.Pod)
	if !isPod || len(written.Problems) > 0 || written.IsLater && (!IsPartial(&v1.PodTemplateSpec{Spec: pod.Spec}) || blankImage.Match(in.source.JSON)) {
		written.JSON = bytes.Clone(in.source.JSON)
		in.entry.Manifest = written
	}
}

// Rewritten decodes another text in the place of a manifest's own. It is still that manifest which was applied.
func (e *Entry) Rewritten(text []byte) (*Entry, error) {
	source := manifest.NewObject(e.At, manifest.TypeMeta{APIVersion: e.Manifest.APIVersion, Kind: e.Kind}, text)
	result := (&decoder{isLater: true}).inspect(source, true)
	if result.entry == nil || len(result.problems) > 0 {
		return nil, e.Problemf("", "cannot be read once it is merged")
	}
	written := *e.Manifest
	written.Problems = nil
	if own := result.entry.Manifest; own != nil {
		written.Problems = own.Problems
	}
	result.entry.Manifest = &written
	return result.entry, nil
}

// LastApplied is the original for the next three-way merge, or nil.
func (e *Entry) LastApplied() []byte {
	if e.Manifest != nil && e.Manifest.IsLater && e.Object.GetAnnotations()[AppliedFieldsAnnotation] == "" {
		return e.Manifest.JSON
	}
	annotations := e.Object.GetAnnotations()
	if text := cmp.Or(annotations[AppliedFieldsAnnotation], annotations[v1.LastAppliedConfigAnnotation]); text != "" {
		return []byte(text)
	}
	return nil
}

// IsMerged reports whether the object is the outcome of a three-way merge.
func (e *Entry) IsMerged() bool { return e.Object.GetAnnotations()[MergedAnnotation] != "" }

// Custom is nil for an object that was not read as one.
func (e *Entry) Custom() *Custom {
	if custom, is := e.Object.(*Custom); is {
		return custom
	}
	return e.custom
}

// Raw is nil for an object that has a Go type here, but for a ReplicationController.
func (e *Entry) Raw() *Raw {
	if custom := e.Custom(); custom != nil {
		return &custom.Raw
	}
	raw, _ := e.Object.(*Raw)
	return raw
}

// IsDigested reports whether a capture has kept something else in the place of the object's own fields.
func (e *Entry) IsDigested() bool {
	custom, isCustom := e.Object.(*Custom)
	return isCustom && len(custom.Captured) > 0 || e.Raw() != nil && e.Raw().IsStub()
}

// markIfNew notes that a DaemonSet's manifest comes from a later source than some of the nodes.
func markIfNew(entry *Entry, afterNodes bool) {
	if set, is := entry.Object.(*appsv1.DaemonSet); is && afterNodes && !entry.FromCluster && !metav1.HasAnnotation(set.ObjectMeta, NewAnnotation) {
		metav1.SetMetaDataAnnotation(&set.ObjectMeta, NewAnnotation, "true")
	}
}
