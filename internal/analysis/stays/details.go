package stays

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// plainDetails are for the reasons that have no facts of their own.
var plainDetails = map[scaledown.Reason]string{
	scaledown.NotAutoscaled:                "it is in none of the autoscaler's node groups",
	scaledown.CurrentlyBeingDeleted:        "the autoscaler has tainted it for deletion already",
	scaledown.ScaleDownDisabledAnnotation:  "it has the annotation " + scaledown.DisabledAnnotation,
	scaledown.UnexpectedError:              "its utilisation cannot be worked out: it lacks allocatable cpu or memory, a ResourceSlice, or a claim's devices",
	scaledown.ScaleDownUnreadyDisabled:     "it is not ready, and --scale-down-unready-enabled is false",
	scaledown.MinimalResourceLimitExceeded: "the cluster would fall below a minimum of --cores-total, --memory-total or --gpu-total",
	scaledown.AtomicScaleDownFailed:        "its group goes to zero whole or not at all, and another of its nodes stays",
}

func (q *inquiry) detailOf(j *scaledown.Judgement) string {
	reason := j.Reason
	if reason == "" {
		reason = j.HeldBy
	}
	switch reason {
	case "":
		return whyUnneeded(j)
	case scaledown.NodeGroupMinSizeReached:
		return whyMinimum(j)
	case scaledown.NotUnderutilized:
		return whyUsed(j)
	case scaledown.BlockedByPod:
		return podOf(j) + " " + q.whyBlocks(j)
	case scaledown.NoPlaceToMovePods:
		return whyNoPlace(j)
	case scaledown.BlockedByOnCompletionPod:
		return podOf(j) + " is marked safe-to-evict: on-completion, and has to finish first"
	case scaledown.NotUnneededOtherReason:
		return q.whyPassedOver(j)
	}
	return plainDetails[reason]
}

func whyUnneeded(j *scaledown.Judgement) string {
	if j.PodsToMove == 0 {
		return "it has no pod to move"
	}
	return "other nodes have room for " + words.Count(j.PodsToMove, "pod")
}

func whyMinimum(j *scaledown.Judgement) string {
	if j.Reason == "" {
		return fmt.Sprintf("other nodes take %s to its minimum size of %d first", j.Group.ID, j.Group.MinSize)
	}
	return fmt.Sprintf("%s has %s, and its minimum size is %d", j.Group.ID, words.Count(j.Group.CountedSize(), "node"), j.Group.MinSize)
}

func whyUsed(j *scaledown.Judgement) string {
	if math.IsInf(j.Utilization, 1) {
		return "the pods that are ignored take all of its " + j.Resource + ", and others request more"
	}
	if j.Utilization == j.Threshold {
		return fmt.Sprintf("pods request %s of its %s, and this release wants less than that", percent(j.Utilization), j.Resource)
	}
	shown := math.Ceil(j.Utilization*1000-1e-9) / 1000 // Just above the threshold must not read as the threshold.
	return fmt.Sprintf("pods request %s of its %s, above the threshold of %s", percent(shown), j.Resource, percent(j.Threshold))
}

func percent(share float64) string {
	return strconv.FormatFloat(math.Round(share*1e4)/100, 'f', -1, 64) + "%"
}

func podOf(j *scaledown.Judgement) string {
	if j.MovedFrom != "" {
		return "pod " + kube.Key(j.Pod) + ", which would move here from " + j.MovedFrom + ","
	}
	return "pod " + kube.Key(j.Pod)
}

func whyNoPlace(j *scaledown.Judgement) string {
	if len(j.Rejections) == 0 {
		return podOf(j) + " has no other node to go to"
	}
	return podOf(j) + " fits no other node: " + explain.Availability(j.Rejections)
}

func (q *inquiry) whyBlocks(j *scaledown.Judgement) string {
	owner := j.Owner.Kind + " " + j.Owner.Name
	switch j.Blocking {
	case scaledown.ControllerNotFound:
		return "belongs to " + owner + ", which does not exist"
	case scaledown.MinReplicasReached:
		return fmt.Sprintf("belongs to %s of %s, below --min-replica-count=%d", owner, words.Count(*j.Owner.Replicas, "replica"), q.Options.ScaleDown.MinReplicaCount)
	case scaledown.NotReplicated:
		if j.Owner.Kind == "" {
			return "has no controller to make it again"
		}
		return "belongs to " + owner + ", a kind that the autoscaler does not trust to make it again"
	case scaledown.UnmovableKubeSystemPod:
		return "is in kube-system and under no PodDisruptionBudget" + q.untilOldEnough(j)
	case scaledown.NotSafeToEvictAnnotation:
		return "has the annotation " + scaledown.SafeToEvictAnnotation + `: "false"`
	case scaledown.LocalStorageRequested:
		return "keeps data on the node, in the emptyDir or hostPath " + strings.Join(scaledown.LocalVolumes(j.Pod), ", ")
	}

	budget := "is under PodDisruptionBudget " + j.Budget.Namespace + "/" + j.Budget.Name
	if j.Allows > 0 {
		return budget + ", and other unneeded nodes take the " + words.Count(j.Allows, "disruption") + " that it allows"
	}
	return budget + ", which allows no disruption"
}

func (q *inquiry) untilOldEnough(j *scaledown.Judgement) string {
	if j.BlocksUntil == nil {
		return ""
	}
	return ", so it blocks for another " + j.BlocksUntil.Sub(q.review.Now).Round(time.Second).String()
}

func (q *inquiry) whyPassedOver(j *scaledown.Judgement) string {
	if j.Starting {
		return "it is still starting"
	}
	return cmp.Or(q.whyInactive(), "its group has just grown, and scale-down waits")
}

// whyInactive is empty if the loop looks for nodes to remove.
func (q *inquiry) whyInactive() string {
	switch halted := q.review.Record.Halted; {
	case q.Options.ScaleDown.Disabled:
		return "--scale-down-enabled is false"
	case halted == decision.DeferredAutoscalerNotRunning:
		return "the autoscaler does not run"
	case halted != "":
		return "too many nodes are unready, so the autoscaler does nothing"
	}
	return ""
}

// whyUnsettled is empty for a run that settles. It takes nil for one that is too much work.
func whyUnsettled(h *timeline.History) string {
	switch {
	case h == nil:
		return "it takes more than the limit of work"
	case len(h.ScaleDownUnknown) > 0:
		return h.ScaleDownUnknown[0]
	case h.Settled == nil:
		return h.StillChanging
	}
	var asking []string
	for _, problem := range h.Settled.Problems {
		if problem.Kind == timeline.ProblemFlapping {
			asking = append(asking, problem.Name)
		}
	}
	if len(asking) > 0 {
		return h.Settled.StillChanging + ", for " + words.Some(asking, 3)
	}
	return h.Settled.StillChanging
}
