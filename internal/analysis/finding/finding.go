// Package finding points out what the input shows and the autoscaler's decision does not. It changes no outcome.
package finding

import (
	"context"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Finding is one such thing.
type Finding struct {
	Kind Kind `json:"kind"`
	// Workloads are those that it bears on, as namespace/name. With none, it may bear on any that needs a node.
	Workloads []string `json:"workloads"`
	NodeGroup string   `json:"nodeGroup,omitempty"`
	Nodes     []string `json:"nodes"`
	// Detail is for people to read.
	Detail string `json:"detail"`

	// Diagnostics are what the verdict makes of it.
	Diagnostics diag.List `json:"-"`
	// MoreNodes is how many more its group may need with another member's copy or another type, and MoreCost what it may then add by the hour.
	MoreNodes int     `json:"-"`
	MoreCost  float64 `json:"-"`
	// Unpriced means that the group may get nodes without a price.
	Unpriced bool `json:"-"`
}

// Kind says what a Finding is about.
type Kind string

// The kinds of finding.
const (
	UngroupedGPU       Kind = "UngroupedGPUNode"
	ReplicaFailure     Kind = "ReplicaFailure"
	SchedulerDisagrees Kind = "SchedulerDisagrees"
	NominatedNodeGone  Kind = "NominatedNodeGone"
	MembersDiffer      Kind = "MembersDiffer"
	MixedTypes         Kind = "MixedTypes"
	GPUMissing         Kind = "GPUMissing"
	Nominated          Kind = "Nominated"
)

// doubting returns the finding with a diagnostic in its own words.
func (f Finding) doubting(kind *diag.Kind, subjects []diag.Subject) Finding {
	f.Diagnostics = diag.List{kind.About(subjects, "%s", f.Detail)}
	return f
}

// A detail names this many nodes or workloads.
const mostNames = 3

// Doubts are the findings that can bear on the verdict, the gravest first.
func Doubts(ctx context.Context, h *timeline.History) ([]Finding, error) {
	differing, err := differingMembers(ctx, h)
	if err != nil {
		return nil, err
	}
	lost, err := lostLabels(ctx, h)
	if err != nil {
		return nil, err
	}
	mixed, err := mixedTypes(ctx, h)
	return slices.Concat(ungroupedGPUs(h), replicaFailures(h), disagreements(h), differing, lost, mixed), err
}

// Others only explain what is simulated.
func Others(h *timeline.History) []Finding { return slices.Concat(missingGPUs(h), nominations(h)) }

func replicaFailures(h *timeline.History) (found []Finding) {
	reasons := h.Source().ReplicaFailures
	for _, workload := range slices.Sorted(maps.Keys(reasons)) {
		f := Finding{Kind: ReplicaFailure, Workloads: []string{workload}, Detail: fmt.Sprintf(
			"%s has the condition ReplicaFailure (%s): pods that its controller cannot create never reach the autoscaler, whatever is simulated here; "+
				"kubectl describe shows the message", workload, reasons[workload])}
		found = append(found, f.doubting(diag.ReplicaFailure, diag.Each(diag.Workload, f.Workloads)))
	}
	return found
}

// byWorkload keeps the order in which the workloads come up.
func byWorkload(pods []*v1.Pod) (groups [][]*v1.Pod) {
	index := map[string]int{}
	for _, pod := range pods {
		at, known := index[kube.Workload(pod)]
		if !known {
			at = len(groups)
			index[kube.Workload(pod)] = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], pod)
	}
	return groups
}
