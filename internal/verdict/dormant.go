package verdict

import (
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/controllers"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// tryDormantTemplates tries one pod of each changed template that makes none today. It adds no node and no cost.
func (q *inquiry) tryDormantTemplates(ctx context.Context) error {
	if q.source.Controllers == nil {
		return nil
	}
	trials, err := q.source.Controllers.Trials(q.change.tries)
	if err != nil {
		return err
	}
	for _, trial := range trials {
		if err := q.try(ctx, trial); err != nil {
			return err
		}
	}
	return nil
}

func (q *inquiry) try(ctx context.Context, trial controllers.Trial) error {
	workload := trial.Key.Workload
	pod := trial.Pod
	fail := func(why string) {
		q.add(diag.TemplateCannotRun.New(diag.Workload(workload), "the pods that %s makes %s cannot run: %s", workload, trial.When, why), 1)
	}
	q.examineAdmission(workload, pod, 1)
	q.examineScheduler(workload, pod, 1, true)
	if trial.Quota != "" {
		fail("ResourceQuota " + trial.Quota + " refuses them")
	}
	for _, r := range q.missingClaims(pod) {
		if q.source.Controllers.Describes(r.kind) {
			fail("there is no " + r.String())
		} else {
			q.diagnostics.Add(r.notDumped(workload))
		}
		pod = withoutReferences(pod)
	}
	if slices.Contains(q.source.QueuedJobs, workload) { // Its flavor will give it tolerations.
		pod = toleratingAll(pod)
	}
	fits, rejected, err := q.tryInEmptyCluster(ctx, pod, trial.Made)
	if fits || err != nil {
		return err
	}
	hope, err := q.findHope(ctx, stuckPods{diag.Unschedulable, workload, []*v1.Pod{pod}, rejected})
	if hope != nil {
		q.add(hoping(hope, workload, "no node for the pods that "+workload+" makes "+trial.When), 1)
	} else {
		fail("no node and no node group holds one" + describeRejections(rejected))
	}
	return err
}

func describeRejections(rejected map[string]*simulator.Rejection) string {
	var parts []string
	for _, group := range slices.Sorted(maps.Keys(rejected)) {
		parts = append(parts, group+": "+strings.Join(rejected[group].Messages, ", "))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + words.Some(parts, mostNames) + ")"
}
