package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
)

// borrowedFrom is what a template has only because a member has it. declared is that template without the member.
func borrowedFrom(member *v1.Node, declared *apis.NodeTemplate, pool cloudfiles.Pool) decision.Borrowed {
	identity := identityOf(member)
	// EKS tells the autoscaler the labels of a managed group, beside the tags.
	borrowed := decision.Borrowed{Undeclared: pool.Platform == cloudfiles.ASG && pool.Labels[cloudfiles.EKSPoolLabel] == ""}
	for key := range identity.Labels {
		if _, own := declared.Labels[key]; !own {
			borrowed.Labels = append(borrowed.Labels, key)
		}
	}
	slices.Sort(borrowed.Labels)

	borrowed.Taints = filter(identity.Taints, func(taint v1.Taint) bool {
		return !slices.ContainsFunc(declared.Taints, func(own v1.Taint) bool { return own.MatchTaint(&taint) })
	})
	return borrowed
}
