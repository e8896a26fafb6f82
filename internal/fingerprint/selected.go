package fingerprint

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Selected holds, by key, the pod labels that some Filter plugin's selector names.
type Selected map[string]*selectedValues

type selectedValues struct {
	named map[string]bool
	// all is set by matchLabelKeys, which compares the values of two pods.
	all bool
}

// Add notes what a pod's required affinity and hard spread select.
func (s Selected) Add(spec *v1.PodSpec) {
	if spec.Affinity != nil {
		for _, term := range slices.Concat(kube.RequiredAffinity(spec), kube.RequiredAntiAffinity(spec)) {
			s.addSelector(term.LabelSelector, nil) // The API server has merged its matchLabelKeys into the selector.
		}
	}
	for i := range spec.TopologySpreadConstraints {
		if spread := &spec.TopologySpreadConstraints[i]; spread.WhenUnsatisfiable == v1.DoNotSchedule {
			s.addSelector(spread.LabelSelector, spread.MatchLabelKeys)
		}
	}
}

func (s Selected) addSelector(selector *metav1.LabelSelector, matchLabelKeys []string) {
	if selector == nil {
		return
	}
	for key, value := range selector.MatchLabels {
		s.addValues(key, value)
	}
	for _, requirement := range selector.MatchExpressions {
		s.addValues(requirement.Key, requirement.Values...)
	}
	for _, key := range matchLabelKeys {
		s.addValues(key).all = true
	}
}

func (s Selected) addValues(key string, values ...string) *selectedValues {
	if s[key] == nil {
		s[key] = &selectedValues{named: map[string]bool{}}
	}
	for _, value := range values {
		s[key].named[value] = true
	}
	return s[key]
}

// Labels appends a pod's labels so that two sets are equal if no selector tells them apart.
func (s Selected) Labels(buf []byte, labels map[string]string) []byte {
	for _, key := range sortedKeys(make([]string, 0, 16), labels) {
		values := s[key]
		value := labels[key]
		switch {
		case values == nil:
		case values.all || values.named[value]:
			buf = String(String(append(buf, 'v'), key), value)
		default:
			buf = String(append(buf, 'k'), key)
		}
	}
	return append(buf, 0)
}
