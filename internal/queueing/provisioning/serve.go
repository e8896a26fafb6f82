package provisioning

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Ledger is the cluster once some requests have been served.
type Ledger struct {
	// Answers has one for each request that still needed one, in order.
	Answers []Answer

	input   orchestrator.Input
	options orchestrator.Options
	// bound and pending are the input's pods, without the requests' own.
	bound, pending []*v1.Pod
	bookings       bookings
	// added counts, by node group, the nodes that requests have asked for.
	added map[string]int
	// started are the answers whose pods are real.
	started     []Answer
	startedPods []*v1.Pod
}

// Serve answers the requests in order. Each that succeeds books its room, so that the next cannot use it.
func Serve(ctx context.Context, input orchestrator.Input, options orchestrator.Options, requests []*Request) (*Ledger, error) {
	if options.Scheduler == nil {
		var err error
		if options.Scheduler, err = simulator.NewScheduler(ctx, simulator.SchedulerOptions{}); err != nil {
			return nil, err
		}
	}
	l := &Ledger{input: input, options: options, added: map[string]int{}}
	l.sortPods(requests)
	for _, r := range requests {
		if r.Provisioned {
			l.bookings.add(r)
		}
	}
	for _, r := range requests {
		if r.Provisioned {
			continue
		}
		answer, err := l.try(ctx, r)
		if err != nil {
			return nil, err
		}
		if l.Answers = append(l.Answers, answer); !answer.Provisioned {
			continue
		}
		l.bookings.add(r)
		for _, scaleUp := range answer.ScaleUps {
			l.added[scaleUp.NodeGroup] += scaleUp.NewSize - scaleUp.CurrentSize
		}
		if r.Starts {
			l.started, l.startedPods = append(l.started, answer), append(l.startedPods, r.Pods...)
		}
	}
	return l, nil
}

// StartedPods are the real pods that are pending now that their requests have succeeded.
func (l *Ledger) StartedPods() []*v1.Pod { return l.startedPods }

func (l *Ledger) sortPods(requests []*Request) {
	requested := map[[2]string]bool{}
	for _, r := range requests {
		for _, pod := range r.Pods {
			requested[[2]string{pod.Namespace, pod.Name}] = true
		}
	}
	for _, pod := range l.input.Cluster.Pods {
		if kube.NodeOf(pod) != "" {
			l.bound = append(l.bound, pod)
		} else if !requested[[2]string{pod.Namespace, pod.Name}] && !kube.Finished(pod) {
			l.pending = append(l.pending, pod)
		}
	}
}

func (l *Ledger) try(ctx context.Context, r *Request) (Answer, error) {
	options := l.options
	options.AllOrNothing, options.UntilStable, options.EnforceMinSize, options.AllowedSchedulerNames = true, false, false, nil
	pods := make([]*v1.Pod, len(r.Pods))
	for i, pod := range r.Pods {
		pods[i] = standIn(pod, nil)
	}
	trial, err := orchestrator.Simulate(ctx, l.inputWith(pods), options)
	if err != nil {
		return Answer{}, fmt.Errorf("ProvisioningRequest %s: %w", r.Name, err)
	}
	trial.PodsIgnored = nil // These are the bookings, and keeping them for every request would take quadratic space.
	answer := Answer{Request: r.Name, Class: r.Class, Reason: CapacityIsNotFound, Pods: len(pods), ScaleUps: []orchestrator.ScaleUp{}, Trial: trial}
	switch fitted := len(trial.PodsFitExistingNodes); {
	case trial.Verdict == orchestrator.ScaleUpNotNeeded:
		answer.Provisioned, answer.Reason, answer.Detail = true, CapacityIsFound, "the present nodes have room"
	case trial.Verdict == orchestrator.ScaleUpNotTried:
		answer.Detail = "the autoscaler is not scaling this cluster"
	case r.Class == CheckCapacity:
		answer.Failed = r.NoRetry
		answer.Detail = fmt.Sprintf("the present nodes have room for %d of %d pods, and this class never adds nodes", fitted, len(pods))
	case trial.Verdict == orchestrator.ScaleUpSuccessful:
		answer.Provisioned, answer.Reason, answer.ScaleUps = true, CapacityIsProvisioned, trial.ScaleUps
		answer.Detail = "the autoscaler adds " + describeGrowth(trial.ScaleUps)
	default:
		answer.Detail = fmt.Sprintf("the present nodes have room for %d of %d pods, and no node group can take all the rest%s",
			fitted, len(pods), describeObstacles(trial))
	}
	return answer, nil
}

// inputWith is the cluster with the nodes asked for and the room booked so far, and with these pods pending.
func (l *Ledger) inputWith(pending []*v1.Pod) orchestrator.Input {
	input := l.input
	input.Cluster.Pods = slices.Concat(l.bound, l.bookings.pods(), pending)
	input.NodeGroups = slices.Clone(input.NodeGroups)
	for i, group := range input.NodeGroups {
		if added := l.added[group.Id()]; added > 0 {
			input.NodeGroups[i] = grownGroup{group, added}
		}
	}
	return input
}

type grownGroup struct {
	orchestrator.NodeGroup
	added int
}

func (g grownGroup) TargetSize() (int, error) {
	size, err := g.NodeGroup.TargetSize()
	return size + g.added, err
}

func describeGrowth(scaleUps []orchestrator.ScaleUp) string {
	parts := make([]string, len(scaleUps))
	for i, scaleUp := range scaleUps {
		parts[i] = fmt.Sprintf("%d to %s", scaleUp.NewSize-scaleUp.CurrentSize, scaleUp.NodeGroup)
	}
	return strings.Join(parts, " and ")
}

// describeObstacles gives the first few node groups' reasons for the first pods that remain.
func describeObstacles(trial *orchestrator.Result) string {
	const shown = 3
	if trial.Verdict == orchestrator.ScaleUpLimitedByMaxNodesTotal {
		return " (the cluster is at --max-nodes-total)"
	}
	if len(trial.PodsRemainUnschedulable) == 0 {
		return " within its limits"
	}
	first := trial.PodsRemainUnschedulable[0]
	var parts []string
	for _, reasons := range []map[string]*simulator.Rejection{first.SkippedNodeGroups, first.RejectedNodeGroups} {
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
