package apiserver

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// WithLabels returns a copy of an admitted pod, as if it had been admitted with these labels too.
func WithLabels(admitted *v1.Pod, added labels.Set) *v1.Pod {
	pod := new(*admitted)
	pod.Labels = labels.Merge(pod.Labels, added)
	pod.Spec.Affinity = pod.Spec.Affinity.DeepCopy()
	mergeLabelKeys(pod, added)
	return pod
}

// mergeLabelKeys writes matchLabelKeys and mismatchLabelKeys into the selectors, as the API server does for pod affinity.
func mergeLabelKeys(pod *v1.Pod, values map[string]string) {
	for _, term := range slices.Concat(kube.RequiredAffinity(&pod.Spec), kube.RequiredAntiAffinity(&pod.Spec)) {
		require := func(keys []string, operator metav1.LabelSelectorOperator) {
			for _, key := range keys {
				if value, has := values[key]; has && term.LabelSelector != nil {
					term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions,
						metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
		require(term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		require(term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}
