package result

import (
	"cmp"
	"context"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Each entry is tried on every node. A table's worth of entries always is, and more as far as the steps go.
const (
	leastEntries  = 20
	allowedSteps  = 200_000
	stepsPerEntry = 100
)

// addExistingNodes takes one entry of each workload, the largest first, before a second of any.
func (r *Result) addExistingNodes(ctx context.Context, h *timeline.History, explainer *explain.Explainer) (err error) {
	type candidate struct {
		entry, rank int
		workload    string
	}
	entries := h.Pods.Unschedulable
	seen := map[string]int{}
	pods := map[string]int{}
	candidates := make([]candidate, len(entries))
	for i, entry := range entries {
		workload := kube.Workload(entry.Pods[0])
		candidates[i] = candidate{i, seen[workload], workload}
		seen[workload]++
		pods[workload] += len(entry.Pods)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, pods[b.workload]-pods[a.workload]) })
	most := max(leastEntries, allowedSteps/(stepsPerEntry+h.Last.NodeCount+h.Last.Cluster.Pods.Len()/8))
	for _, c := range candidates[:min(most, len(candidates))] {
		r.PodsRemainUnschedulable[c.entry].ExistingNodes, err = explainer.ExistingNodes(ctx, entries[c.entry].Pods[0])
		if err != nil {
			return err
		}
	}
	return nil
}
