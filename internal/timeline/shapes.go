package timeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// compareShapes warns where the autoscaler is misled by a template that differs from the node that arrives.
func (s *Simulation) compareShapes(ctx context.Context) error {
	record := s.history.Last
	if len(record.PodGroups) == 0 || record != s.history.First && len(record.ScaleUps) == 0 && !s.Done() {
		return nil
	}
	for _, group := range record.Groups {
		if group.RealNode == nil {
			continue
		}
		planned, err := record.Snapshot.Check(ctx, group.Template, record.PodGroups)
		if err != nil {
			return err
		}
		actual, err := record.Snapshot.Check(ctx, group.RealNode, record.PodGroups)
		if err != nil {
			return err
		}
		for i, podGroup := range record.PodGroups {
			pod := podGroup.Pods[0]
			warn := func(kind *diag.Kind, format string, rejection *scheduler.Rejection) {
				why := difference(group, pod, rejection)
				for _, workload := range kube.Workloads(podGroup.Pods) {
					subjects := []diag.Subject{diag.Workload(workload), diag.NodeGroup(group.ID)}
					s.shapeDiagnostics.Add(kind.About(subjects, format, workload, group.ID, why).On(format + rejection.Messages[0]))
				}
			}
			switch {
			case planned[i] == nil && actual[i] != nil:
				warn(diag.AutoscalerMisled, "%s fits the template of %s but not the node that arrives, so the autoscaler may buy nodes that it cannot use: %s", actual[i])
			case planned[i] != nil && actual[i] == nil:
				warn(diag.Simulated, "%s fits a real node of %s but not its template, so the autoscaler does not grow the group for it: %s", planned[i])
			}
		}
	}
	return nil
}

// difference is the scheduler's objection, with the figures of the resources that it names.
func difference(group *decision.Group, pod *v1.Pod, rejection *scheduler.Rejection) string {
	parts := slices.Clone(rejection.Messages)
	for name := range kube.Requests(pod) {
		if at := slices.Index(parts, "Insufficient "+string(name)); at >= 0 {
			parts[at] = fmt.Sprintf("allocatable %s is %s in the template and %s on the node", name,
				words.Amount(name, group.Template.Node.Status.Allocatable[name]), words.Amount(name, group.RealNode.Node.Status.Allocatable[name]))
		}
	}
	return strings.Join(parts, "; ")
}

// compareNodeCounts is for a single loop, which does not see the nodes arrive and fill up too soon.
func (s *Simulation) compareNodeCounts(ctx context.Context) error {
	record := s.history.Last
	winner := record.Winner()
	if winner == nil || winner.Group.RealNode == nil {
		return nil
	}
	_, triggered := record.Layout().Split(record.Pending.NonTriggering)
	estimate, err := record.Snapshot.Estimate(ctx, winner.Group.RealNode, s.options.Scheduler.BuildPodGroups(triggered), scheduler.UpTo(len(triggered)))
	if err != nil {
		return err
	}
	if planned := record.NodeCountAfter() - record.NodeCount; estimate.NodeCount > planned {
		s.shapeDiagnostics.Add(diag.AutoscalerMisled.New(diag.NodeGroup(winner.Group.ID), "the nodes that arrive in %s have less allocatable than its template, "+
			"so these pods need %d of them and not %d; --until-stable shows the later loops", winner.Group.ID, estimate.NodeCount, planned))
	}
	return nil
}
