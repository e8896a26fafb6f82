package objects

import (
	"maps"
	"regexp"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// HelmHookAnnotation lists the moments at which Helm makes an object.
const HelmHookAnnotation = "helm.sh/hook"

const argoHookAnnotation = "argocd.argoproj.io/hook"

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
	argoHookAnnotation:                regexp.MustCompile(`\b(Pre|Post)?Sync\b`),
	"argocd.argoproj.io/sync-options": regexp.MustCompile(`\bForce=true\b`),
}

var installHook = regexp.MustCompile(`\b(pre|post)-install\b`)

// remadeIfChanged marks what is made anew in the place of a refused update. Helm leaves an install hook alone, but Argo CD runs it.
var remadeIfChanged = annotationValues{
	HelmHookAnnotation:                  installHook,
	"kustomize.toolkit.fluxcd.io/force": regexp.MustCompile(`(?i)^enabled$`),
}

// The hooks that an install or an upgrade runs: before it applies the other objects, along with them, and afterwards.
var (
	earlyHooks = annotationValues{HelmHookAnnotation: regexp.MustCompile(`\bpre-(install|upgrade)\b`), argoHookAnnotation: regexp.MustCompile(`\bPreSync\b`)}
	syncHooks  = annotationValues{argoHookAnnotation: regexp.MustCompile(`\bSync\b`)}
	lateHooks  = annotationValues{HelmHookAnnotation: regexp.MustCompile(`\bpost-(install|upgrade)\b`), argoHookAnnotation: regexp.MustCompile(`\bPostSync\b`)}
)

// IsHook reports whether the entry is the manifest of a Job or a Pod that a deployment tool runs to its end.
func (e *Entry) IsHook() bool {
	if e.FromCluster || e.Kind != "Job" && e.Kind != "Pod" || len(e.Object.GetAnnotations()) == 0 {
		return false
	}
	return earlyHooks.match(e) || syncHooks.match(e) || lateHooks.match(e)
}

// IsEarlyHook reports whether it has to finish before the other objects are applied.
func (e *Entry) IsEarlyHook() bool { return e.IsHook() && earlyHooks.match(e) }

// IsEarlyOnlyInUpgrade reports whether Helm runs it after an install. Argo CD's own annotation knows no such difference.
func (e *Entry) IsEarlyOnlyInUpgrade() bool {
	annotations := e.Object.GetAnnotations()
	events := installHook.FindAllString(annotations[HelmHookAnnotation], -1)
	isPreSync := earlyHooks[argoHookAnnotation].MatchString(annotations[argoHookAnnotation])
	return slices.Equal(events, []string{"post-install"}) && !isPreSync
}

// FollowsEarlyHooks reports whether the entry is a manifest that is applied only once those have finished.
func (e *Entry) FollowsEarlyHooks() bool { return e.IsManifest() && !earlyHooks.match(e) }

// InHookOrder has the entries in the order in which their pods ask for room. A hook that runs both early and late counts as late, when there is less.
func (s *Store) InHookOrder() []*Entry {
	if !slices.ContainsFunc(s.Entries, (*Entry).IsHook) {
		return s.Entries
	}
	var early, others, late []*Entry
	for _, e := range s.Entries {
		switch {
		case e.IsHook() && lateHooks.match(e):
			late = append(late, e)
		case e.IsEarlyHook():
			early = append(early, e)
		default:
			others = append(others, e)
		}
	}
	return slices.Concat(early, others, late)
}

// IsForced reports whether a manifest's object is made anew where an update would be refused.
func (e *Entry) IsForced() bool {
	return !e.FromCluster && (alwaysRemade.match(e) || remadeIfChanged.match(e))
}

// IsAlwaysRemade reports whether a manifest's object is made anew even if it is unchanged.
func (e *Entry) IsAlwaysRemade() bool { return !e.FromCluster && alwaysRemade.match(e) }

// IsInstallHook reports whether Helm makes the object only when it first installs the chart.
func (e *Entry) IsInstallHook() bool {
	return installHook.MatchString(e.Object.GetAnnotations()[HelmHookAnnotation]) && !alwaysRemade.match(e)
}

// idleArgoHooks are those that no sync runs, unless it fails.
var idleArgoHooks = annotationValues{argoHookAnnotation: regexp.MustCompile(`^(\s*(Skip|SyncFail|PreDelete|PostDelete)\s*(,|$))+$`)}

// isIdleHook reports whether a deployment tool renders a workload and does not make it now:
// it is for a test, a failure, a deletion or a rollback, or it is an unchanged Pod of an installation that is over.
func (s *Store) isIdleHook(e *Entry) bool {
	if e.FromCluster || !makesPods(e) {
		return false
	}
	if e.Object.GetAnnotations()[HelmHookAnnotation] == "" {
		return idleArgoHooks.match(e)
	}
	return !alwaysRemade.match(e) && (!remadeIfChanged.match(e) || s.restatesDumpedPod(e))
}

// restatesDumpedPod compares only what a cluster leaves as it was written.
func (s *Store) restatesDumpedPod(e *Entry) bool {
	pod, isPod := e.Object.(*v1.Pod)
	earlier := s.Find("", "Pod", e.Object.GetNamespace(), e.Object.GetName())
	if !isPod || earlier == nil || !earlier.FromCluster {
		return false
	}
	dumped := earlier.Object.(*v1.Pod)
	return equality.Semantic.DeepEqual(kube.Requests(pod), kube.Requests(dumped)) &&
		maps.Equal(pod.Spec.NodeSelector, dumped.Spec.NodeSelector) &&
		equality.Semantic.DeepEqual(pod.Spec.Affinity, dumped.Spec.Affinity)
}
