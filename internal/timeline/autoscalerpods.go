package timeline

import (
	"context"
	"slices"

	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// autoscalerProcess is the autoscaler as a workload of the cluster that it scales.
type autoscalerProcess struct {
	// pods ran at the last look. Any of them may be the leader.
	pods    []*v1.Pod
	stopped bool
}

// findAutoscalerPods takes those that have a node at the start.
func (s *Simulation) findAutoscalerPods() {
	deployment := s.history.Source().Autoscaler
	if deployment.Name == "" {
		return
	}
	for _, pod := range s.cluster.Pods.All() {
		if pod.Namespace == deployment.Namespace && pod.Spec.NodeName != "" && kube.Workload(pod) == deployment.String() {
			s.process.pods = append(s.process.pods, pod)
			s.removesAutoscalersPool = s.removesAutoscalersPool || s.history.Source().Removed.Has(pod.Spec.NodeName)
		}
	}
}

// runningAutoscalerPods is false if nothing in this run can stop the autoscaler.
func (s *Simulation) runningAutoscalerPods() (pods []*v1.Pod, known bool) {
	source := s.history.Source()
	if len(source.Replace) > 0 && len(source.LoseNodes)+len(source.Outage)+len(source.Drain) == 0 && !s.removesAutoscalersPool {
		return nil, false // A cloud starts a new node before it drains an outdated one, so the autoscaler keeps running.
	}
	return s.plane.controllers.ReadyPods(source.Autoscaler.Namespace, source.Autoscaler.Name)
}

// watchAutoscalerPods stops the loops while it has no pod that runs, and has it forget what it knew when it restarts.
func (s *Simulation) watchAutoscalerPods(context.Context) error {
	running, known := s.runningAutoscalerPods()
	if !known {
		return nil
	}

	ended := func(pod *v1.Pod) bool {
		return !slices.ContainsFunc(running, func(other *v1.Pod) bool { return other.Name == pod.Name && other.UID == pod.UID })
	}
	stopped := len(running) == 0
	if stopped != s.process.stopped || slices.ContainsFunc(s.process.pods, ended) {
		s.forgetTemplates()
		if s.down.planner != nil {
			s.down.planner.ResetTimers()
		}
		s.viewOutdated = true
	}
	s.process = autoscalerProcess{pods: running, stopped: stopped}
	return nil
}

// forgetTemplates leaves a group that has no member to copy with the template that its cloud declares.
func (s *Simulation) forgetTemplates() {
	canBeCopied := func(name string) bool {
		node := s.cluster.Nodes.Named(name)
		return !kube.Down(node) && !node.Spec.Unschedulable
	}
	for _, g := range s.groups {
		if g.forgotten || len(g.given.Members) == 0 && g.info.Template == g.given.Info.Template || g.info.State == decision.StateBackoff || slices.ContainsFunc(g.currentInfo().Members, canBeCopied) {
			continue
		}
		borrowed := s.history.Source().Borrowed[g.given.ID]
		g.info.Template = borrowed.TakenFrom(g.given.Info.Template)
		g.forgotten = true

		kind := diag.Simulated
		if !borrowed.Empty() && !borrowed.Undeclared {
			kind = diag.MayHoldMore
		}
		s.history.Diagnostics.Add(kind.New(diag.NodeGroup(g.given.ID),
			"the autoscaler restarts and forgets the nodes of %s, so it knows only the labels and taints that the cloud declares for the group", g.given.ID))
	}
}

// doubtStoppedAutoscaler is for a single loop, which does not see whether the autoscaler's next pod gets a node.
func (s *Simulation) doubtStoppedAutoscaler(context.Context) error {
	running, known := s.runningAutoscalerPods()
	if known && len(running) == 0 {
		name := s.history.Source().Autoscaler.String()
		s.history.Diagnostics.Add(diag.AutoscalerDiffers.New(diag.Subject{Kind: "Deployment", Name: name},
			"the autoscaler, %s, is left without a pod that runs; add --until-stable to see whether it runs again", name))
	}
	return nil
}

// doubtEmptiedGroups is for a group that a drain left with no node, and that grew again only because the autoscaler
// remembered a label of the old ones. Any restart of the autoscaler would lose that.
func (s *Simulation) doubtEmptiedGroups(context.Context) error {
	source := s.history.Source()
	for _, g := range s.groups {
		borrowed := source.Borrowed[g.given.ID]
		drained := slices.ContainsFunc(g.given.Members, func(node *v1.Node) bool { return matchesAny(source.Drain, node) })
		if !drained || len(g.info.Members) > 0 || g.forgotten || !borrowed.Undeclared {
			continue
		}
		for _, arrived := range g.arrived {
			bare := borrowed.TakenFrom(&scheduler.Template{Node: s.cluster.Nodes.Named(arrived.name)}).Node
			for _, pod := range s.cluster.PodsOn(arrived.name) {
				if matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(bare); matches || kube.StaysOnItsNode(pod) {
					continue
				}
				workload := kube.Workload(pod)
				s.history.Diagnostics.AddNew(diag.NotSimulated.New(diag.Workload(workload), "%s selects a label that only the drained nodes told the autoscaler, "+
					"so %s does not grow for it if the autoscaler restarts meanwhile; add the label to the group's tags", workload, g.given.ID))
			}
		}
	}
	return nil
}
