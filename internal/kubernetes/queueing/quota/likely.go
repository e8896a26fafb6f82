package quota

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// LikelyUsage is what a Workload that is running already must hold. Admission left the labels
// of its flavors in its node selector; among several that match, the first with room is taken.
func (q *Queue) LikelyUsage(w *Workload) map[Pair]int64 {
	usage := map[Pair]int64{}
	for _, group := range q.Spec.ResourceGroups {
		wanted := w.demandsOn(&group, w.Count)
		likelihood := func(listed kueue.FlavorQuotas) (score int) {
			if flavor := q.flavors[listed.Name]; flavor != nil && labels.SelectorFromSet(flavor.Spec.NodeLabels).Matches(labels.Set(w.Pod.NodeSelector)) {
				score = 2 + 2*len(flavor.Spec.NodeLabels)
			}
			if !slices.ContainsFunc(wanted, func(d Demand) bool { return d.Amount > q.account(Pair{listed.Name, d.Resource}).free() }) {
				score++
			}
			return score
		}
		likeliest := slices.MaxFunc(group.Flavors, func(a, b kueue.FlavorQuotas) int { return cmp.Compare(likelihood(a), likelihood(b)) })
		for _, d := range wanted {
			usage[Pair{likeliest.Name, d.Resource}] = min(d.Amount, maxAmount)
		}
	}
	return usage
}
