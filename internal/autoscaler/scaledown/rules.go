package scaledown

import (
	"slices"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// fate is what becomes of a pod if its node is to go.
type fate uint8

const (
	unjudged fate = iota
	// staysBehind goes with the node, and needs no other.
	staysBehind
	// awaitsCompletion needs no other node, and keeps this one until it has finished.
	awaitsCompletion
	// moves whatever its budgets have left, though it takes from them.
	moves
	movesWithinBudgets
	blocks
)

// resident is a pod on a node, and its fate.
type resident struct {
	scheduler.Resident
	fate     fate
	blocking BlockingReason
	// until is when time alone changes the fate, if it does.
	until   *time.Time
	owner   controllers.Owner
	budgets []*controllers.Budget
}

// hearing is one pod before the rules.
type hearing struct {
	*Planner
	*resident
	now time.Time
}

// rules are asked in this order, and the first that does not leave the pod unjudged decides.
var rules = []func(hearing) fate{
	hearing.staticOrLongTerminating,
	hearing.missingOrSmallController,
	hearing.daemon,
	hearing.markedSafe,
	hearing.markedOnCompletion,
	hearing.notReplicated,
	hearing.system,
	hearing.markedUnsafe,
	hearing.localStorage,
}

func (p *Planner) judge(r *resident, now time.Time) {
	r.blocking = ""
	r.until = nil
	r.owner = p.workloads.OwnerOf(r.Pod)
	r.budgets = p.workloads.BudgetsOf(r.Pod)
	for _, rule := range rules {
		r.fate = rule(hearing{p, r, now})
		if r.fate != unjudged {
			return
		}
	}
	r.fate = movesWithinBudgets
}

func (h hearing) block(reason BlockingReason) fate {
	h.blocking = reason
	return blocks
}

func fateIf(holds bool, then fate) fate {
	if holds {
		return then
	}
	return unjudged
}

// hasPassed reports whether a time has come, and otherwise has the pod judged again then.
func (h hearing) hasPassed(at time.Time) bool {
	if h.now.Before(at) {
		h.until = earlier(h.until, at)
		return false
	}
	return true
}

func (h hearing) staticOrLongTerminating() fate {
	return fateIf(kube.IsMirror(h.Pod) || h.Pod.DeletionTimestamp != nil && h.hasPassed(h.endOfTermination(h.Pod)), staysBehind)
}

// endOfTermination is when the autoscaler stops waiting for a deleted pod. A deletionTimestamp already lies one grace period ahead.
func (p *Planner) endOfTermination(pod *v1.Pod) time.Time {
	const patience = 30 * time.Second
	grace := time.Duration(ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, v1.DefaultTerminationGracePeriodSeconds)) * time.Second
	deadline := pod.DeletionTimestamp.Time
	if deleted, inRun := p.workloads.TimeOf(pod); inRun {
		deadline = deleted.Add(grace)
	}
	return after(deadline, grace+patience)
}

func (h hearing) missingOrSmallController() fate {
	switch {
	case h.flags.EvictCustomControllerPods:
	case h.owner.Kind != "DaemonSet" && h.owner.Kind != "ReplicationController" && kube.IsDaemon(h.Pod):
	case h.owner.Missing:
		return h.block(ControllerNotFound)
	case h.owner.Replicas != nil && *h.owner.Replicas < h.flags.MinReplicaCount:
		return h.block(MinReplicasReached)
	}
	return unjudged
}

func (h hearing) daemon() fate { return fateIf(kube.IsDaemon(h.Pod), staysBehind) }

// markedSafe also covers the pods of a CapacityBuffer, which the autoscaler marks itself.
func (h hearing) markedSafe() fate {
	return fateIf(h.Pod.Annotations[SafeToEvictAnnotation] == "true" || kube.IsBuffer(h.Pod), moves)
}

func (h hearing) markedOnCompletion() fate {
	return fateIf(h.Pod.Annotations[SafeToEvictAnnotation] == "on-completion" && h.release.Has(releases.EvictOnCompletion), awaitsCompletion)
}

var replicatingKinds = []string{"ReplicaSet", "StatefulSet", "Job", "ReplicationController"}

func (h hearing) notReplicated() fate {
	if h.owner.Kind == "" || !h.flags.EvictCustomControllerPods && !slices.Contains(replicatingKinds, h.owner.Kind) {
		return h.block(NotReplicated)
	}
	return unjudged
}

// system lets an old pod move, whatever the later rules would say.
func (h hearing) system() fate {
	if h.flags.EvictSystemPods || h.Pod.Namespace != metav1.NamespaceSystem || len(h.budgets) > 0 {
		return unjudged
	}
	created := h.Pod.CreationTimestamp.Time
	known := !created.IsZero()
	if !known {
		created, known = h.workloads.TimeOf(h.Pod)
	}
	if known && h.release.Has(releases.SystemPodTimeout) && h.hasPassed(after(created, *h.flags.SystemPodTimeout)) {
		return moves
	}
	return h.block(UnmovableKubeSystemPod)
}

func (h hearing) markedUnsafe() fate {
	if h.Pod.Annotations[SafeToEvictAnnotation] == "false" {
		return h.block(NotSafeToEvictAnnotation)
	}
	return unjudged
}

func (h hearing) localStorage() fate {
	if !h.flags.EvictLocalStorage && len(LocalVolumes(h.Pod)) > 0 {
		return h.block(LocalStorageRequested)
	}
	return unjudged
}

// LocalVolumes names the pod's volumes on the node's disk that it does not list as safe to evict.
func LocalVolumes(pod *v1.Pod) []string {
	var names []string
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		if kube.IsLocalVolume(volume) && !slices.Contains(strings.Split(pod.Annotations[SafeToEvictVolumesAnnotation], ","), volume.Name) {
			names = append(names, volume.Name)
		}
	}
	return names
}
