package verdict

import (
	"reflect"
	"slices"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// scaleDownSeesTheSame reports whether a change leaves alone all that decides which nodes go, and what those cost.
func scaleDownSeesTheSame(before, after *timeline.History) bool {
	was := &before.Input.Cluster
	is := &after.Input.Cluster
	return reflect.DeepEqual(before.Last.Flags.ScaleDown, after.Last.Flags.ScaleDown) &&
		reflect.DeepEqual(before.Ticks, after.Ticks) &&
		slices.EqualFunc(before.Groups, after.Groups, sameGroup) &&
		slices.EqualFunc(before.Setup.Budgets(), after.Setup.Budgets(), sameBudget) &&
		reflect.DeepEqual(before.Source().BufferPods, after.Source().BufferPods) &&
		reflect.DeepEqual(was.Nodes, is.Nodes) &&
		reflect.DeepEqual(was.Pods, is.Pods)
}

func sameGroup(was, is *decision.Group) bool {
	return was.ID == is.ID && was.MinSize == is.MinSize && was.InputSize == is.InputSize &&
		reflect.DeepEqual(was.Info.PricePerHour, is.Info.PricePerHour) && reflect.DeepEqual(was.Info.ScaleDown, is.Info.ScaleDown)
}

func sameBudget(was, is *policyv1.PodDisruptionBudget) bool {
	return was.Namespace == is.Namespace && reflect.DeepEqual(was.Spec, is.Spec)
}
