package timeline

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// cluster keeps the scheduler and the controllers in step with each other.
type cluster struct {
	binder      *simulator.Binder
	controllers *controllers.Manager
	workloads   Workloads
	// tick counts what happens. changes only ever grows.
	tick    *Tick
	changes int

	// bindings has the pods that the scheduler bound, in order. bound has those that still exist.
	bindings []*v1.Pod
	bound    map[types.NamespacedName]*v1.Pod
	// removed has the names of the pods that are gone, even if another has taken the name.
	removed   map[types.NamespacedName]bool
	preempted []Preemption
	// lost pods were removed, and have no controller.
	lost []*v1.Pod

	// givenNodes are the names that a new node may not have, and lastNode is the number in the newest name.
	givenNodes map[string]bool
	lastNode   int
}

func nameOf(pod *v1.Pod) types.NamespacedName {
	return types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}
}

func newCluster(ctx context.Context, input decision.Input, workloads Workloads, options *decision.Options, tick *Tick) (_ *cluster, err error) {
	c := &cluster{workloads: workloads, tick: tick, bound: map[types.NamespacedName]*v1.Pod{}, removed: map[types.NamespacedName]bool{}}
	c.givenNodes = make(map[string]bool, len(input.Cluster.Nodes))
	for _, node := range input.Cluster.Nodes {
		c.givenNodes[node.Name] = true
	}
	for _, pod := range input.Cluster.Pods { // A new node must not inherit the pods of one that the input lacks.
		c.givenNodes[kube.NodeOf(pod)] = true
	}
	owners := workloads.source.Controllers
	if owners == nil {
		owners = controllers.ForDaemonSets(input.DaemonSets)
	}
	// The controllers must know of the requests' pods, or they would make them again. The scheduler sees those that have started.
	known := input.Cluster
	existing := input.Cluster
	for _, request := range workloads.source.Requests {
		known.Pods = append(slices.Clip(known.Pods), request.Pods...)
	}
	for _, answer := range workloads.answers {
		if options.UntilStable {
			existing.Pods = append(slices.Clip(existing.Pods), answer.Started...)
		}
	}
	existing.Nodes = taintUnready(existing.Nodes)
	c.controllers = owners.Start(known)
	c.binder, err = options.Scheduler.NewBinder(ctx, existing, simulator.BinderOptions{Engine: options.Engine, Seed: options.Seed, PodDisruptionBudgets: owners.Budgets()})
	return c, err
}

// taintUnready does the node controller's work on nodes that were written by hand, since the scheduler goes by taints alone.
func taintUnready(nodes []*v1.Node) []*v1.Node {
	nodes = slices.Clone(nodes)
	for i, node := range nodes {
		if slices.ContainsFunc(node.Status.Conditions, func(c v1.NodeCondition) bool { return c.Type == v1.NodeReady && c.Status != v1.ConditionTrue }) {
			nodes[i], _, _ = taints.AddOrUpdateTaint(node, &v1.Taint{Key: v1.TaintNodeNotReady, Effect: v1.TaintEffectNoSchedule}) // It never fails.
		}
	}
	return nodes
}

func (c *cluster) stepControllers(ctx context.Context) error {
	changes, err := c.controllers.Step(ctx)
	if err != nil || changes.Empty() {
		return err
	}
	c.forget(changes.Deleted)
	c.binder.Remove(simulator.Cluster{Pods: changes.Deleted})
	changes.Created.Pods = c.workloads.edited(changes.Created.Pods)
	c.binder.Add(changes.Created)
	c.tick.PodsCreated += len(changes.Created.Pods)
	c.tick.PodsDeleted += len(changes.Deleted)
	c.changes++
	return nil
}

func (c *cluster) bind(ctx context.Context) error {
	bindings, err := c.binder.Bind(ctx)
	for _, b := range bindings {
		for _, victim := range b.Victims {
			c.lose(victim)
			c.preempted = append(c.preempted, Preemption{Pod: kube.Key(victim), Node: b.Pod.Spec.NodeName, By: kube.Key(b.Pod)})
		}
		c.forget(b.Victims)
		c.controllers.PodBound(b.Pod)
		c.bindings = append(c.bindings, b.Pod)
		c.bound[nameOf(b.Pod)] = b.Pod
		c.tick.PodsBound++
		c.tick.PodsPreempted += len(b.Victims)
		c.changes++
	}
	return err
}

// removePods is for pods that go against their controller's will.
func (c *cluster) removePods(pods ...*v1.Pod) {
	for _, pod := range pods {
		c.lose(pod)
	}
	c.forget(pods)
	c.binder.Remove(simulator.Cluster{Pods: pods})
	c.tick.PodsDeleted += len(pods)
	c.changes += len(pods)
}

func (c *cluster) lose(pod *v1.Pod) {
	c.controllers.PodRemoved(pod)
	if metav1.GetControllerOfNoCopy(pod) == nil && !kube.StaysOnItsNode(pod) && pod.DeletionTimestamp == nil {
		c.lost = append(c.lost, pod)
	}
}

func (c *cluster) forget(pods []*v1.Pod) {
	for _, pod := range pods {
		delete(c.bound, nameOf(pod))
		c.removed[nameOf(pod)] = true
	}
}

// podsOn lists the pods of some nodes, by node name.
func (c *cluster) podsOn(nodes []*v1.Node) map[string][]*v1.Pod {
	byNode := make(map[string][]*v1.Pod, len(nodes))
	for _, node := range nodes {
		byNode[node.Name] = nil
	}
	for _, pod := range c.binder.Cluster().Pods {
		if pods, wanted := byNode[pod.Spec.NodeName]; wanted {
			byNode[pod.Spec.NodeName] = append(pods, pod)
		}
	}
	return byNode
}

// stillInjected drops the bookings of the pods that now hold their room themselves.
func (c *cluster) stillInjected(injected []decision.InjectedPods) []decision.InjectedPods {
	injected = slices.Clone(injected)
	for i := range injected {
		injected[i].Pods = slices.DeleteFunc(slices.Clone(injected[i].Pods), func(pod *v1.Pod) bool {
			return c.bound[nameOf(pod)] != nil || c.removed[nameOf(pod)]
		})
	}
	return injected
}
