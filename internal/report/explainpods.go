package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Asking every plugin is slow, so a workload whose pods all differ gets it for this many.
const mostOutcomes = 10

// Explanation is why a pod, a workload or a queued Job ended as it did.
type Explanation struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Name       string            `json:"name"`
	Job        *queueing.Job     `json:"job,omitempty"`
	Outcomes   []PodOutcome      `json:"outcomes"`
	Findings   []finding.Finding `json:"findings,omitempty"`
	Incomplete []string          `json:"incomplete"`

	document *Document
}

// PodOutcome is what became of some of its pods.
type PodOutcome struct {
	Outcome       outcome           `json:"outcome"`
	Reason        string            `json:"reason,omitempty"`
	Detail        string            `json:"detail"`
	Pods          []string          `json:"pods"`
	Requests      map[string]string `json:"requests"`
	ExistingNodes string            `json:"existingNodes,omitempty"`
	// NodeGroups is empty for pods that need no new node.
	NodeGroups      []explain.FitResult `json:"nodeGroups"`
	Fixes           []result.Fix        `json:"fixes"`
	FixesIncomplete bool                `json:"fixesIncomplete,omitzero"`
	Notes           []string            `json:"notes"`

	// placed counts the pods by the group that grows for them.
	placed map[string]int
}

// Explain answers for a pod, a workload or a queued Job.
func (d *Document) Explain(ctx context.Context, s *Subject) (_ *Explanation, err error) {
	placed := d.placements()
	e := &Explanation{APIVersion: d.APIVersion, Kind: "Explanation", Name: s.name, Job: s.job, Findings: d.findingsOn(s), Incomplete: d.Incomplete, document: d}
	own := slices.DeleteFunc(d.summaries(), func(c *summary) bool {
		c.pods = slices.DeleteFunc(c.pods, func(pod string) bool { return !s.pending[pod] })
		if len(c.pods) > 0 {
			c.first = d.pod(c.pods[0])
		}
		return len(c.pods) == 0
	})
	for _, c := range d.variants(own) {
		pods := d.outcomeOf(c, placed)
		if len(e.Outcomes) < mostOutcomes && c.outcome != fitting && c.outcome != ignored {
			pods.NodeGroups, err = d.explainer.AllFailures(ctx, c.first)
			if err != nil {
				return nil, err
			}
			pods.ExistingNodes, err = d.explainer.ExistingNodes(ctx, c.first)
			if err != nil {
				return nil, err
			}
		}
		e.Outcomes = append(e.Outcomes, pods)
	}
	e.Outcomes = append(e.Outcomes, nonPendingOutcomes(s.nonPending)...)
	return e, nil
}

func (d *Document) outcomeOf(c *summary, placed *placements) PodOutcome {
	pods := PodOutcome{Outcome: c.outcome, Reason: c.reason, Pods: c.pods, Requests: d.requests(c), Fixes: c.fixes, FixesIncomplete: c.fixesIncomplete}
	pod := c.first
	places := placed.of(c.pods)
	switch c.outcome {
	case unschedulable:
		pods.Detail = "neither an existing node nor a node group that may grow will do"
		if len(d.NodeGroups) == 0 {
			pods.Detail = "no existing node will do, and there are no node groups"
		} else if unknown := d.unknownGroups(); len(unknown) > 0 {
			pods.Detail = "no existing node will do, and no node group is known to; the input cannot tell for " + words.Some(unknown, mostNodeGroups)
		}
	case deferred:
		pods.Detail = d.explainer.WhyDeferred(c.first, decision.DeferReason(c.reason))
	case triggered:
		pods.Detail = "placed on " + cmp.Or(places.words, "nodes that a ProvisioningRequest adds")
		pods.placed = places.byGroup
	case awaiting:
		pods.Detail = "the group that grows in this loop will not do, but another would, so a later loop looks again (see --until-stable)"
	case fitting:
		pods.Detail = "the autoscaler finds room on " + cmp.Or(places.words, "nodes that a ProvisioningRequest booked") + ", so it adds no node"
		if pod.Spec.SchedulerName != "" && pod.Spec.SchedulerName != v1.DefaultSchedulerName {
			pods.Notes = append(pods.Notes, fmt.Sprintf("The autoscaler judges by kube-scheduler's rules, and this pod's scheduler, %s, may disagree.", pod.Spec.SchedulerName))
		}
	case ignored:
		pods.Detail = d.whyIgnored(pod, decision.IgnoreReason(c.reason))
		if decision.IgnoreReason(c.reason) == decision.IgnoredDaemonSet {
			pods.Notes = d.daemonNotes(c.pods)
		}
	}
	if c.outcome == triggered || c.outcome == awaiting {
		pods.Notes = append(pods.Notes, d.preferenceNote(pod)...)
	}
	return pods
}

func (d *Document) whyIgnored(pod *v1.Pod, reason decision.IgnoreReason) string {
	options := d.flags
	switch reason {
	case decision.IgnoredExpendable:
		return fmt.Sprintf("its priority, %d, is below --expendable-pods-priority-cutoff, %d", ptr.Deref(pod.Spec.Priority, 0), *options.ExpendablePriorityCutoff)
	case decision.IgnoredSchedulingGated:
		var gates []string
		for _, gate := range pod.Spec.SchedulingGates {
			gates = append(gates, gate.Name)
		}
		return "it is held by the scheduling gate " + strings.Join(gates, ", ")
	case decision.IgnoredOtherScheduler:
		return fmt.Sprintf("its scheduler, %s, is not in --allowed-scheduler-names (%s)", pod.Spec.SchedulerName, strings.Join(options.AllowedSchedulerNames, ", "))
	case decision.IgnoredTooYoung:
		delay, _ := decision.ScaleUpDelay(options, pod)
		return fmt.Sprintf("it is younger than the scale-up delay of %s, and counts from %s", delay, pod.CreationTimestamp.Add(delay).UTC().Format(time.RFC3339))
	}
	return reasonWords[string(reason)]
}

func (d *Document) preferenceNote(pod *v1.Pod) []string {
	if liked := d.ignoredPreference(pod); liked != "" {
		return []string{"It prefers " + liked + ", but preferred affinity never picks the node group: require the affinity, or use the priority expander."}
	}
	return nil
}

func nonPendingOutcomes(all []*v1.Pod) (list []PodOutcome) {
	byOutcome := map[outcome][]*v1.Pod{}
	for _, pod := range all {
		o := running
		if kube.Finished(pod) {
			o = finished
		} else if kube.Nominated(pod) {
			o = nominated
		}
		byOutcome[o] = append(byOutcome[o], pod)
	}
	for _, o := range []outcome{nominated, running, finished} {
		nodes := map[string]bool{}
		for _, pod := range byOutcome[o] {
			nodes[kube.NodeOf(pod)] = true
		}
		where := words.Some(slices.Sorted(maps.Keys(nodes)), mostNodeGroups)
		if len(nodes) > 0 {
			list = append(list, PodOutcome{Outcome: o, Pods: kube.Keys(byOutcome[o]), Detail: map[outcome]string{
				nominated: "not bound yet: the scheduler has nominated " + where, running: "not pending: bound to " + where,
				finished: "a finished pod holds nothing, and plays no part",
			}[o]})
		}
	}
	return list
}
