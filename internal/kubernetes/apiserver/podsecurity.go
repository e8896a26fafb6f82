package apiserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/kubernetes/pkg/apis/core"
	securityapi "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func (p *admissionPlugins) podSecurity() admissionStep {
	return admissionStep{
		plugin: "PodSecurity",
		concerns: func(request PodRequest, _ *v1.PodSpec) bool {
			return enforcedIn(p.namespace(request.Namespace)).Level != securityapi.LevelPrivileged && request.Template != nil
		},
		validate: func(request PodRequest, _ *core.Pod) error {
			enforced := enforcedIn(p.namespace(request.Namespace))
			if !request.ByOperator && showsSecurity(request.Template) {
				return violation(enforced, request.Template)
			}
			enforced.Level = securityapi.LevelBaseline // The restricted level asks for what such a template leaves out.
			return violation(enforced, hostNetworking(request.Template))
		},
	}
}

// hostNetworking is the part of a template that even a sketch shows, and that no operator takes away.
func hostNetworking(template *v1.PodTemplateSpec) *v1.PodTemplateSpec {
	part := &v1.PodTemplateSpec{Spec: v1.PodSpec{HostNetwork: template.Spec.HostNetwork}}
	for container := range kube.Containers(&template.Spec) {
		part.Spec.Containers = append(part.Spec.Containers, v1.Container{Name: container.Name, Ports: container.Ports})
	}
	return part
}

func (p *admissionPlugins) podSecurityDoubts(request PodRequest) []string {
	namespace := p.namespace(request.Namespace)
	enforced := enforcedIn(namespace)
	if enforced.Level == securityapi.LevelPrivileged {
		return nil
	}
	shown := showsSecurity(request.Template)
	tightened := namespace.Deployed().FromCluster && securityapi.CompareLevels(enforced.Level, enforcedIn(namespace.Deployed()).Level) > 0
	if !shown && tightened {
		return []string{fmt.Sprintf("is in a namespace that now enforces PodSecurity %q, and the input lacks its security settings", enforced)}
	}
	if shown && request.ByOperator && violation(enforced, request.Template) != nil {
		return []string{fmt.Sprintf("violates PodSecurity %q, unless its operator adds the security settings", enforced)}
	}
	return nil
}

// enforcedIn takes a namespace that may be nil.
func enforcedIn(namespace *objects.Entry) securityapi.LevelVersion {
	unlabelled := securityapi.LevelVersion{Level: securityapi.LevelPrivileged, Version: securityapi.LatestVersion()}
	if namespace == nil {
		return unlabelled
	}
	// A level that does not parse counts as restricted, here as in an API server.
	labelled, _ := securityapi.PolicyToEvaluate(namespace.Object.GetLabels(), securityapi.Policy{Enforce: unlabelled})
	return labelled.Enforce
}

// violation has the reasons and not their details, which quote fields that may not leave in a result.
func violation(enforced securityapi.LevelVersion, template *v1.PodTemplateSpec) error {
	result := policy.AggregateCheckResults(securityEvaluator().EvaluatePod(enforced, &template.ObjectMeta, &template.Spec))
	if result.Allowed {
		return nil
	}
	return fmt.Errorf("violates PodSecurity %q: %s", enforced, result.ForbiddenReason())
}

// showsSecurity is false for a template that has only what scheduling reads: a sketch, or that of an earlier capture.
func showsSecurity(template *v1.PodTemplateSpec) bool {
	if template == nil {
		return false
	}
	if template.Annotations[objects.SecurityAnnotation] != "" {
		return true
	}
	for container := range kube.Containers(&template.Spec) {
		if objects.ImageDigest(container.Image) != container.Image { // It is neither left out, nor a capture's digest.
			return true
		}
	}
	return false
}

// securityChecks are Kubernetes' own. For a captured template, each gives the result that the capture recorded.
var securityChecks = sync.OnceValue(func() []policy.Check {
	checks := policy.DefaultChecks()
	for _, check := range checks {
		for i, version := range check.Versions {
			check.Versions[i].CheckPod = func(metadata *metav1.ObjectMeta, spec *v1.PodSpec) policy.CheckResult {
				record := metadata.Annotations[objects.SecurityAnnotation]
				if record == "" {
					return version.CheckPod(metadata, spec)
				}
				var reasons map[string]string
				err := json.Unmarshal([]byte(record), &reasons)
				reason := reasons[checkKey(check, version)]
				return policy.CheckResult{Allowed: err == nil && reason == "", ForbiddenReason: reason}
			}
		}
	}
	return checks
})

var securityEvaluator = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(securityChecks(), nil)
	utilruntime.Must(err)
	return evaluator
})

// checkKey is stored in captures, so it must not change.
func checkKey(check policy.Check, version policy.VersionedCheck) string {
	return string(check.ID) + "@" + version.MinimumVersion.String()
}

// SecurityRecord is what a capture keeps in the place of a template's security settings: the checks that it fails, and
// Kubernetes' fixed words for each. It is empty if the template does not show them.
func SecurityRecord(template *v1.PodTemplateSpec) string {
	if !showsSecurity(template) {
		return ""
	}
	reasons := map[string]string{}
	for _, check := range securityChecks() {
		for _, version := range check.Versions {
			if result := version.CheckPod(&template.ObjectMeta, &template.Spec); !result.Allowed {
				reasons[checkKey(check, version)] = cmp.Or(result.ForbiddenReason, policy.UnknownForbiddenReason)
			}
		}
	}
	text, _ := json.Marshal(reasons) // Strings always encode.
	return string(text)
}
