package simulator

import (
	"context"
	"fmt"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
)

// BinderOptions configure a Binder.
type BinderOptions struct {
	Engine Engine
	// Seed breaks ties between the best nodes, and picks where the search for preemption victims starts.
	Seed int64
	// PodDisruptionBudgets steer preemption by their status.disruptionsAllowed,
	// which then rises and falls as their pods are bound and removed.
	PodDisruptionBudgets []*policyv1.PodDisruptionBudget
}

// Binding is a pod that got a node.
type Binding struct {
	// Pod is a shallow copy, with Spec.NodeName set.
	Pod *v1.Pod
	// Victims were preempted for it, and are already removed.
	Victims []*v1.Pod
}

// Binder is a cluster that changes over time, with a scheduler that filters,
// scores and preempts. It is not safe for concurrent use, and needs no closing.
type Binder struct {
	scheduler *Scheduler
	fast      bool
	seed      int64
	objects   *objectStore
	budgets   budgets

	// nodes are in the order of their arrival. nodesByName also has those that only a bound pod names.
	nodes       []*binderNode
	nodesByName map[string]*binderNode
	// pods are in the order in which they were added, and include removed ones until the next call of Cluster.
	pods       []*binderPod
	podsByName map[types.NamespacedName]*binderPod
	// unqueued are the pods added as pending since the last Bind.
	unqueued []*binderPod
	// claimUsers counts the bound pods of each device claim.
	claimUsers map[types.NamespacedName]int
	// lowestPriority is at most that of any bound pod.
	lowestPriority int32
	// revision grows with each change; boundAt is its value when Bind last ended.
	revision, boundAt int

	// state is nil after a change that it cannot follow, until it is next needed.
	state *bindState
}

// NewBinder starts from a cluster with its bound and pending pods. Finished pods are left out.
func (s *Scheduler) NewBinder(ctx context.Context, cluster Cluster, options BinderOptions) (*Binder, error) {
	if err := options.Engine.validate(); err != nil {
		return nil, err
	}
	b := &Binder{
		scheduler: s, fast: s.standard && options.Engine != Reference, seed: options.Seed, objects: newObjectStore(cluster.withOwnLists()),
		nodesByName: make(map[string]*binderNode, len(cluster.Nodes)), podsByName: make(map[types.NamespacedName]*binderPod, len(cluster.Pods)),
		claimUsers: map[types.NamespacedName]int{}, lowestPriority: math.MaxInt32,
	}
	for _, node := range cluster.Nodes {
		if b.nodesByName[node.Name] != nil {
			return nil, fmt.Errorf("node %q is listed twice", node.Name)
		}
		b.addNode(node)
	}
	b.addPods(cluster.Pods)
	b.budgets = newBudgets(options.PodDisruptionBudgets)
	return b, ctx.Err()
}

// Bind schedules pending pods in queue order, by priority and then by creation, until none can be bound.
// Gated pods and pods being deleted are never bound. A pod that stays pending loses its nominated node.
//
// With an error, it returns the bindings made before it.
func (b *Binder) Bind(ctx context.Context) ([]Binding, error) {
	if b.boundAt == b.revision {
		return nil, ctx.Err()
	}
	var bindings []Binding
	err := b.run(ctx, func(s *bindState) {
		s.enqueue()
		for before := -1; len(bindings) > before && !s.stopped(); {
			before = len(bindings)
			bindings = s.pass(bindings)
		}
	})
	if err != nil {
		return bindings, err
	}
	for _, p := range b.unqueued {
		if p.pending() && p.pod.Status.NominatedNodeName != "" {
			cleared := *p.pod
			p.pod = &cleared
			cleared.Status.NominatedNodeName = ""
		}
	}
	b.unqueued = nil
	b.boundAt = b.revision
	return bindings, nil
}

// Cluster returns the present state, with nodes and pods in the order in which
// they were added. Later calls leave it as it is. Its objects are read-only.
func (b *Binder) Cluster() Cluster {
	cluster := b.objects.withOwnLists()
	if len(b.pods) > len(b.podsByName) {
		b.pods = slices.DeleteFunc(b.pods, func(p *binderPod) bool { return p.pod == nil })
	}
	cluster.Nodes = make([]*v1.Node, len(b.nodes))
	cluster.Pods = podsIn(b.pods)
	for i, n := range b.nodes {
		cluster.Nodes[i] = n.object
	}
	return cluster
}

// Explain returns the first plugin's objection to a pending pod on a node, or nil if it fits there.
func (b *Binder) Explain(ctx context.Context, pod *v1.Pod, nodeName string) (rejection *Rejection, err error) {
	n := b.nodesByName[nodeName]
	if n == nil || n.object == nil {
		return nil, fmt.Errorf("node %q not found", nodeName)
	}
	err = b.run(ctx, func(s *bindState) {
		class := s.classOf(pod)
		s.dropStaleQueues()
		s.consider(class, pod)
		rejection = s.rejection(n.index)
	})
	return rejection, err
}

func (b *Binder) run(ctx context.Context, work func(*bindState)) (err error) {
	if b.state == nil {
		b.state, err = newBindState(ctx, b)
		if err != nil {
			return err
		}
	}
	err = b.state.withRunner(ctx, func(*session) { work(b.state) })
	if err != nil {
		b.state = nil // It may remember the failure as a verdict.
	}
	return err
}
