package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

const noTemplate = "unknown, and it may be the answer: it has no node to copy and no declared template"

// SkipReasons are all that kept a group from growing in the last loop, where the autoscaler names only the first.
func (e *Explainer) SkipReasons(group string) []Obstacle { return e.last.skipReasons(group) }

func (l *loop) skipReasons(id string) (found []Obstacle) {
	r := l.record
	group := l.groups[id]
	if group.Template == nil {
		message := decision.Skip{Reason: decision.SkipNoTemplate}.Message()
		return []Obstacle{{Reason: message, Brief: "unknown", Detail: noTemplate, Distance: unknown}}
	}
	add := func(message, brief, format string, args ...any) {
		found = append(found, Obstacle{Reason: message, Brief: brief, Detail: fmt.Sprintf(format, args...), Distance: Limit})
	}
	if r.Halted == "" && r.RoomInCluster() == 0 {
		add("max total nodes in cluster reached", "cluster full", "the cluster has %s, and --max-nodes-total is %d", words.Count(r.CountedNodes, "node"), r.Flags.MaxNodesTotal)
	}
	for _, skip := range group.Skips {
		switch message := skip.Message(); skip.Reason {
		case decision.SkipUnhealthy:
			add(message, "not ready", "the autoscaler holds it to be unhealthy")
		case decision.SkipUnreadyMembers:
			add(message, "not ready", "%d of its %s are unready", group.Unready, words.Count(len(group.Members), "node"))
		case decision.SkipBackoff:
			failed := "failed"
			if code := group.Info.BackoffCode; code != "" {
				failed += " with " + code
			}
			add(message, "backoff", "its last scale-up %s, and the autoscaler waits before it tries again", failed)
		case decision.SkipMaxSize:
			if group.Info.PoolSizes {
				add(message, "at max", "its pool has %d nodes in all zones, and a total maximum of %d", group.CountedSize(), group.MaxSize)
				continue
			}
			add(message, "at max", "its size is %d, and its maxSize is %d", group.TargetSize, group.MaxSize)
		case decision.SkipAtomicTooLarge:
			add(message, "cluster full", "it grows by %s at once, and --max-nodes-total leaves room for %d", words.Count(skip.Nodes, "node"), r.RoomInCluster())
		case decision.SkipQuota:
			for _, text := range describeOverruns(skip.Overruns, skip.Nodes) {
				add(message, "quota", "%s", text)
			}
		}
	}
	return found
}

func describeOverruns(overruns []decision.Overrun, nodes int) (texts []string) {
	for _, o := range overruns {
		total := decision.TotalOf(o.Resource)
		if o.Quota != decision.ClusterWide {
			total.Flag = o.Quota
		}
		if o.Resource == "nodes" {
			texts = append(texts, fmt.Sprintf("%s allows %s, and has room for %d more", o.Quota, words.Count(int(o.Limit), "node"), max(0, o.Limit-o.Used)))
			continue
		}
		texts = append(texts, fmt.Sprintf("%s would take %d %s, and %s leaves %d of %d",
			words.Count(nodes, "more node"), total.RoundUp(o.Needed), total.Unit, total.Flag, max(0, o.Limit-o.Used)/total.Size, o.Limit/total.Size))
	}
	return texts
}

// FitsBut opens the detail of a withdrawn scale-up.
const FitsBut = "the pod fits, but "

// withdrawal is why a group that was not skipped turned away the pods that fit it. It is nil unless the scale-up was withdrawn.
func (l *loop) withdrawal(id string) []Obstacle {
	switch reason := l.record.Withdrawn; {
	case reason == "" || len(l.groups[id].Skips) > 0:
		return nil
	case reason == decision.NotAllWouldFit:
		return []Obstacle{{Reason: string(reason), Brief: "all or nothing", Detail: FitsBut + whyCut(l.record)}}
	default:
		chain := strings.Join(l.record.Flags.Expanders, ",")
		return []Obstacle{{Reason: string(reason), Brief: "expander", Detail: FitsBut + "the expander " + chain + " kept no option"}}
	}
}

// whyCut says what kept the expander's choice from being added whole.
func whyCut(r *decision.Record) string {
	best := r.Chosen
	if overruns := decision.Overruns(r.Quotas, best.Group, best.NodeCount); len(overruns) > 0 {
		return fmt.Sprintf("in %s, %s", best.NodeGroup, strings.Join(describeOverruns(overruns, best.NodeCount), "; "))
	}
	_, used := r.Grown()
	for _, up := range r.ScaleUps { // A similar group's share may have been cut.
		if overruns := decision.Overruns(used, r.Group(up.NodeGroup), 1); len(overruns) > 0 {
			return fmt.Sprintf("%s shares the scale-up, and then %s", up.NodeGroup, strings.Join(describeOverruns(overruns, 1), "; "))
		}
	}
	return fmt.Sprintf("%s needs %s, and the size limits allow fewer", best.NodeGroup, words.Count(best.NodeCount, "node"))
}

// WhyDeferred names the limit or the constraint behind a deferral.
func (e *Explainer) WhyDeferred(pod *v1.Pod, reason decision.DeferReason) string {
	r := e.last.record
	switch winner := r.Winner(); {
	case reason == decision.DeferredClusterUnhealthy:
		return fmt.Sprintf("%d of %s are unready, past both --ok-total-unready-count and --max-total-unready-percentage",
			r.UnreadyNodes, words.Count(r.Cluster.Nodes.Len(), "node"))
	case reason == decision.DeferredNoReadyNodes:
		return "no node is ready and uncordoned, and --scale-up-from-zero is off"
	case reason == decision.DeferredAutoscalerNotRunning:
		return "the autoscaler adds no node while it has no pod that runs, not even one for itself"
	case reason == decision.DeferredNotBound:
		return "the autoscaler counts on room that the scheduler cannot use, such as that of expendable pods that these may not preempt"
	case reason == decision.DeferredCapped:
		return whyCut(r)
	case reason == decision.DeferredAllOrNothing:
		best := slices.MaxFunc(r.Candidates, func(a, b *decision.Candidate) int { return a.PodCount - b.PodCount })
		return fmt.Sprintf("the best group, %s, holds %d of %s", best.NodeGroup, best.PodCount, words.Count(r.PodCount, "pod"))
	case reason == decision.DeferredConstraint:
		rules, _ := replicaRules(pod)
		cause := cmp.Or(strings.Join(rules, " or "), "a claim that they share, or another pod's anti-affinity,")
		return fmt.Sprintf("%s lets no more of them onto new nodes of %s", cause, winner.NodeGroup)
	case winner == nil || winner.NodeLimit == r.RoomInCluster():
		return fmt.Sprintf("--max-nodes-total is %d, which leaves room for %s", r.Flags.MaxNodesTotal, words.Count(r.RoomInCluster(), "node"))
	case winner.NodeLimit == *r.Flags.MaxNodesPerScaleUp && winner.Group.Room() > 0:
		return fmt.Sprintf("--max-nodes-per-scaleup allows %s in one loop", words.Count(winner.NodeLimit, "node"))
	default:
		return fmt.Sprintf("%s reaches its maxSize of %d", winner.NodeGroup, winner.Group.MaxSize)
	}
}
