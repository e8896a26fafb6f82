package objects

import (
	"regexp"

	"k8s.io/apimachinery/pkg/labels"
)

// HelmHookAnnotation lists the moments at which Helm makes an object.
const HelmHookAnnotation = "helm.sh/hook"

// annotationValues has annotations, each with a pattern for the values that count.
type annotationValues map[string]*regexp.Regexp

func (values annotationValues) match(e *Entry) bool {
	for annotation, pattern := range values {
		if pattern.MatchString(e.Object.GetAnnotations()[annotation]) {
			return true
		}
	}
	return false
}

// alwaysRemade marks what a deployment tool deletes and makes anew each time.
var alwaysRemade = annotationValues{
	HelmHookAnnotation:                regexp.MustCompile(`\b(pre|post)-upgrade\b`),
	"argocd.argoproj.io/hook":         regexp.MustCompile(`\b(Pre|Post)?Sync\b`),
	"argocd.argoproj.io/sync-options": regexp.MustCompile(`\bForce=true\b`),
}

// remadeIfChanged marks what is made anew in the place of a refused update. Helm leaves an install hook alone, but Argo CD runs it.
var remadeIfChanged = annotationValues{
	HelmHookAnnotation:                  regexp.MustCompile(`\b(pre|post)-install\b`),
	"kustomize.toolkit.fluxcd.io/force": regexp.MustCompile(`(?i)^enabled$`),
}

// IsForced reports whether a manifest's object is made anew where an update would be refused.
func (e *Entry) IsForced() bool {
	return !e.Created && (alwaysRemade.match(e) || remadeIfChanged.match(e))
}

// runsAgain reports whether the entry is the manifest of a Job that starts from nothing. old is the one of its name, or nil.
func (e *Entry) runsAgain(old *Entry) bool {
	if e.Kind != "Job" || TemplateOf(e.Object) == nil || !e.IsForced() {
		return false
	}
	if old == nil || alwaysRemade.match(e) {
		return true
	}
	running := TemplateOf(old.Object)
	wanted := *TemplateOf(e.Object)
	wanted.Labels = labels.Merge(running.Labels, wanted.Labels) // The cluster adds some.
	return old.RunsAgain || !SameTemplate(running, &wanted)
}

// isIdleHook reports whether a Job or a Pod is one that Helm renders, and makes only for a test, a deletion or a rollback.
func (e *Entry) isIdleHook() bool {
	isHook := !e.Created && e.Object.GetAnnotations()[HelmHookAnnotation] != ""
	return isHook && (e.Kind == "Job" || e.Kind == "Pod") && !e.IsForced()
}
