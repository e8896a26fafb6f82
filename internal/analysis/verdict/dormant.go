package verdict

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// tryDormantTemplates tries one pod of each changed template that makes none today. It adds no node and no cost.
func (q *inquiry) tryDormantTemplates(ctx context.Context) error {
	if q.source.Workloads == nil {
		return nil
	}
	trials, err := q.source.Workloads.Trials(q.change.tries)
	if err != nil {
		return err
	}
	first := len(q.concerns)
	for _, trial := range trials {
		if err := q.try(ctx, trial); err != nil {
			return err
		}
	}
	for i := first; i < len(q.concerns); i++ {
		q.concerns[i].ofTrial = true
	}
	return nil
}

// readmitRunningTemplates finds the workloads that keep their pods, and could not replace one.
func (q *inquiry) readmitRunningTemplates() error {
	if !q.change.surroundings {
		return nil
	}
	trials, err := q.source.Workloads.Replacements(q.change.requoted)
	for _, trial := range trials {
		isNew := func(pod *v1.Pod) bool { return !q.isFromTheDump(pod) }
		isRefused := func(refused controllers.NotCreated) bool { return refused.Workload == trial.Key.Workload }
		if slices.ContainsFunc(q.waiting()[trial.Key.Workload], isNew) || slices.ContainsFunc(q.history.NotCreated, isRefused) { // Those have been judged.
			continue
		}
		q.judgeAdmission(trial)
	}
	return err
}

func (q *inquiry) failTrial(trial controllers.Trial, why string) {
	workload := trial.Key.Workload
	q.add(diag.TemplateCannotRun.New(diag.Workload(workload), "the pods that %s makes %s cannot run: %s", workload, trial.When, why), 1)
}

// judgeAdmission is false if the trial's pod is refused.
func (q *inquiry) judgeAdmission(trial controllers.Trial) bool {
	workload := trial.Key.Workload
	for _, doubt := range trial.Doubts {
		q.add(diag.AdmissionUnknown.New(diag.Workload(workload), "%s %s", workload, doubt).On(doubt), 1)
	}
	if denial := trial.Denial; denial.Refuses() {
		q.failTrial(trial, "the admission plugin "+denial.Plugin+" refuses them: "+denial.Message)
		return false
	}
	return true
}

func (q *inquiry) try(ctx context.Context, trial controllers.Trial) error {
	workload := trial.Key.Workload
	pod := trial.Pod
	if !q.judgeAdmission(trial) {
		return nil
	}
	for _, class := range q.unknownClasses(pod) {
		q.add(class.notDumped(workload), 1)
	}
	q.examineScheduler(workload, pod, 1, true)
	q.doubtFargateTrial(workload)
	if trial.ChangedMark != "" {
		q.add(diag.NotSimulatedForNewPods.New(diag.Workload(workload),
			"%s is in a namespace whose %s is changed, and what that does to its pods is not simulated", workload, trial.ChangedMark), 1)
	}
	for _, r := range q.missingClaims(pod) {
		if q.source.Workloads.Describes(r.kind) {
			q.failTrial(trial, "there is no "+r.String())
		} else {
			q.add(r.notDumped(workload), 1)
		}
		pod = withoutReferences(pod)
	}
	if slices.Contains(q.source.QueuedJobs, workload) { // Its flavor will give it tolerations.
		pod = toleratingAll(pod)
	}
	found, err := q.tryInEmptyCluster(ctx, pod, trial.Made)
	if doubt := found.doubt; doubt != nil {
		subjects := slices.Concat([]diag.Subject{diag.Workload(workload)}, slices.DeleteFunc(slices.Clone(doubt.Subjects), isWorkload))
		q.add(doubt.Kind.About(subjects, "the pods that %s makes %s need a new node, and %s", workload, trial.When, doubt.Message), 1)
	}
	if found.fits || err != nil {
		return err
	}

	rejected := found.rejected
	if trial.MayMatchNothing {
		maps.DeleteFunc(rejected, func(_ string, r *scheduler.Rejection) bool { return r.Plugin != names.NodeResourcesFit })
		if len(rejected) == 0 {
			return nil
		}
	}
	hope, err := q.findHope(ctx, stuckPods{diag.Unschedulable, workload, []*v1.Pod{pod}, rejected})
	if hope != nil {
		q.add(hoping(hope, workload, "no node for the pods that "+workload+" makes "+trial.When), 1)
	} else {
		q.failTrial(trial, "no node and no node group holds one"+describeRejections(rejected))
	}
	return err
}

func describeRejections(rejected map[string]*scheduler.Rejection) string {
	var parts []string
	for _, group := range slices.Sorted(maps.Keys(rejected)) {
		why := cmp.Or(strings.Join(rejected[group].Messages, ", "), rejected[group].Plugin)
		parts = append(parts, group+": "+why)
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + words.Some(parts, mostNames) + ")"
}
