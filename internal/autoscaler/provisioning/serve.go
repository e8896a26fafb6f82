package provisioning

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Served is the cluster once its requests have been answered.
type Served struct {
	// Answers has one for each request that still needed one, in order.
	Answers []Answer
	// First is the decision on the first of those, or nil.
	First *decision.Record
	// Input is for the ordinary scale-up. It has the raised sizes, and the requests' pods as bookings only.
	Input decision.Input
}

// Serve answers the requests in order. Each that succeeds books its room, so that the next cannot use it.
func Serve(ctx context.Context, input decision.Input, options decision.Options, requests []*Request) (*Served, error) {
	s := &Served{Input: input}
	if !options.ProvisioningRequests {
		return s, nil
	}
	options, err := decision.Complete(ctx, options)
	if err != nil {
		return nil, err
	}
	bound, pending := otherPods(input.Cluster.Pods, requests)
	booked := bookings{}
	isBooked := map[string]bool{}
	for _, r := range requests {
		if r.Provisioned {
			booked = booked.with(r.Pods...)
			isBooked[r.Name] = true
		}
	}
	options.AllOrNothing = true
	options.EnforceMinSize = false
	for _, r := range requests {
		if r.Provisioned {
			continue
		}
		trial := s.Input
		trial.Cluster.Pods = bound
		trial.Injected = slices.Concat(input.Injected, []decision.InjectedPods{booked.injected(), {Pods: r.Pods}})
		answer, err := s.answer(ctx, r, trial, options)
		if err != nil {
			return nil, fmt.Errorf("ProvisioningRequest %s: %w", r.Name, err)
		}
		s.Answers = append(s.Answers, answer)
		if answer.Provisioned {
			booked = booked.with(r.Pods...)
			isBooked[r.Name] = true
		}
	}
	for _, pod := range pending { // A pod keeps its room after its request's booking has ended.
		if request := kube.ConsumedRequest(pod); request != "" && !isBooked[request] && pod.DeletionTimestamp == nil {
			booked = booked.with(pod)
		}
	}
	s.Input.Cluster.Pods = slices.Concat(bound, pending)
	s.Input.Injected = append(slices.Clip(input.Injected), booked.injected())
	return s, nil
}

// otherPods leaves out the requests' own.
func otherPods(pods []*v1.Pod, requests []*Request) (bound, pending []*v1.Pod) {
	requested := map[string]bool{}
	for _, r := range requests {
		for _, pod := range r.Pods {
			requested[kube.Key(pod)] = true
		}
	}
	for _, pod := range pods {
		if kube.NodeOf(pod) != "" {
			bound = append(bound, pod)
		} else if !requested[kube.Key(pod)] && !kube.Finished(pod) {
			pending = append(pending, pod)
		}
	}
	return bound, pending
}

func (s *Served) answer(ctx context.Context, r *Request, input decision.Input, options decision.Options) (Answer, error) {
	record, err := decision.Once(ctx, input, options)
	if err != nil {
		return Answer{}, err
	}
	pods, err := record.Outcomes(ctx)
	if err != nil {
		return Answer{}, err
	}
	s.First = cmp.Or(s.First, record)
	a := Answer{Request: r.Name, Class: r.Class, Reason: CapacityIsNotFound, Pods: len(r.Pods), Options: record.Options, Outcomes: pods}
	switch room := fmt.Sprintf("the present nodes have room for %d of %d pods", len(pods.Fit), len(r.Pods)); {
	case record.Result == decision.ScaleUpNotNeeded:
		a.Provisioned = true
		a.Reason = CapacityIsFound
		a.Detail = "the present nodes have room"
	case record.Result == decision.ScaleUpNotTried:
		a.Detail = "the autoscaler is not scaling this cluster"
	case r.Class == CheckCapacity:
		a.Failed = r.NoRetry
		a.Detail = room + ", and this class never adds nodes"
	case record.Result == decision.ScaleUpSuccessful:
		a.Provisioned = true
		a.Reason = CapacityIsProvisioned
		a.ScaleUps = record.ScaleUps
		a.Detail = "the autoscaler adds " + describeGrowth(record.ScaleUps)
		s.Input.NodeGroups = record.GrownGroups()
	default:
		a.Detail = room + ", and no node group can take all the rest" + describeObstacles(record, pods)
	}
	if a.Provisioned && r.Starts {
		a.Started = r.Pods
	}
	return a, nil
}

func describeGrowth(scaleUps []decision.ScaleUp) string {
	parts := make([]string, len(scaleUps))
	for i, scaleUp := range scaleUps {
		parts[i] = fmt.Sprintf("%d to %s", scaleUp.NewSize-scaleUp.CurrentSize, scaleUp.NodeGroup)
	}
	return strings.Join(parts, " and ")
}

// describeObstacles gives the first few node groups' reasons for the first pods that remain.
func describeObstacles(record *decision.Record, pods *decision.Outcomes) string {
	const shown = 3
	if record.Result == decision.ScaleUpLimitedByMaxNodesTotal {
		return " (the cluster is at --max-nodes-total)"
	}
	if len(pods.Unschedulable) == 0 {
		return " within its limits"
	}
	var parts []string
	for _, reasons := range []map[string]*scheduler.Rejection{pods.Unschedulable[0].Skipped, pods.Unschedulable[0].Rejected} {
		for _, group := range slices.Sorted(maps.Keys(reasons)) {
			parts = append(parts, group+": "+strings.Join(reasons[group].Messages, ", "))
		}
	}
	if len(parts) > shown {
		parts = append(parts[:shown], fmt.Sprintf("%d more", len(parts)-shown))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}
