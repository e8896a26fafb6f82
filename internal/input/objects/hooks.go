package objects

import (
	"regexp"

	batchv1 "k8s.io/api/batch/v1"
)

// HelmHookAnnotation lists the moments at which Helm makes an object.
const HelmHookAnnotation = "helm.sh/hook"

// remaking has the annotations under which a deployment tool deletes a Job and makes it anew, each with the values that say so.
var remaking = map[string]*regexp.Regexp{
	HelmHookAnnotation:                  regexp.MustCompile(`\b(pre|post)-upgrade\b`),
	"argocd.argoproj.io/hook":           regexp.MustCompile(`\b(Pre|Post)?Sync\b`),
	"argocd.argoproj.io/sync-options":   regexp.MustCompile(`\bForce=true\b`),
	"kustomize.toolkit.fluxcd.io/force": regexp.MustCompile(`(?i)^enabled$`),
}

var installHook = regexp.MustCompile(`\b(pre|post)-install\b`)

// RunsAgain reports whether an entry is the manifest of a Job that is made anew when it is deployed.
func (e *Entry) RunsAgain() bool {
	job, is := e.Object.(*batchv1.Job)
	if !is || e.Created {
		return false
	}
	for annotation, values := range remaking {
		if values.MatchString(job.Annotations[annotation]) {
			return true
		}
	}
	return false
}

// isIdleHook reports whether Helm renders a Job or a Pod and does not make it now: it is for a test,
// a deletion, a rollback, or an installation that is over.
func (s *Store) isIdleHook(e *Entry) bool {
	moments := e.Object.GetAnnotations()[HelmHookAnnotation]
	if moments == "" || e.Created || e.Kind != "Job" && e.Kind != "Pod" {
		return false
	}
	if e.RunsAgain() || remaking[HelmHookAnnotation].MatchString(moments) {
		return false
	}
	earlier := s.Find(e.Group, e.Kind, e.Object.GetNamespace(), e.Object.GetName())
	return !installHook.MatchString(moments) || earlier != nil && earlier.Created
}
