package provisioning

import (
	"cmp"
	"context"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// ignoredConsumer is why a pod that relies on a request causes no scale-up of its own.
const ignoredConsumer orchestrator.IgnoreReason = "ProvisioningRequest"

// Consumes is the namespace/name of the request that a pod relies on, or empty.
func Consumes(pod *v1.Pod) string {
	if name := cmp.Or(pod.Annotations[ConsumeAnnotation], pod.Annotations["cluster-autoscaler.kubernetes.io/consume-provisioning-request"]); name != "" {
		return pod.Namespace + "/" + name
	}
	return ""
}

// ScaleUp runs the ordinary scale-up on what the requests have left, and reports both as one. Call it once.
func (l *Ledger) ScaleUp(ctx context.Context) (*orchestrator.Result, error) {
	var ordinary []*v1.Pod
	var consumers []string
	for _, pod := range l.pending {
		request := Consumes(pod)
		if request == "" {
			ordinary = append(ordinary, pod)
			continue
		}
		if consumers = append(consumers, kube.Key(pod)); !l.bookings.requests[request] {
			l.bookings.addPod(pod)
		}
	}
	result, err := orchestrator.Simulate(ctx, l.inputWith(ordinary), l.options)
	if err != nil {
		return nil, err
	}
	l.accountPods(result, consumers)
	l.accountGrowth(result)
	return result, nil
}

// accountPods takes the stand-ins out of the result, and puts the real pods in.
func (l *Ledger) accountPods(result *orchestrator.Result, consumers []string) {
	booked := map[string]bool{}
	for _, pod := range l.bookings.pods() {
		booked[kube.Key(pod)] = true
	}
	ignored := []orchestrator.IgnoredPods{}
	for _, entry := range result.PodsIgnored {
		if entry.Pods = slices.DeleteFunc(entry.Pods, func(name string) bool { return booked[name] }); len(entry.Pods) > 0 {
			ignored = append(ignored, entry)
		}
	}
	if len(consumers) > 0 {
		ignored = append(ignored, orchestrator.IgnoredPods{Pods: consumers, Reason: ignoredConsumer})
	}
	result.PodsIgnored, result.PendingPods = ignored, result.PendingPods-len(booked)+len(consumers)
	for _, answer := range l.started {
		result.PodsTriggeredScaleUp = append(result.PodsTriggeredScaleUp, answer.Trial.PodsTriggeredScaleUp...)
		result.PodsFitExistingNodes = append(result.PodsFitExistingNodes, answer.Trial.PodsFitExistingNodes...)
		result.PendingPods += answer.Pods
	}
}

// accountGrowth counts each request that added nodes as a loop before the ordinary ones.
func (l *Ledger) accountGrowth(result *orchestrator.Result) {
	var loops []orchestrator.Loop
	var scaleUps []orchestrator.ScaleUp
	for _, answer := range l.Answers {
		if len(answer.ScaleUps) > 0 {
			loops, scaleUps = append(loops, orchestrator.Loop{ScaleUps: answer.ScaleUps, Options: answer.Trial.Options}), append(scaleUps, answer.ScaleUps...)
		} else if !answer.Provisioned && result.Verdict == orchestrator.ScaleUpNotNeeded {
			result.Verdict = orchestrator.ScaleUpNoOptionsAvailable
		}
	}
	if len(loops) == 0 {
		return
	}
	if l.options.UntilStable {
		result.Loops = append(loops, result.Loops...)
	}
	if l.options.UntilStable || len(result.Options) == 0 {
		result.Options = loops[0].Options
	}
	result.Verdict, result.ScaleUps = orchestrator.ScaleUpSuccessful, totals(append(scaleUps, result.ScaleUps...))
	for i, before := range l.Answers[0].Trial.NodeGroups {
		group := &result.NodeGroups[i]
		group.TargetSize, group.UpcomingNodes = before.TargetSize, before.UpcomingNodes
		if added := l.added[group.Name]; added > 0 && group.PricePerHour == nil {
			result.HourlyCost = nil
		} else if added > 0 && result.HourlyCost != nil {
			result.HourlyCost = new(math.Round((*result.HourlyCost+*group.PricePerHour*float64(added))*1e6) / 1e6)
		}
	}
}

// totals has one entry for each node group.
func totals(steps []orchestrator.ScaleUp) []orchestrator.ScaleUp {
	var merged []orchestrator.ScaleUp
	for _, step := range steps {
		if at := slices.IndexFunc(merged, func(s orchestrator.ScaleUp) bool { return s.NodeGroup == step.NodeGroup }); at >= 0 {
			merged[at].NewSize = step.NewSize
		} else {
			merged = append(merged, step)
		}
	}
	return merged
}
