package run

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// warnOfNamespaceSelectors doubts the pods on both ends of an affinity that picks namespaces by labels which the input lacks.
func (p *Prepared) warnOfNamespaceSelectors() {
	if p.Source.Workloads.Describes("Namespace") {
		return
	}
	workloads := sets.New[string]()
	repelled := map[string]labels.Selector{}
	for _, pod := range p.Input.Cluster.Pods {
		if slices.ContainsFunc(kube.RequiredAffinity(&pod.Spec), readsNamespaceLabels) {
			workloads.Insert(kube.Workload(pod))
		}
		for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
			selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
			if err == nil && readsNamespaceLabels(term) {
				workloads.Insert(kube.Workload(pod))
				repelled[selector.String()] = selector
			}
		}
	}
	for _, selector := range repelled {
		for _, pod := range p.Input.Cluster.Pods {
			if selector.Matches(labels.Set(pod.Labels)) {
				workloads.Insert(kube.Workload(pod))
			}
		}
	}
	for _, workload := range sets.List(workloads) {
		p.Diagnostics.Add(diag.NamespacesNotDumped.New(diag.Workload(workload),
			"where %s may run depends on the labels of namespaces, and the input has no Namespaces; add namespaces to the dump", workload))
	}
}

// readsNamespaceLabels is false for a selector of all namespaces, or of some by name.
func readsNamespaceLabels(term v1.PodAffinityTerm) bool {
	selector := term.NamespaceSelector
	if selector == nil {
		return false
	}
	keys := sets.KeySet(selector.MatchLabels)
	for _, expression := range selector.MatchExpressions {
		keys.Insert(expression.Key)
	}
	return keys.Delete(v1.LabelMetadataName).Len() > 0
}

// builtInNamespaces exist on every cluster.
var builtInNamespaces = []string{"", metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic, v1.NamespaceNodeLease}

// doubtMissingNamespaces is no failure, since a deployment tool can be told to make the Namespace.
func (p *Prepared) doubtMissingNamespaces(store *objects.Store) {
	if !store.IsDump() || !p.Source.Workloads.Describes("Namespace") {
		return
	}
	known := sets.New(builtInNamespaces...)
	for _, entry := range store.Entries {
		if entry.Kind == "Namespace" {
			known.Insert(entry.Object.GetName())
		} else if entry.Deployed().FromCluster {
			known.Insert(entry.Object.GetNamespace())
		}
	}
	for _, entry := range store.Entries {
		namespace := entry.Object.GetNamespace()
		if known.Has(namespace) {
			continue
		}
		if entry.Kind == "Pod" || objects.AnyTemplateOf(entry.Object) != nil || store.WorkloadKindOf(entry) != nil {
			p.Diagnostics.Add(diag.Namesake.New(entry.Subject(),
				"%s is refused unless something makes Namespace %s, which neither the dump nor the change has", entry, namespace).On(namespace))
		}
	}
}
