package timeline

import (
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/volumes"
)

// controlPlane is the scheduler and the controllers, and the record of what they have done.
type controlPlane struct {
	binder      *scheduler.Binder
	controllers *controllers.Manager
	volumes     *volumes.Controller

	// bindings has the pods that the scheduler bound, in order, even if they are gone.
	bindings []scheduler.Binding
	// moved has the names of the pods that were bound or removed, even if another has taken the name.
	// Only bookings ask, so it is nil in a run without any.
	moved     map[types.NamespacedName]bool
	preempted []Preemption
	// lost pods were removed, and have no controller.
	lost []*v1.Pod
	// podTimes says when the run made a system pod, or deleted one that stays Terminating. Scale-down goes by their age.
	podTimes map[*v1.Pod]time.Time
}

// startControlPlane is for a run in which the cluster does not stay as the input has it.
func (s *Simulation) startControlPlane(ctx context.Context) (err error) {
	h := s.history
	if s.start.IsZero() {
		s.start = kube.Newest(h.Input.Cluster.Nodes, h.Input.Cluster.Pods)
	}
	if h.Setup.detached {
		h.Diagnostics.Add(diag.NotSimulated.New(diag.Subject{Kind: "Field", Name: "Input.Cluster.Pods"},
			"pods were added to the scenario's input or removed from it, so its workloads' controllers do not act"))
	}
	s.names = newNodeNames(&h.Input.Cluster)
	s.viewOutdated = true

	source := h.Source()
	s.cluster.RemoveDeadPods()
	s.dropNominations(source.Disruptions)
	s.failNodes(source.Outage)
	s.startTolerationTimers()
	s.findAutoscalerPods()

	workloads := h.workloads()
	var withheld []*v1.Pod
	for _, request := range source.Requests {
		withheld = append(withheld, request.Pods...)
	}
	s.plane = &controlPlane{controllers: workloads.Start(s.cluster, withheld...), podTimes: map[*v1.Pod]time.Time{}}
	if len(h.Input.Injected) > 0 || len(source.Requests) > 0 {
		s.plane.moved = map[types.NamespacedName]bool{}
	}

	options := scheduler.BinderOptions{
		Engine: s.options.Engine, Seed: s.options.Seed, PodDisruptionBudgets: workloads.Budgets(), Leaves: h.lacksScheduler, Like: s.autoscaler.Cache(),
	}
	s.plane.binder, err = s.options.Scheduler.NewBinder(ctx, s.cluster, options)
	return err
}

// workloads are the source's or, for an input that has none, those of its DaemonSets.
func (h *History) workloads() *controllers.Workloads {
	workloads := h.Source().Workloads
	if workloads == nil {
		workloads = controllers.ForDaemonSets(h.Input.DaemonSets)
	}
	if budgets := h.Setup.budgets; budgets != nil {
		workloads = workloads.WithBudgets(budgets)
	}
	return workloads
}

// addProvisionedJobPods adds those of the Jobs whose ProvisioningRequests were met.
func (s *Simulation) addProvisionedJobPods(context.Context) error {
	for _, answer := range s.history.Answers {
		s.cluster.Add(kube.Cluster{Pods: answer.Started})
	}
	return nil
}

func (s *Simulation) deleteNamedPods(context.Context) error {
	for _, name := range s.history.Setup.deleted {
		if pod := s.cluster.Pods.Get(name); pod != nil {
			s.removePods(pod)
		}
	}
	return nil
}

func (s *Simulation) stepControllers(ctx context.Context) error {
	changes, err := s.plane.controllers.Step(ctx)
	if err != nil || changes.Empty() {
		return err
	}
	s.cluster.RemovePods(changes.Deleted...)
	s.plane.noteMoved(changes.Deleted...)
	s.leaveTerminating(changes.Terminating...)
	s.tick.PodsDeleted += len(changes.Deleted) + len(changes.Terminating)

	changes.Created.Pods = s.history.Setup.edited(changes.Created.Pods)
	s.cluster.Add(changes.Created)
	s.tick.PodsCreated += len(changes.Created.Pods)
	return nil
}

func (s *Simulation) bindPods(ctx context.Context) error {
	p := s.plane
	bindings, err := p.binder.Bind(ctx)
	for _, b := range bindings {
		for _, victim := range b.Victims {
			p.noteLoss(victim)
			p.preempted = append(p.preempted, Preemption{Pod: kube.Key(victim), Node: b.Pod.Spec.NodeName, By: kube.Key(b.Pod)})
		}
		p.noteMoved(b.Pod)
		if b.Pod.Namespace == metav1.NamespaceSystem {
			p.podTimes[b.Pod] = s.clock()
		}
		p.bindings = append(p.bindings, b)
		s.tick.PodsBound++
		s.tick.PodsPreempted += len(b.Victims)
	}
	return err
}

// removePods is for pods that go against their controller's will.
func (s *Simulation) removePods(pods ...*v1.Pod) {
	for _, pod := range pods {
		s.plane.noteLoss(pod)
	}
	s.removeDispensablePods(pods...)
}

// removeDispensablePods is for scale-down. A pod that it takes and that has no controller was marked as safe to evict, or is expendable.
func (s *Simulation) removeDispensablePods(pods ...*v1.Pod) {
	s.plane.noteMoved(pods...)
	s.cluster.RemovePods(pods...)
	s.tick.PodsDeleted += len(pods)
}

// leaveTerminating takes deleted pods that no kubelet can stop.
func (s *Simulation) leaveTerminating(pods ...*v1.Pod) {
	for _, pod := range pods {
		s.cluster.Pods.Put(pod)
		s.plane.podTimes[pod] = s.clock()
	}
}

func (p *controlPlane) noteLoss(pod *v1.Pod) {
	p.noteMoved(pod)
	if metav1.GetControllerOfNoCopy(pod) == nil && !kube.StaysOnItsNode(pod) && pod.DeletionTimestamp == nil {
		p.lost = append(p.lost, pod)
	}
}

func (p *controlPlane) noteMoved(pods ...*v1.Pod) {
	if p.moved == nil {
		return
	}
	for _, pod := range pods {
		p.moved[kube.NameOf(pod)] = true
	}
}

// stillInjected drops the bookings of the pods that now hold their room themselves.
func (p *controlPlane) stillInjected(injected []decision.InjectedPods) []decision.InjectedPods {
	injected = slices.Clone(injected)
	for i := range injected {
		injected[i].Pods = slices.DeleteFunc(slices.Clone(injected[i].Pods), func(pod *v1.Pod) bool { return p.moved[kube.NameOf(pod)] })
	}
	return injected
}
