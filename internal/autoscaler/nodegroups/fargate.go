package nodegroups

import (
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// nameFargateWorkloads goes by templates too, since those make the pods that come later.
func (f *finder) nameFargateWorkloads(selectors []cloudfiles.Selector) {
	isSelected := f.fargateSelection(selectors)
	selected := sets.New[string]()
	unfit := sets.New[string]()
	examine := func(workload, namespace string, labels map[string]string, spec *v1.PodSpec) {
		if !isSelected(workload, namespace, labels) {
			return
		}
		selected.Insert(workload)
		if needsAHost(spec) || choosesItsNode(spec) || isTooLargeForFargate(spec) {
			unfit.Insert(workload)
		}
	}
	for _, pod := range f.cluster.Pods {
		if !kube.StaysOnItsNode(pod) {
			examine(kube.Workload(pod), pod.Namespace, pod.Labels, &pod.Spec)
		}
	}
	for _, entry := range f.store.Entries {
		template := objects.AnyTemplateOf(entry.Object)
		if template != nil && entry.Kind != "DaemonSet" && len(entry.Object.GetOwnerReferences()) == 0 {
			examine(entry.Name(), entry.Object.GetNamespace(), template.Labels, &template.Spec)
		}
	}

	if workloads := sets.List(selected); len(workloads) > 0 {
		subjects := append(diag.Each(diag.Workload, workloads), provisionerSubject(cloudfiles.Fargate))
		f.diagnostics.Add(diag.OtherProvisioner.About(subjects, "a Fargate profile may select the pods of %s, and Fargate is not simulated", some(workloads)))
	}
	for _, workload := range sets.List(unfit) {
		doubt := diag.FargateMayRefuse.New(diag.Workload(workload), "a Fargate profile may select the pods of %s, "+
			"which ask for a size, a GPU, a node's label, a part of the host or a volume that Fargate may not give them", workload)
		f.diagnostics.Add(doubt.On(cloudfiles.Fargate))
	}
}

// fargateSelection goes by the profiles, and by where pods run. Without a profile, any workload
// of a namespace with pods on Fargate may be selected, unless its own pods run elsewhere.
func (f *finder) fargateSelection(selectors []cloudfiles.Selector) func(workload, namespace string, labels map[string]string) bool {
	inProfile := fargateMatcher(selectors)
	nodes := f.fargateNodes()
	onFargate := sets.New[string]()
	elsewhere := sets.New[string]()
	namespaces := sets.New[string]()
	for _, pod := range f.cluster.Pods {
		if nodes.Has(pod.Spec.NodeName) {
			onFargate.Insert(kube.Workload(pod))
			namespaces.Insert(pod.Namespace)
		} else if pod.Spec.NodeName != "" {
			elsewhere.Insert(kube.Workload(pod))
		}
	}

	return func(workload, namespace string, labels map[string]string) bool {
		mayBeSelected := len(selectors) == 0 && namespaces.Has(namespace) && !elsewhere.Has(workload)
		return onFargate.Has(workload) || mayBeSelected || inProfile(namespace, labels)
	}
}

func (f *finder) fargateNodes() sets.Set[string] {
	nodes := sets.New[string]()
	for _, node := range f.provisionedNodes {
		if f.provisionerOf(node) == cloudfiles.Fargate {
			nodes.Insert(node.Name)
		}
	}
	return nodes
}

func needsAHost(spec *v1.PodSpec) bool {
	for container := range kube.Containers(spec) {
		hostPort := slices.ContainsFunc(container.Ports, func(port v1.ContainerPort) bool { return port.HostPort != 0 })
		if hostPort || kube.GPUs(container.Resources.Limits)+kube.GPUs(container.Resources.Requests) > 0 {
			return true
		}
	}
	mayBeOfAHost := func(volume v1.Volume) bool {
		return volume.PersistentVolumeClaim != nil || volume.Ephemeral != nil || volume.HostPath != nil
	}
	return spec.HostNetwork || spec.HostPID || spec.HostIPC || slices.ContainsFunc(spec.Volumes, mayBeOfAHost)
}

// fargateNode has the labels that all of Fargate's nodes share.
var fargateNode = &v1.Node{ObjectMeta: metav1.ObjectMeta{
	Labels: map[string]string{v1.LabelOSStable: "linux", v1.LabelArchStable: "amd64", computeTypeLabel: "fargate"},
}}

func choosesItsNode(spec *v1.PodSpec) bool {
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(&v1.Pod{Spec: *spec}).Match(fargateNode) // A broken selector matches no node.
	return !matches
}

// isTooLargeForFargate goes by its largest size, 16 CPUs and 120 GiB, of which it keeps 256 MiB.
func isTooLargeForFargate(spec *v1.PodSpec) bool {
	requests := kube.Requests(&v1.Pod{Spec: *spec})
	return requests.Cpu().CmpInt64(16) > 0 || requests.Memory().CmpInt64(120<<30-256<<20) > 0
}

// fargateMatcher tells whether any of the selectors selects a pod.
func fargateMatcher(selectors []cloudfiles.Selector) func(namespace string, labels map[string]string) bool {
	compiled := make([]fargateSelector, len(selectors))
	for i, selector := range selectors {
		compiled[i] = newFargateSelector(selector)
	}
	return func(namespace string, labels map[string]string) bool {
		return slices.ContainsFunc(compiled, func(s fargateSelector) bool { return s.selects(namespace, labels) })
	}
}

type fargateSelector struct {
	namespace *regexp.Regexp
	// labels each match KEY=VALUE.
	labels []*regexp.Regexp
}

// longestLabel is above the length of any key with its value.
const longestLabel = 512

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func newFargateSelector(selector cloudfiles.Selector) fargateSelector {
	pattern := func(text string) *regexp.Regexp {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(text[:min(len(text), longestLabel)], "?"))
		return regexp.MustCompile("^" + wildcards.Replace(quoted) + "$")
	}
	s := fargateSelector{namespace: pattern(selector.Namespace)}
	for key, value := range selector.Labels {
		s.labels = append(s.labels, pattern(key+"="+value))
	}
	return s
}

func (s fargateSelector) selects(namespace string, labels map[string]string) bool {
	isMissing := func(wanted *regexp.Regexp) bool {
		for key, value := range labels {
			if wanted.MatchString(key + "=" + value) {
				return false
			}
		}
		return true
	}
	return s.namespace.MatchString(namespace) && !slices.ContainsFunc(s.labels, isMissing)
}
