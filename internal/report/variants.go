package report

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// variants splits the summaries whose pods differ, such as a driver and its executors, so that the first pod of each speaks for the rest.
// Stuck pods are split already, by their reasons.
func (d *Document) variants(summaries []*summary) (all []*summary) {
	var key []byte
	for _, c := range summaries {
		if c.outcome.stuck() {
			all = append(all, c)
			continue
		}
		start := len(all)
		byKey := map[string]*summary{}
		for _, name := range c.pods {
			pod := d.pod(name)
			key = fingerprint.Containers(key[:0], pod)
			if !kube.IsDaemon(pod) { // Each of a DaemonSet's pods names its node.
				key = fingerprint.List(fingerprint.Message(fingerprint.NodeConstraints(key, &pod.Spec), pod.Spec.Affinity), pod.Spec.TopologySpreadConstraints)
			}
			variant := byKey[string(key)]
			if variant == nil {
				variant = &summary{workload: c.workload, first: pod, outcome: c.outcome, reason: c.reason}
				byKey[string(key)] = variant
				all = append(all, variant)
			}
			variant.pods = append(variant.pods, name)
		}
		slices.SortStableFunc(all[start:], func(a, b *summary) int { return len(b.pods) - len(a.pods) })
	}
	return all
}

// requests are those of each pod of a variant.
func (d *Document) requests(c *summary) map[string]string {
	requests := map[string]string{}
	for name, amount := range kube.Requests(c.first) {
		requests[string(name)] = words.Amount(name, amount)
	}
	return requests
}
