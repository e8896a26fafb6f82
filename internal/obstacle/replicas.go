package obstacle

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Kin is equal for pods of one workload that ask for the same, so that one of them can speak for all.
func Kin(pod *v1.Pod) string {
	requests := map[v1.ResourceName]int64{}
	for name, amount := range kube.Requests(pod) {
		requests[name] = amount.MilliValue()
	}
	return fmt.Sprint(kube.Workload(pod), pod.Spec.NodeSelector, requests)
}

// SameReasons reports whether the same node groups gave the same reasons.
func SameReasons(a, b map[string]*simulator.Rejection) bool {
	return maps.EqualFunc(a, b, func(x, y *simulator.Rejection) bool { return slices.Equal(x.Messages, y.Messages) })
}

// Rules names what can keep a pod off a new node that its replica fitted.
func Rules(pod *v1.Pod) string {
	var rules []string
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == v1.DoNotSchedule {
			rules = append(rules, fmt.Sprintf("their spread over %s (maxSkew %d)", constraint.TopologyKey, constraint.MaxSkew))
		}
	}
	for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
		rules = append(rules, "their anti-affinity over "+term.TopologyKey)
	}
	for _, term := range kube.RequiredAffinity(&pod.Spec) {
		rules = append(rules, "their affinity over "+term.TopologyKey)
	}
	return cmp.Or(strings.Join(rules, " or "), "a claim that they share, or another pod's anti-affinity,")
}

// Loosenings each relax one of those rules.
func Loosenings(pod *v1.Pod) []Remedy {
	var remedies []Remedy
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == v1.DoNotSchedule {
			remedies = append(remedies, softening(constraint.TopologyKey))
		}
	}
	for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
		remedies = append(remedies, preferring(avoids, term.TopologyKey)...)
	}
	for _, term := range kube.RequiredAffinity(&pod.Spec) {
		remedies = append(remedies, preferring(seeks, term.TopologyKey)...)
	}
	return remedies
}
