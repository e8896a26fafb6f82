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

	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/queueing"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// Hearing every plugin is slow, so a workload whose pods all differ gets it for this many.
const mostFates = 10

// Explanation is why a pod, a workload or a queued Job ended as it did.
type Explanation struct {
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Name       string        `json:"name"`
	Job        *queueing.Job `json:"job,omitempty"`
	Outcomes   []Fate        `json:"outcomes"`

	document *Document
}

// Fate is what became of some of its pods.
type Fate struct {
	Outcome  outcome           `json:"outcome"`
	Reason   string            `json:"reason,omitempty"`
	Detail   string            `json:"detail"`
	Pods     []string          `json:"pods"`
	Requests map[string]string `json:"requests"`
	// NodeGroups is empty for pods that need no new node.
	NodeGroups      []evidence.Chance  `json:"nodeGroups"`
	Fixes           []orchestrator.Fix `json:"fixes"`
	FixesIncomplete bool               `json:"fixesIncomplete,omitzero"`
	Notes           []string           `json:"notes"`

	// landed counts the pods by the group that grows for them.
	landed map[string]int
}

// Explain answers for a pod, a workload or a queued Job, as [KIND/][NAMESPACE/]NAME.
func (d *Document) Explain(ctx context.Context, query, namespace string) (*Explanation, error) {
	s, err := d.find(query, namespace)
	if err != nil {
		return nil, err
	}
	if err := d.addFixes(ctx, func(pod string) bool { return s.pending[pod] }); err != nil {
		return nil, err
	}
	homes, err := d.homes(ctx)
	if err != nil {
		return nil, err
	}
	e := &Explanation{APIVersion: d.APIVersion, Kind: "Explanation", Name: s.name, Job: s.job, document: d}
	for _, c := range d.cohorts() {
		if c.pods = slices.DeleteFunc(c.pods, func(pod string) bool { return !s.pending[pod] }); len(c.pods) == 0 {
			continue
		}
		fate := d.fateOf(c, homes)
		if len(e.Outcomes) < mostFates && c.outcome != fitting && c.outcome != ignored {
			if fate.NodeGroups, err = d.witness.Chances(ctx, c.pods[0]); err != nil {
				return nil, err
			}
		}
		e.Outcomes = append(e.Outcomes, fate)
	}
	e.Outcomes = append(e.Outcomes, settledFates(s.settled)...)
	return e, nil
}

func (d *Document) fateOf(c *cohort, homes *homeIndex) Fate {
	fate := Fate{Outcome: c.outcome, Reason: c.reason, Pods: c.pods, Requests: map[string]string{}, Fixes: c.fixes, FixesIncomplete: c.fixesIncomplete}
	pod := d.pod(c.pods[0])
	if pod == nil {
		return fate
	}
	for name, amount := range kube.Requests(pod) {
		fate.Requests[string(name)] = words.Amount(name, amount)
	}
	places := homes.of(c.pods)
	switch c.outcome {
	case unschedulable:
		fate.Detail = "neither an existing node nor a node group that may grow will do"
		if len(d.NodeGroups) == 0 {
			fate.Detail = "no existing node will do, and there are no node groups"
		}
	case deferred:
		fate.Detail = d.witness.WhyDeferred(c.pods[0], c.reason)
	case triggered:
		fate.Detail, fate.landed = "placed on "+cmp.Or(places.words, "nodes that a ProvisioningRequest adds"), places.byGroup
	case awaiting:
		fate.Detail = "the group that grows in this loop will not do, but another would, so a later loop looks again (see --until-stable)"
	case fitting:
		fate.Detail = "the autoscaler finds room on " + cmp.Or(places.words, "nodes that a ProvisioningRequest booked") + ", so it adds no node"
		if pod.Spec.SchedulerName != "" && pod.Spec.SchedulerName != v1.DefaultSchedulerName {
			fate.Notes = append(fate.Notes, fmt.Sprintf("The autoscaler judges by kube-scheduler's rules, and this pod's scheduler, %s, may disagree.", pod.Spec.SchedulerName))
		}
	case ignored:
		fate.Detail = d.whyIgnored(pod, orchestrator.IgnoreReason(c.reason))
	}
	if c.outcome == triggered || c.outcome == awaiting {
		fate.Notes = append(fate.Notes, d.preferenceNote(pod)...)
	}
	return fate
}

func (d *Document) whyIgnored(pod *v1.Pod, reason orchestrator.IgnoreReason) string {
	options := &d.scenario.Options
	switch reason {
	case orchestrator.IgnoredExpendable:
		return fmt.Sprintf("its priority, %d, is below --expendable-pods-priority-cutoff, %d", ptr.Deref(pod.Spec.Priority, 0), ptr.Deref(options.ExpendablePriorityCutoff, -10))
	case orchestrator.IgnoredSchedulingGated:
		var gates []string
		for _, gate := range pod.Spec.SchedulingGates {
			gates = append(gates, gate.Name)
		}
		return "it is held by the scheduling gate " + strings.Join(gates, ", ")
	case orchestrator.IgnoredOtherScheduler:
		return fmt.Sprintf("its scheduler, %s, is not in --allowed-scheduler-names (%s)", pod.Spec.SchedulerName, strings.Join(options.AllowedSchedulerNames, ", "))
	case orchestrator.IgnoredTooYoung:
		own, _ := time.ParseDuration(pod.Annotations[kube.ScaleUpDelayAnnotation])
		delay := max(own, options.NewPodScaleUpDelay)
		return fmt.Sprintf("it is younger than the scale-up delay of %s, and counts from %s", delay, pod.CreationTimestamp.Add(delay).UTC().Format(time.RFC3339))
	}
	return reasonWords[string(reason)]
}

func (d *Document) preferenceNote(pod *v1.Pod) []string {
	if liked := d.unheededPreference(pod); liked != "" {
		return []string{"It prefers " + liked + ", but preferred affinity never picks the node group: require the affinity, or use the priority expander."}
	}
	return nil
}

func settledFates(pods []*v1.Pod) []Fate {
	active, ended := Fate{Outcome: running}, Fate{Outcome: finished, Detail: "a finished pod holds nothing, and plays no part"}
	nodes := map[string]bool{}
	for _, pod := range pods {
		if kube.Finished(pod) {
			ended.Pods = append(ended.Pods, kube.Key(pod))
		} else {
			active.Pods, nodes[kube.NodeOf(pod)] = append(active.Pods, kube.Key(pod)), true
		}
	}
	active.Detail = "not pending: bound or nominated to " + words.Some(slices.Sorted(maps.Keys(nodes)), mostNodeGroups)
	return slices.DeleteFunc([]Fate{active, ended}, func(fate Fate) bool { return len(fate.Pods) == 0 })
}
