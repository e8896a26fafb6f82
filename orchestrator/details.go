package orchestrator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/simulator"
)

func (w *witness) AddDetails(ctx context.Context) error {
	for i := range w.result.PodsDeferred {
		entry := &w.result.PodsDeferred[i]
		entry.Detail = w.WhyDeferred(entry.Pods[0], string(entry.Reason))
	}
	entries := w.result.PodsRemainUnschedulable
	return parallel.Each(ctx, w.options.workers(), len(entries), func(i int) error {
		pod := w.pod(entries[i].Pods[0])
		if pod == nil {
			return nil
		}
		subject := w.end.scene.Pod(pod)
		for _, rejections := range []map[string]*simulator.Rejection{entries[i].RejectedNodeGroups, entries[i].SkippedNodeGroups} {
			for id, shared := range rejections {
				own := *shared
				own.Detail = obstacle.Detail(w.behind(subject, w.byID[id], shared))
				rejections[id] = &own
			}
		}
		return nil
	})
}

func (w *witness) Behind(name string, rejections map[string]*simulator.Rejection) map[string][]obstacle.Obstacle {
	found := map[string][]obstacle.Obstacle{}
	if pod := w.pod(name); pod != nil {
		subject := w.end.scene.Pod(pod)
		for id, rejection := range rejections {
			if found[id] = w.behind(subject, w.byID[id], rejection); rejection.Plugin != "" {
				found[id][0].Distance += subject.Overhang(rejection, w.NewNode(id))
			}
		}
	}
	return found
}

func (w *witness) WhyDeferred(name, reason string) string {
	if pod := w.pod(name); pod != nil {
		return w.last.whyDeferred(pod, DeferReason(reason))
	}
	return ""
}

func (w *witness) Restraints(id string) []obstacle.Obstacle {
	w.recall()
	return w.last.restraints(w.byID[id])
}

func (w *witness) behind(pod *obstacle.Pod, group *nodeGroup, rejection *simulator.Rejection) []obstacle.Obstacle {
	switch {
	case rejection.Plugin != "":
		return pod.Behind(rejection, w.newNodes[group])
	case slices.Contains(rejection.Messages, notAllWouldFit):
		return []obstacle.Obstacle{{Reason: notAllWouldFit, Detail: "the pod fits, but " + w.last.whyCut()}}
	case slices.Contains(rejection.Messages, filteredOut):
		return []obstacle.Obstacle{{Reason: filteredOut, Detail: "the pod fits, but the expander " + strings.Join(w.options.expanders(), ",") + " kept no option"}}
	}
	return w.last.restraints(group)
}

// restraints are all that keeps a group from growing, where a skip names only the first.
func (l *loop) restraints(group *nodeGroup) []obstacle.Obstacle {
	var found []obstacle.Obstacle
	add := func(reason, format string, args ...any) {
		found = append(found, obstacle.Obstacle{Reason: reason, Detail: fmt.Sprintf(format, args...), Distance: obstacle.Limit})
	}
	if group.template == nil {
		return []obstacle.Obstacle{{Reason: notReady, Detail: "it has no node to copy and no declared template", Distance: obstacle.Unknowable}}
	}
	if l.halted == "" && l.roomInCluster() == 0 {
		add("max total nodes in cluster reached", "the cluster has %s, and --max-nodes-total is %d", words.Count(l.nodeCount, "node"), l.options.MaxNodesTotal)
	}
	if l.skipped[group] == nil {
		return found
	}
	switch {
	case group.info.State == StateBackoff:
		add(inBackoff, "its last scale-up failed, and the autoscaler waits before it tries again")
	case group.info.State == StateUnhealthy:
		add(notReady, "the autoscaler holds it to be unhealthy")
	case group.state == StateUnhealthy:
		sick := slices.DeleteFunc(slices.Clone(group.members), func(node *v1.Node) bool { return l.nodes.readiness[node] != unready })
		add(notReady, "%d of its %s are unready", len(sick), words.Count(len(group.members), "node"))
	}
	step := 1
	if group.room() == 0 {
		add(atMaxSize, "its size is %d, and its maxSize is %d", group.target, group.maxSize)
	} else if group.info.ZeroOrMax {
		if step = group.room(); step > l.roomInCluster() {
			add(atomicTooLarge, "it grows by %s at once, and --max-nodes-total leaves room for %d", words.Count(step, "node"), l.roomInCluster())
		}
	}
	for _, shortfall := range l.overQuota(group, step) {
		add(fmt.Sprintf(quotaExceeded, strings.Join(l.quota.exceededBy(group, step), ", ")), "%s", shortfall)
	}
	return found
}

// overQuota words each cluster-wide total that some more nodes would pass.
func (l *loop) overQuota(group *nodeGroup, nodes int) []string {
	var over []string
	exceeded := l.quota.exceededBy(group, nodes)
	for _, c := range l.quota.charges(group.template.Node) {
		if total := totalOf(c.resource); slices.Contains(exceeded, c.resource) {
			over = append(over, fmt.Sprintf("%s would take %d %s, and %s leaves %d of %d", words.Count(nodes, "more node"),
				total.roundUp(c.amount*int64(nodes)), total.unit, total.flag, l.quota[c.resource]/total.size, total.limit(l.options)))
		}
	}
	return over
}

// total is one of the cluster-wide totals, in the terms of its flag.
type total struct {
	flag, unit string
	// size is how many of the quota's units make one of the flag's.
	size  int64
	limit func(*Options) int64
	set   func(*Options, int64)
}

func totalOf(resource string) total {
	switch resource {
	case "cpu":
		return total{"--cores-total", "cores", 1, (*Options).maxCores, func(o *Options, n int64) { o.MaxCores = &n }}
	case "memory":
		return total{"--memory-total", "GiB", 1 << 30, (*Options).maxMemoryGiB, func(o *Options, n int64) { o.MaxMemoryGiB = &n }}
	}
	return total{"--gpu-total for " + resource, "GPUs", 1, func(o *Options) int64 { return o.MaxGPUs[resource] }, func(o *Options, n int64) {
		o.MaxGPUs = maps.Clone(o.MaxGPUs)
		o.MaxGPUs[resource] = n
	}}
}

func (t total) roundUp(amount int64) int64 { return (amount + t.size - 1) / t.size }

// whyCut says what kept the expander's choice from being added whole.
func (l *loop) whyCut() string {
	at := slices.IndexFunc(l.offers, func(c *candidate) bool { return c.chosen })
	if at < 0 {
		return "no option was chosen"
	}
	best := l.offers[at]
	if over := l.overQuota(best.nodeGroup, best.nodeCount); len(over) > 0 {
		return fmt.Sprintf("in %s, %s", best.id, strings.Join(over, "; "))
	}
	return fmt.Sprintf("%s needs %s, and the size limits allow fewer", best.id, words.Count(best.nodeCount, "node"))
}

func (l *loop) whyDeferred(pod *v1.Pod, reason DeferReason) string {
	switch {
	case reason == DeferredClusterUnhealthy:
		return fmt.Sprintf("%d of %s are unready, past both --ok-total-unready-count and --max-total-unready-percentage",
			l.nodes.unready, words.Count(len(l.nodes.all), "node"))
	case reason == DeferredNoReadyNodes:
		return "no node is ready and uncordoned, and --scale-up-from-zero is off"
	case reason == DeferredCapped:
		return l.whyCut()
	case reason == DeferredAllOrNothing && len(l.candidates) > 0:
		best := slices.MaxFunc(l.candidates, func(a, b *candidate) int { return a.podCount - b.podCount })
		return fmt.Sprintf("the best group, %s, holds %d of %s", best.id, best.podCount, words.Count(l.podCount, "pod"))
	case reason == DeferredConstraint && l.winner != nil:
		return fmt.Sprintf("%s lets no more of them onto new nodes of %s", obstacle.Rules(pod), l.winner.id)
	case l.winner == nil || l.winner.nodeLimit == l.roomInCluster():
		return fmt.Sprintf("--max-nodes-total is %d, which leaves room for %s", l.options.MaxNodesTotal, words.Count(l.roomInCluster(), "node"))
	case l.winner.nodeLimit == l.options.maxNodesPerScaleUp() && l.winner.room() > 0:
		return fmt.Sprintf("--max-nodes-per-scaleup allows %s in one loop", words.Count(l.winner.nodeLimit, "node"))
	}
	return fmt.Sprintf("%s reaches its maxSize of %d", l.winner.id, l.winner.maxSize)
}
