package decision

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Outcomes has every pending pod in exactly one list.
type Outcomes struct {
	// Fit found a node that was there or on its way, and Triggered one that this simulation asked for.
	Fit, Triggered []*v1.Pod
	// Awaiting fit some node group, but not the chosen one.
	Awaiting      []*v1.Pod
	Unschedulable []Unschedulable
	Deferred      []Deferred
	Ignored       []Ignored
}

// Unschedulable is pods that schedule alike and fit no group that can grow, with each group's reason by id.
type Unschedulable struct {
	Pods              []*v1.Pod
	Rejected, Skipped map[string]*scheduler.Rejection
}

// Ignored is the pods that are ignored for one reason.
type Ignored struct {
	Pods   []*v1.Pod
	Reason IgnoreReason
}

// Outcomes says what became of each pod. It simulates the skipped groups, so it is asked only of a loop that is reported.
func (r *Record) Outcomes(ctx context.Context) (*Outcomes, error) {
	o := &Outcomes{}
	o.Fit, o.Triggered = r.Layout().Split(r.Pending.NonTriggering)
	for _, reason := range ignoreReasons {
		if pods := r.Pending.Ignored[reason]; len(pods) > 0 {
			o.Ignored = append(o.Ignored, Ignored{pods, reason})
		}
	}
	if r.Halted != "" {
		for _, podGroup := range r.PodGroups {
			o.Deferred = addDeferred(o.Deferred, podGroup.Pods, r.Halted)
		}
		return o, nil
	}
	if r.Result == ScaleUpLimitedByMaxNodesTotal {
		o.Unschedulable = r.withReasons(r.PodGroups, nil, nil)
		return o, nil
	}

	var err error
	o.Unschedulable, err = r.findUnschedulable(ctx)
	if err != nil {
		return nil, err
	}
	for _, podGroup := range r.PodGroups {
		switch winner := r.Winner(); {
		case !podGroup.Schedulable:
		case winner == nil && r.Flags.AllOrNothing:
			o.Deferred = addDeferred(o.Deferred, podGroup.Pods, DeferredAllOrNothing)
		case winner == nil: // A pod that fits a new node makes an offer, unless no node may be opened.
			o.Deferred = addDeferred(o.Deferred, podGroup.Pods, DeferredNodeLimit)
		case !slices.Contains(podGroup.SchedulableGroups, winner.Group.ID):
			o.Awaiting = append(o.Awaiting, podGroup.Pods...)
		}
	}
	o.Deferred = append(o.Deferred, r.Deferred...)
	return o, nil
}

// NeverFits reports whether the scheduler turned the pods away on a new node of every group, so that no higher limit would help.
func (u *Unschedulable) NeverFits() bool {
	for _, rejection := range u.Rejected {
		if rejection.Plugin == "" {
			return false
		}
	}
	return len(u.Rejected) > 0 && len(u.Skipped) == 0
}

// All is a new list of the pods of every list.
func (o *Outcomes) All() []*v1.Pod { return slices.Concat(o.lists()...) }

// Count is the number of pods in all the lists.
func (o *Outcomes) Count() (count int) {
	for _, pods := range o.lists() {
		count += len(pods)
	}
	return count
}

func (o *Outcomes) lists() [][]*v1.Pod {
	lists := [][]*v1.Pod{o.Fit, o.Triggered, o.Awaiting}
	for _, entry := range o.Unschedulable {
		lists = append(lists, entry.Pods)
	}
	for _, entry := range o.Deferred {
		lists = append(lists, entry.Pods)
	}
	for _, entry := range o.Ignored {
		lists = append(lists, entry.Pods)
	}
	return lists
}

// Stuck lists the pods that get no node: the unschedulable and the deferred.
func (o *Outcomes) Stuck() []*v1.Pod {
	var pods []*v1.Pod
	for _, entry := range o.Unschedulable {
		pods = append(pods, entry.Pods...)
	}
	for _, entry := range o.Deferred {
		pods = append(pods, entry.Pods...)
	}
	return pods
}
