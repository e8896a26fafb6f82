package fix

import (
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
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

func (s *search) changedWorkloads(stuck *stuckPods, changes []change.Change) timeline.Workloads {
	workloads := timeline.WithEdit(s.history.Workloads, podEdit(stuck, changes))
	for _, c := range changes {
		if c.Action == change.AllowUnavailable {
			workloads = timeline.WithOneUnavailable(workloads, c.Key)
		}
		if c.Action == change.DeclareLabel || c.Action == change.LabelNodes {
			workloads = timeline.WithDeclaredLabel(workloads, c.NodeGroup, c.Key)
		}
	}
	return workloads
}
