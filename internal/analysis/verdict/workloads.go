package verdict

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

var problemKinds = map[timeline.ProblemKind]*diag.Kind{
	timeline.ProblemDaemonSetWithoutRoom: diag.NoRoom,
	timeline.ProblemRequestWithoutRoom:   diag.NoRoom,
	timeline.ProblemCannotStart:          diag.NotStarted,
	timeline.ProblemDrainBlocked:         diag.DrainBlocked,
	timeline.ProblemFlapping:             diag.Flapping,
	timeline.ProblemPodsLost:             diag.PodsLost,
	timeline.ProblemPodsStranded:         diag.PodsStranded,
}

// judgeWorkloads finds the failures that have no stuck pod to show for them. failing are the workloads that have some.
func (q *inquiry) judgeWorkloads(failing sets.Set[string]) {
	h := q.history
	excused := q.excused.Difference(failing)
	var rollouts []concern
	for _, rollout := range h.Rollouts {
		if rollout.State == controllers.RolloutStuck && !excused.Has(rollout.Workload) && !q.waitsAtAGate(rollout.Workload) {
			stuck := diag.RolloutStuck.New(diag.Workload(rollout.Workload), "the rollout of %s is stuck", rollout.Workload)
			rollouts = append(rollouts, concern{Diagnostic: stuck, amount: rollout.OldPods})
		}
	}
	q.concerns = slices.Concat(rollouts, q.concerns)
	for _, problem := range h.Problems {
		mayUnblock := problem.Kind == timeline.ProblemDrainBlocked && q.allBelongTo(excused, problem.Pods)
		mayStart := (problem.Kind == timeline.ProblemCannotStart || problem.Kind == timeline.ProblemFlapping) && excused.Has(problem.Name)
		if !mayUnblock && !mayStart {
			q.add(problemKinds[problem.Kind].New(subjectOf(problem), "%s", describeProblem(problem)), len(problem.Pods))
		}
	}
	for _, refused := range h.NotCreated {
		if refused.Quota == "" {
			q.add(diag.NotCreated.New(diag.Workload(refused.Workload), "%s: %s", refused, refused.Detail), refused.Pods)
			continue
		}
		rolls := slices.ContainsFunc(h.Rollouts, func(r controllers.Rollout) bool { return r.Workload == refused.Workload })
		waits := rolls && h.StillChanging != "" || excused.Has(refused.Workload) // Its old pods hold quota meanwhile.
		if !waits {
			q.add(diag.OverQuota.New(diag.Workload(refused.Workload), "%s", refused), refused.Pods)
		}
	}
	for _, answer := range h.Answers {
		if !answer.Provisioned {
			subject := diag.Subject{Kind: "ProvisioningRequest", Name: answer.Request}
			q.add(diag.NoRoom.New(subject, "ProvisioningRequest %s finds no capacity", answer.Request), answer.Pods)
		}
	}
}

// describeProblem adds the detail where the kind alone does not say why.
func describeProblem(problem timeline.Problem) string {
	if problem.Kind == timeline.ProblemCannotStart || problem.Kind == timeline.ProblemFlapping {
		return problem.String() + ": " + problem.Detail
	}
	return problem.String()
}

func subjectOf(problem timeline.Problem) diag.Subject {
	switch problem.Kind {
	case timeline.ProblemDrainBlocked:
		return diag.Subject{Kind: "PodDisruptionBudget", Name: problem.Name}
	case timeline.ProblemRequestWithoutRoom:
		return diag.Subject{Kind: "ProvisioningRequest", Name: problem.Name}
	}
	return diag.Workload(problem.Name)
}

// waitsAtAGate reports whether a scheduling gate holds some of the workload's pods, as it is meant to.
func (q *inquiry) waitsAtAGate(workload string) bool {
	gated := q.history.Last.Pending.Ignored[decision.IgnoredSchedulingGated]
	return slices.Contains(kube.Workloads(gated), workload)
}

// allBelongTo takes the pods' names.
func (q *inquiry) allBelongTo(workloads sets.Set[string], pods []string) bool {
	left := sets.New(pods...)
	for workload, run := range kube.Runs(q.history.Last.Cluster.Pods.All()) {
		if workloads.Has(workload) {
			left.Delete(kube.Keys(run)...)
		}
	}
	return len(left) == 0
}
