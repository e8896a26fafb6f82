package timeline

import (
	"context"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/scaledown"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

func (s *Simulation) findProblems(ctx context.Context) error {
	if err := s.findDaemonsWithoutRoom(ctx); err != nil {
		return err
	}
	s.findBlockedDrains()
	if s.plane != nil {
		s.addProblems(ProblemPodsStranded, s.strandedPods(), kube.Workload, s.whyStranded)
		s.addProblems(ProblemPodsLost, s.plane.lost, kube.Workload, func([]*v1.Pod) string { return "no controller replaces them" })
		s.findFailedJobs()
	}
	if s.AtRest() {
		s.addProblems(ProblemRequestWithoutRoom, s.history.Last.Pending.Ignored[decision.IgnoredConsumer], kube.ConsumedRequest, func([]*v1.Pod) string {
			return "no node has room for them, and they cause no scale-up of their own"
		})
	}
	return nil
}

// addProblems makes one problem of the pods that have one name.
func (s *Simulation) addProblems(kind ProblemKind, pods []*v1.Pod, name func(*v1.Pod) string, detail func([]*v1.Pod) string) {
	byName := map[string][]*v1.Pod{}
	for _, pod := range pods {
		byName[name(pod)] = append(byName[name(pod)], pod)
	}
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		s.history.Problems = append(s.history.Problems, Problem{kind, key, kube.Keys(byName[key]), detail(byName[key])})
	}
}

func (s *Simulation) findFailedJobs() {
	for _, job := range s.plane.controllers.FailedJobs() {
		evicted := slices.ContainsFunc(job.Lost, func(pod *v1.Pod) bool { return s.down.evicted[pod.UID] })
		remedy := "the annotation " + scaledown.SafeToEvictAnnotation + `: "false" prevents that`
		if evicted && !s.jobs.finish { // Only --job-time tells whether it still runs by then.
			s.history.Diagnostics.Add(diag.EvictedJob.New(diag.Workload(job.Workload),
				"scale-down evicts a pod of Job %s, which then fails by its %s unless it has finished; %s", job.Workload, job.Field, remedy))
			continue
		}
		if job.PolicyUnknown {
			s.history.Diagnostics.Add(diag.NotSimulated.New(diag.Workload(job.Workload),
				"Job %s fails by its %s, unless it has a podFailurePolicy, which this older capture leaves out; make the capture again", job.Workload, job.Field))
			continue
		}

		detail := "the Job fails, by its " + job.Field
		if evicted {
			detail += "; scale-down evicts a pod of it, and " + remedy
		}
		s.history.Problems = append(s.history.Problems, Problem{ProblemPodsLost, job.Workload, kube.Keys(job.Lost), detail})
	}
}

// findBlockedDrains needs a cluster at rest, or one in which no pod could be evicted at all. Otherwise a budget may only be slowing the drain down.
func (s *Simulation) findBlockedDrains() {
	var pods []*v1.Pod
	for _, d := range s.drains {
		if d.removal == nil {
			for _, e := range d.pods {
				pods = append(pods, e.pod)
			}
		}
	}
	if len(pods) == 0 {
		return
	}
	s.history.Draining = !s.AtRest() && realPending(s.history.Last) > 0
	if s.history.Draining {
		return
	}
	s.addProblems(ProblemDrainBlocked, pods, s.plane.controllers.BlockingBudget, func(pods []*v1.Pod) string {
		var nodes []string
		for _, pod := range pods {
			nodes = append(nodes, pod.Spec.NodeName)
		}
		return "the PodDisruptionBudget allows no eviction from " + words.Some(slices.Compact(nodes), 3) + ": " + s.plane.controllers.TryEviction(pods[0]).Cause()
	})
}
