package verdict

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// examineSingleLoop names what only a run over time can decide.
func (q *inquiry) examineSingleLoop() {
	h := q.history
	if h.End != timeline.AfterOneLoop {
		return
	}
	open := func(kind *diag.Kind, subject diag.Subject, what string) {
		q.add(kind.New(subject, "one loop does not tell whether %s; add --until-stable", what), 1)
	}
	for _, rollout := range h.Rollouts {
		if rollout.State == controllers.RolloutInProgress {
			open(diag.UnderWay, diag.Workload(rollout.Workload), "the rollout of "+rollout.Workload+" finishes")
		}
	}
	if h.Draining {
		open(diag.UnderWay, diag.Flag("drain"), "the drain finishes")
	}
	if h.Preempting {
		open(diag.PodsUndecided, diag.Flag("until-stable"), "the pods that a DaemonSet preempts find another node")
	}
	if workloads := kube.Workloads(undecidedPods(h)); len(workloads) > 0 {
		subjects := append([]diag.Subject{diag.Flag("until-stable")}, diag.Each(diag.Workload, workloads)...)
		q.add(diag.PodsUndecided.About(subjects, "one loop does not tell whether all pods of %s get a node; add --until-stable",
			words.Some(workloads, mostNames)), len(workloads))
	}
}

// undecidedPods leaves out a DaemonSet's, since one without room is a problem already.
func undecidedPods(h *timeline.History) []*v1.Pod {
	pods := slices.Clone(h.Pods.Awaiting)
	for _, entry := range h.Pods.Ignored {
		if entry.Reason != decision.IgnoredSchedulingGated && entry.Reason != decision.IgnoredBeingDeleted && entry.Reason != decision.IgnoredDaemonSet {
			pods = append(pods, entry.Pods...)
		}
	}
	return append(pods, h.Last.Pending.Nominated...)
}
