package explain

import (
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// ReplicaKey is equal for pods of one workload that ask for the same, so that one explanation serves them all.
func ReplicaKey(pod *v1.Pod) string {
	requests := map[v1.ResourceName]int64{}
	for name, amount := range kube.Requests(pod) {
		requests[name] = amount.MilliValue()
	}
	return fmt.Sprint(kube.Workload(pod), pod.Spec.NodeSelector, requests)
}

// SameReasons reports whether the same node groups gave the same reasons.
func SameReasons(a, b map[string]*scheduler.Rejection) bool {
	return maps.EqualFunc(a, b, func(x, y *scheduler.Rejection) bool { return slices.Equal(x.Messages, y.Messages) })
}

// replicaRules lists what can keep a pod off a new node that its replica fitted, each with the change that drops it.
func replicaRules(pod *v1.Pod) (rules []string, relaxations []change.Change) {
	add := func(rule string, action change.Action, key string) {
		rules = append(rules, rule)
		relaxations = append(relaxations, change.Change{Action: action, Key: key})
	}
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == v1.DoNotSchedule {
			add(fmt.Sprintf("their spread over %s (maxSkew %d)", c.TopologyKey, c.MaxSkew), change.SoftenSpread, c.TopologyKey)
		}
	}
	for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
		add("their anti-affinity over "+term.TopologyKey, change.PreferAntiAffinity, term.TopologyKey)
	}
	for _, term := range kube.RequiredAffinity(&pod.Spec) {
		add("their affinity over "+term.TopologyKey, change.PreferAffinity, term.TopologyKey)
	}
	return rules, relaxations
}

// Relaxations each drop a rule that can keep a pod from where its replica fitted.
func Relaxations(pod *v1.Pod) []change.Change {
	_, relaxations := replicaRules(pod)
	return relaxations
}
