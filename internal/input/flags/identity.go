package flags

import (
	"errors"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// These flags of ours hold what the autoscaler's Deployment says about it, so that a capture keeps that too.
const (
	versionFlag    = "autoscaler-version"
	namespaceFlag  = "autoscaler-namespace"
	deploymentFlag = "autoscaler-deployment"
	archFlag       = "clusterapi-default-arch"
)

var architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

func (s *Settings) setVersion(text string) error {
	release, err := releases.Parse(text)
	if err != nil {
		return errors.New("want a release such as 1.33 or v1.33.2")
	}
	s.Options.AutoscalerVersion = release.String()
	return nil
}

func (s *Settings) setDefaultArch(name string) error {
	s.DefaultArch = name
	if !slices.Contains(architectures, name) {
		return errors.New("want one of " + strings.Join(architectures, ", "))
	}
	return nil
}

func (s *Settings) setDeployment(text string) error {
	namespace, name, _ := strings.Cut(text, "/")
	if text != "" && (namespace == "" || name == "") {
		return errors.New("want NAMESPACE/NAME")
	}
	s.Deployment = types.NamespacedName{Namespace: namespace, Name: name}
	return nil
}

// Release is the autoscaler's.
func (s *Settings) Release() releases.Release { return releases.Of(s.Options.AutoscalerVersion) }

// Sees reports whether a ConfigMap is in the autoscaler's namespace, and warns if not.
// A manifest in the default namespace counts, since it may have been written without one.
func (s *Settings) Sees(configMap *objects.Entry, diagnostics *diag.List) bool {
	namespace := configMap.Object.GetNamespace()
	if s.Namespace == "" || namespace == s.Namespace || namespace == metav1.NamespaceDefault && !configMap.FromCluster {
		return true
	}
	diagnostics.Add(configMap.Diagnose(diag.NoEffect, "", "is ignored, because the autoscaler's --namespace is %s", s.Namespace))
	return false
}

// environment has the container's variables whose values are known.
func environment(container *v1.Container, namespace string) map[string]string {
	variables := map[string]string{}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from == nil {
			variables[variable.Name] = variable.Value
		} else if from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" {
			variables[variable.Name] = namespace
		}
	}
	return variables
}

// withImplied adds to an installation's flags what its image, its environment and its defaults say.
func (i installation) withImplied(args []Arg, store *objects.Store) []Arg {
	implied := []Arg{{namespaceFlag, metav1.NamespaceSystem}}
	if release := releases.OfImage(i.container.Image); release != releases.Unknown {
		implied = append(implied, Arg{versionFlag, release.String()})
	}
	if arch := environment(i.container, "")["CAPI_SCALE_ZERO_DEFAULT_ARCH"]; slices.Contains(architectures, arch) {
		implied = append(implied, Arg{archFlag, arch})
	}
	if !isStopped(i.entry) && i.hasPods(store) {
		implied = append(implied, Arg{deploymentFlag, i.entry.Name()})
	}
	// A variable that the manifest does not resolve leaves the namespace unknown.
	return slices.DeleteFunc(Overlay(implied, args), func(arg Arg) bool { return arg.Name == namespaceFlag && strings.Contains(arg.Value, "$") })
}

// hasPods is false for a Deployment that is given only for its flags, and may run in another cluster.
func (i installation) hasPods(store *objects.Store) bool {
	for pod := range objects.Each[*v1.Pod](store) {
		if pod.Namespace == i.entry.Object.GetNamespace() && !kube.Finished(pod) && kube.Workload(pod) == i.entry.Name() {
			return true
		}
	}
	return false
}
