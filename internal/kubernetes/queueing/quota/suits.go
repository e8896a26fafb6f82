package quota

import (
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// untoleratedTaint is nil if the pod, with the flavor's own tolerations, may run on the flavor's nodes.
func untoleratedTaint(pod *v1.PodSpec, flavor *kueue.ResourceFlavor) *v1.Taint {
	if len(flavor.Spec.NodeTaints) == 0 {
		return nil
	}
	keepsOff := func(t *v1.Taint) bool {
		return t.Effect == v1.TaintEffectNoSchedule || t.Effect == v1.TaintEffectNoExecute
	}
	tolerations := slices.Concat(pod.Tolerations, flavor.Spec.Tolerations)
	if taint, found := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), flavor.Spec.NodeTaints, tolerations, keepsOff, true); found {
		return &taint
	}
	return nil
}

// selects judges a flavor only by the labels that it has: about any other key, it knows nothing.
func selects(pod *v1.PodSpec, nodeLabels map[string]string) bool {
	for key, wanted := range pod.NodeSelector {
		if value, known := nodeLabels[key]; known && value != wanted {
			return false
		}
	}
	// Not kube.RequiredNodeAffinity: test/kueue builds this package on Kueue's own version of Kubernetes.
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil {
		return true
	}
	required := pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return true
	}
	var reduced v1.NodeSelector
	for _, term := range required.NodeSelectorTerms {
		known := slices.DeleteFunc(slices.Clone(term.MatchExpressions), func(r v1.NodeSelectorRequirement) bool {
			_, has := nodeLabels[r.Key]
			return !has
		})
		if len(known) == 0 {
			return true
		}
		reduced.NodeSelectorTerms = append(reduced.NodeSelectorTerms, v1.NodeSelectorTerm{MatchExpressions: known})
	}
	// A term that does not parse matches nothing.
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(&reduced).Match(&v1.Node{ObjectMeta: metav1.ObjectMeta{Labels: nodeLabels}})
	return matches
}
