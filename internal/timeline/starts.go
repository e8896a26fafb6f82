package timeline

import (
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// reconcileBetweenTicks lets the controllers and the scheduler act at each moment since the last tick at which a pod became ready or finished.
// A rollout so goes on between two loops of the autoscaler.
func (s *Simulation) reconcileBetweenTicks(ctx context.Context) error {
	tickTime := s.now
	defer func() { s.now = tickTime }()
	for {
		due, found := s.nextPodEvent()
		if !found || due >= tickTime {
			return nil
		}
		s.now = due
		if err := s.reconcile(ctx); err != nil {
			return err
		}
	}
}

// nextPodEvent is when the next pod becomes ready or finishes, if any will.
func (s *Simulation) nextPodEvent() (time.Duration, bool) {
	ready, starts := s.plane.controllers.NextReady()
	end, ends := s.plane.controllers.NextJobEnd()
	if starts && (!ends || ready < end) {
		return ready, true
	}
	return end, ends
}

// withdrawEarlyPods removes the pods of an OrderedReady StatefulSet whose turn has not come.
// The controllers' first step made them all at once, for a single loop.
func (s *Simulation) withdrawEarlyPods(context.Context) error {
	s.cluster.RemovePods(s.history.Source().AheadOfTurn...)
	return nil
}

// letPodsStart is for a run over time. In one loop, no pod becomes ready and no claim is bound.
func (s *Simulation) letPodsStart(context.Context) error {
	s.plane.controllers.KeepOrder()
	if duration := s.options.PodStartTime; duration != nil {
		s.plane.controllers.SetStartTime(*duration)
	}

	options := volumes.Options{Seed: s.options.Seed, Dumped: s.history.isDumpedClaim}
	for _, g := range s.groups {
		if g.shape != nil {
			options.Templates = append(options.Templates, g.shape.Node)
		}
	}
	s.plane.volumes = volumes.NewController(s.cluster, options)
	return nil
}

func (h *History) isDumpedClaim(claim *v1.PersistentVolumeClaim) bool {
	workloads := h.Source().Workloads
	if workloads == nil {
		return !claim.CreationTimestamp.IsZero()
	}
	entry := workloads.Store().Find("", "PersistentVolumeClaim", claim.Namespace, claim.Name)
	return entry != nil && entry.Deployed().FromCluster
}

// findUnstartedPods needs a cluster at rest. Before that, a volume may yet be freed.
func (s *Simulation) findUnstartedPods(context.Context) error {
	h := s.history
	h.DrawnVolumes = s.plane.volumes.Drawn()
	if !s.AtRest() {
		return nil
	}

	var pods []*v1.Pod
	why := map[*v1.Pod]string{}
	for _, unstarted := range s.plane.controllers.Unstarted() {
		pods = append(pods, unstarted.Pod)
		why[unstarted.Pod] = unstarted.Why
	}
	s.addProblems(ProblemCannotStart, pods, kube.Workload, func(pods []*v1.Pod) string { return why[pods[0]] })

	for _, withheld := range s.plane.controllers.Withheld() {
		name := withheld.Behind.Name
		if pod := s.cluster.Pods.Get(withheld.Behind); pod == nil || len(pod.Spec.SchedulingGates) > 0 {
			continue // One that was refused is a failure already, and whoever gates one means the others to wait too.
		}
		if why := s.plane.controllers.WhyUnready(withheld.Behind); why != "" {
			h.Problems = append(h.Problems, Problem{ProblemCannotStart, withheld.Workload, withheld.Pods, "OrderedReady waits for " + name + ", and " + why})
			continue
		}
		subject := diag.Workload(withheld.Workload)
		saysSo := func(d diag.Diagnostic) bool {
			return d.Kind == diag.PodsMayNotStart && slices.Contains(d.Subjects, subject)
		}
		if slices.ContainsFunc(h.Source().Diagnostics, saysSo) {
			continue
		}
		h.Diagnostics.Add(diag.PodsMayNotStart.New(subject, "%s makes %s only once %s is ready, and the dump does not show why that is not",
			withheld.Workload, words.Some(withheld.Pods, 3), name))
	}
	return nil
}
