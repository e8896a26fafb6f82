package fingerprint

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Selected holds the pod labels that some Filter plugin's selector names. The zero value has none.
type Selected struct {
	uses map[labelUse]int
	// specs counts those that share their selectors, as replicas do. Selectors are counted at the first Add and the last Remove.
	specs map[writtenSelectors]int
	// Version grows whenever Labels may give other bytes than before.
	Version int
}

// writtenSelectors says where in memory a spec has them.
type writtenSelectors struct {
	affinity    *v1.Affinity
	firstSpread *v1.TopologySpreadConstraint
	spreads     int
}

// labelUse is something that selectors name: a key, one of its values, or all of them.
type labelUse struct {
	key, value string
	part       labelPart
}

type labelPart int

const (
	keyOnly labelPart = iota
	oneValue
	// allValues is for matchLabelKeys, which compares the values of two pods.
	allValues
)

// Add notes what a pod's required affinity and hard spread select.
func (s *Selected) Add(spec *v1.PodSpec) { s.count(spec, 1) }

// Remove undoes Add.
func (s *Selected) Remove(spec *v1.PodSpec) { s.count(spec, -1) }

func (s *Selected) count(spec *v1.PodSpec, by int) {
	written := writtenSelectors{affinity: spec.Affinity, spreads: len(spec.TopologySpreadConstraints)}
	if written == (writtenSelectors{}) {
		return
	}
	if written.spreads > 0 {
		written.firstSpread = &spec.TopologySpreadConstraints[0]
	}
	if s.specs == nil {
		s.specs = map[writtenSelectors]int{}
	}

	before := s.specs[written]
	s.specs[written] = before + by
	if before == 0 || before+by == 0 {
		s.countSelectors(spec, by)
	}
}

func (s *Selected) countSelectors(spec *v1.PodSpec, by int) {
	if spec.Affinity != nil {
		for _, term := range slices.Concat(kube.RequiredAffinity(spec), kube.RequiredAntiAffinity(spec)) {
			s.countSelector(term.LabelSelector, nil, by) // The API server has merged its matchLabelKeys into the selector.
		}
	}
	for i := range spec.TopologySpreadConstraints {
		if spread := &spec.TopologySpreadConstraints[i]; spread.WhenUnsatisfiable == v1.DoNotSchedule {
			s.countSelector(spread.LabelSelector, spread.MatchLabelKeys, by)
		}
	}
}

func (s *Selected) countSelector(selector *metav1.LabelSelector, matchLabelKeys []string, by int) {
	if selector == nil {
		return
	}
	for key, value := range selector.MatchLabels {
		s.countUse(labelUse{key: key}, by)
		s.countUse(labelUse{key, value, oneValue}, by)
	}
	for _, requirement := range selector.MatchExpressions {
		s.countUse(labelUse{key: requirement.Key}, by)
		for _, value := range requirement.Values {
			s.countUse(labelUse{requirement.Key, value, oneValue}, by)
		}
	}
	for _, key := range matchLabelKeys {
		s.countUse(labelUse{key: key}, by)
		s.countUse(labelUse{key: key, part: allValues}, by)
	}
}

func (s *Selected) countUse(use labelUse, by int) {
	if s.uses == nil {
		s.uses = map[labelUse]int{}
	}
	before := s.uses[use]
	s.uses[use] = before + by
	if before == 0 || before+by == 0 {
		s.Version++
	}
}

// Labels appends a pod's labels so that two sets are equal if no selector tells them apart.
func (s *Selected) Labels(buf []byte, labels map[string]string) []byte {
	if len(s.uses) == 0 { // No selector, so no need to sort the labels.
		return append(buf, 0)
	}
	for _, label := range sortedEntries(make([]entry[string, string], 0, 16), labels) {
		key := label.key
		value := label.value
		switch {
		case s.uses[labelUse{key: key}] == 0:
		case s.uses[labelUse{key, value, oneValue}] > 0 || s.uses[labelUse{key: key, part: allValues}] > 0:
			buf = String(String(append(buf, 'v'), key), value)
		default:
			buf = String(append(buf, 'k'), key)
		}
	}
	return append(buf, 0)
}
