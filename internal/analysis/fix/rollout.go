package fix

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// plansForRollout is for a Deployment whose new pod waits for an old one to go, while that waits for the new one to run.
func (s *search) plansForRollout(stuck *stuckPods) []plan {
	var changes []change.Change
	for _, rollout := range s.history.Rollouts {
		if rollout.Kind == "Deployment" && rollout.OldPods > 0 && rollout.MostUnavailable == 0 && slices.Contains(stuck.workloads, rollout.Workload) {
			changes = append(changes, change.Change{Action: change.AllowUnavailable, Key: rollout.Workload})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return []plan{{changes: changes, distance: explain.Limit}}
}

// withDeletions is for pods that their StatefulSet keeps as they are, whatever its template says. If that is right already, deleting them is enough.
func (s *search) withDeletions(stuck *stuckPods, plans []plan) []plan {
	var deletions []change.Change
	for _, pod := range stuck.pods {
		if workloads := s.history.Source().Workloads; workloads != nil && workloads.KeepsPending(pod) {
			deletions = append(deletions, change.Change{Action: change.DeletePod, Namespace: pod.Namespace, Key: pod.Name})
		}
	}
	if len(deletions) == 0 {
		return plans
	}

	for i, p := range plans {
		if slices.ContainsFunc(p.changes, change.Change.EditsPod) {
			plans[i] = p.with(deletions...)
		}
	}
	rolls := func(r controllers.Rollout) bool { return r.OldPods > 0 && slices.Contains(stuck.workloads, r.Workload) }
	if slices.ContainsFunc(s.history.Rollouts, rolls) {
		plans = append(plans, plan{changes: deletions})
	}
	return plans
}

func (s *search) changedSetup(stuck *stuckPods, changes []change.Change) timeline.Setup {
	setup := timeline.WithEdit(s.history.Setup, podEdit(stuck, changes))
	for _, c := range changes {
		if c.Action == change.AllowUnavailable {
			setup = timeline.WithOneUnavailable(setup, c.Key)
		}
		if c.Action == change.DeletePod {
			setup = timeline.WithDeleted(setup, types.NamespacedName{Namespace: c.Namespace, Name: c.Key})
		}
		if c.Action == change.DeclareLabel || c.Action == change.LabelNodes {
			setup = timeline.WithDeclaredLabel(setup, c.NodeGroup, c.Key)
		}
	}
	return setup
}
