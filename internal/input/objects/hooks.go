package objects

import (
	"maps"
	"regexp"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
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

var installHook = regexp.MustCompile(`\b(pre|post)-install\b`)

// remadeIfChanged marks what is made anew in the place of a refused update. Helm leaves an install hook alone, but Argo CD runs it.
var remadeIfChanged = annotationValues{
	HelmHookAnnotation:                  installHook,
	"kustomize.toolkit.fluxcd.io/force": regexp.MustCompile(`(?i)^enabled$`),
}

// IsForced reports whether a manifest's object is made anew where an update would be refused.
func (e *Entry) IsForced() bool {
	return !e.Created && (alwaysRemade.match(e) || remadeIfChanged.match(e))
}

// runsAgain reports whether the entry is the manifest of a Job that starts from nothing. old is the one of its name, or nil.
func (e *Entry) runsAgain(old *Entry) bool {
	job, isJob := e.Object.(*batchv1.Job)
	if !isJob || !e.IsForced() {
		return false
	}
	if old == nil || alwaysRemade.match(e) {
		return true
	}
	running := &old.Object.(*batchv1.Job).Spec
	wanted := job.Spec.Template
	wanted.Labels = labels.Merge(running.Template.Labels, wanted.Labels) // The cluster adds some.
	return old.RunsAgain || refusesCompletions(running, &job.Spec) || !SameTemplate(&running.Template, &wanted)
}

// refusesCompletions is false for an Indexed Job that is scaled, which changes them together with its parallelism.
func refusesCompletions(running, wanted *batchv1.JobSpec) bool {
	indexed := ptr.Equal(wanted.CompletionMode, new(batchv1.IndexedCompletion)) && ptr.Equal(running.CompletionMode, wanted.CompletionMode)
	elastic := indexed && ptr.Equal(wanted.Completions, wanted.Parallelism)
	return wanted.Completions != nil && !ptr.Equal(wanted.Completions, running.Completions) && !elastic
}

// IsInstallHook reports whether Helm makes the object only when it first installs the chart.
func (e *Entry) IsInstallHook() bool {
	return installHook.MatchString(e.Object.GetAnnotations()[HelmHookAnnotation]) && !alwaysRemade.match(e)
}

// isIdleHook reports whether Helm renders a Job or a Pod and does not make it now:
// it is for a test, a deletion or a rollback, or it is an unchanged Pod of an installation that is over.
func (s *Store) isIdleHook(e *Entry) bool {
	isHook := !e.Created && e.Object.GetAnnotations()[HelmHookAnnotation] != ""
	if !isHook || e.Kind != "Job" && e.Kind != "Pod" || alwaysRemade.match(e) {
		return false
	}
	return !remadeIfChanged.match(e) || s.restatesDumpedPod(e)
}

// restatesDumpedPod compares only what a cluster leaves as it was written.
func (s *Store) restatesDumpedPod(e *Entry) bool {
	pod, isPod := e.Object.(*v1.Pod)
	earlier := s.Find("", "Pod", e.Object.GetNamespace(), e.Object.GetName())
	if !isPod || earlier == nil || !earlier.Created {
		return false
	}
	dumped := earlier.Object.(*v1.Pod)
	return equality.Semantic.DeepEqual(kube.Requests(pod), kube.Requests(dumped)) &&
		maps.Equal(pod.Spec.NodeSelector, dumped.Spec.NodeSelector) &&
		equality.Semantic.DeepEqual(pod.Spec.Affinity, dumped.Spec.Affinity)
}
