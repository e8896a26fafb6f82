package objects

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
)

// Only the captures of earlier builds have these.
const (
	// incompleteAnnotation has, on the Autoscaler, a line for each cause of incomplete input.
	incompleteAnnotation = apis.Group + "/incomplete"
	// outdatedAnnotation marks the template of a Deployment's earlier revision, in a capture that has no digests.
	outdatedAnnotation = apis.Group + "/outdated"
)

// unmatchedDigest is not hexadecimal, so no template's digest equals it.
const unmatchedDigest = "outdated"

// migrate rewrites an object of an earlier build's capture in today's form, before the store takes it.
// No other code knows these annotations.
func migrate(entry *Entry) {
	if autoscaler, is := entry.Object.(*apis.Autoscaler); is {
		migrateIncomplete(&autoscaler.ObjectMeta, entry.At.File)
	}
	if template := TemplateOf(entry.Object); template != nil {
		migrateOutdated(&template.ObjectMeta)
	}
}

// migrateIncomplete turns each line into a recorded diagnostic.
func migrateIncomplete(autoscaler *metav1.ObjectMeta, file string) {
	causes := autoscaler.Annotations[incompleteAnnotation]
	if causes == "" {
		return
	}
	recorded, err := diag.Parse(cmp.Or(autoscaler.Annotations[DiagnosticsAnnotation], "[]"))
	if err != nil {
		return // The store refuses the object for this.
	}

	var all diag.List
	for line := range strings.Lines(causes) {
		all.Add(diag.InputCutShort.New(diag.File(file), "%s", strings.TrimSpace(line)))
	}
	all.Add(recorded...)
	autoscaler.Annotations[DiagnosticsAnnotation] = all.JSON()
	delete(autoscaler.Annotations, incompleteAnnotation)
}

// migrateOutdated gives the template a digest by which it differs from the Deployment's, whatever that is.
func migrateOutdated(template *metav1.ObjectMeta) {
	if template.Annotations[outdatedAnnotation] == "" {
		return
	}
	template.Annotations[DigestAnnotation] = unmatchedDigest
	delete(template.Annotations, outdatedAnnotation)
}
