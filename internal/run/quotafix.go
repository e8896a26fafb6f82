package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/quota/v1/evaluator/core"
	"k8s.io/utils/clock"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
)

// raiseQuotas offers a larger ResourceQuota for the replicas that one refuses, if the run then holds.
func (s *search) raiseQuotas(ctx context.Context) ([]result.Fix, error) {
	refusals := s.beyond.worst().NotCreated
	at := slices.IndexFunc(refusals, func(n controllers.NotCreated) bool { return n.Quota != "" && n.Workload == s.target.String() })
	pod := s.base.Source.Workloads.PodOf(s.target)
	if at < 0 || pod == nil {
		return nil, nil
	}
	namespace, name, _ := strings.Cut(refusals[at].Quota, "/")
	entry := s.base.change.Store.Find("", "ResourceQuota", namespace, name)
	raised, err := raisedFor(entry.Object.(*v1.ResourceQuota), pod, refusals[at].Pods)
	if err != nil {
		return nil, err
	}
	if works, err := s.holdsWith(ctx, entry, raised); !works {
		return nil, err
	}

	// Keep only the raises that it takes.
	var steps []string
	for _, resource := range slices.Sorted(maps.Keys(raised)) {
		without := maps.Clone(raised)
		delete(without, resource)
		works, err := s.holdsWith(ctx, entry, without)
		if err != nil {
			return nil, err
		}
		if works {
			raised = without
		} else {
			steps = append(steps, fmt.Sprintf("%s to %s", resource, new(raised[resource])))
		}
	}
	return []result.Fix{{Change: "raise " + strings.Join(steps, " and ") + " in ResourceQuota " + refusals[at].Quota}}, nil
}

// raisedFor has each limit that counts the pod, higher by what some more of it take.
func raisedFor(quota *v1.ResourceQuota, pod *v1.Pod, pods int) (v1.ResourceList, error) {
	usage, err := core.PodUsageFunc(pod, clock.RealClock{}) // The time matters only for a deleted pod.
	raised := v1.ResourceList{}
	for resource, amount := range usage {
		if limit, limited := quota.Spec.Hard[resource]; limited {
			more := amount.DeepCopy()
			more.Mul(int64(pods))
			limit = limit.DeepCopy()
			limit.Add(more)
			raised[resource] = limit
		}
	}
	return raised, err
}

// holdsWith runs the count that is too many, with other limits in a quota.
func (s *search) holdsWith(ctx context.Context, entry *objects.Entry, raised v1.ResourceList) (bool, error) {
	if len(raised) == 0 {
		return false, nil
	}
	quota := entry.Object.(*v1.ResourceQuota).DeepCopy()
	maps.Copy(quota.Spec.Hard, raised)
	quota.Status.Hard = quota.Spec.Hard
	edited := *entry
	edited.Object = quota

	base := *s.base
	base.change.Store = base.change.Store.With(map[*objects.Entry]*objects.Entry{entry: &edited})
	withQuota := s.trials
	withQuota.base = &base
	trial, err := withQuota.scaled(ctx, scaling{s.target, s.tooMany})
	return err == nil && trial.Holds, err
}
