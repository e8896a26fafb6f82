package verdict

import (
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/helper"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// couldHold goes by what no setting of a group can undo: a maximum of 0, its taints, and the CPUs and memory of its machine.
func couldHold(group *decision.Group, pod *v1.Pod) bool {
	if group == nil || group.Template == nil {
		return group != nil
	}
	node := group.Template.Node
	requests := kube.Requests(pod)
	isTooSmall := node.Status.Capacity.Cpu().Cmp(*requests.Cpu()) < 0 || node.Status.Capacity.Memory().Cmp(*requests.Memory()) < 0
	_, repels := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, helper.DoNotScheduleTaintsFilterFunc(), false)
	return group.MaxSize > 0 && !isTooSmall && !repels
}

// examineGroups finds the groups that the input says too little of.
func (q *inquiry) examineGroups(runs []timeline.Totals, gates Gates) {
	var blank []string
	for _, group := range q.history.Last.Groups {
		lacksNodes := group.Room() > 0 || group.NewSize > len(group.Members)
		if group.Template == nil && lacksNodes && group.State == decision.StateReady {
			blank = append(blank, group.ID)
		}
	}
	if len(blank) > 0 {
		q.diagnostics.Add(diag.NoTemplate.About(diag.Each(diag.NodeGroup, blank),
			"the input does not say what a new node of %s looks like; give it a NodeGroup with an instanceType or a template", words.Some(blank, mostNames)))
	}
	if gates.MaxHourlyCost == nil {
		return
	}
	for _, run := range runs {
		for _, id := range slices.Concat(run.Unpriced, q.source.FirstNodes.Unpriced) {
			unpriced := diag.Unpriced.New(diag.NodeGroup(id), "--max-hourly-cost needs a pricePerHour or a PriceList for each node group that grows, "+
				"and there is none for %s", id)
			growth := q.ownGrowth(unpriced)
			q.add(bearingOn(unpriced, growth.workloads), max(1, growth.amount))
		}
	}
}
