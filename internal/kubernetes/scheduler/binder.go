package scheduler

import (
	"context"
	"fmt"
	"math"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
)

// BinderOptions configure a Binder.
type BinderOptions struct {
	Engine Engine
	// Seed breaks ties between the best nodes, and picks where the search for preemption victims starts.
	Seed int64
	// PodDisruptionBudgets steer preemption by their status.disruptionsAllowed,
	// which then rises and falls as their pods are bound and removed.
	PodDisruptionBudgets []*policyv1.PodDisruptionBudget
	// Leaves, unless nil, picks pods that are never bound.
	Leaves func(*v1.Pod) bool
	// Like is as for a Cache.
	Like *Cache
}

// Binding is a pod that got a node.
type Binding struct {
	// Pod is the one that the cluster now has, and Pending the one that it had.
	Pod, Pending *v1.Pod
	// Position is the pod's in the cluster.
	Position int
	// Victims were preempted for it, and are already removed.
	Victims []*v1.Pod
}

// Binder is the scheduler of a cluster that changes: it filters, scores, preempts and binds. It is for one goroutine.
type Binder struct {
	cluster *cluster.State
	cache   *Cache
	seed    int64
	budgets budgets
	leaves  func(*v1.Pod) bool
	// seen is the cluster's version that has been followed, and boundAt the one at which Bind last ended.
	seen, boundAt int

	// pending is by position in the cluster, and nil for any other pod. unqueued has those that came since the last Bind.
	pending  []*pendingPod
	unqueued []*pendingPod
	// bindings has, by position, a number that is higher for a pod that was bound later. It is zero for the input's bound pods.
	bindings     []int
	bindingCount int
	// victims has the pods as preemption sees them, once that has been needed.
	victims map[*v1.Pod]*framework.PodInfo
	// lowestPriority is at most that of any bound pod.
	lowestPriority int32

	// state is nil after a change that can alter any verdict, until it is next needed.
	state *bindState
}

// pendingPod is one that has no node.
type pendingPod struct {
	// pod is nil once it is bound or removed.
	pod *v1.Pod
	order
	// queue and class are set once it waits in a queue.
	queue *podQueue
	class *class
}

// NewBinder reads the cluster, with its bound and pending pods.
func (s *Scheduler) NewBinder(ctx context.Context, state *cluster.State, options BinderOptions) (*Binder, error) {
	boundTo := func(pod *v1.Pod) string { return pod.Spec.NodeName }
	cache, err := s.NewCache(ctx, state, CacheOptions{Engine: options.Engine, NodeOf: boundTo, Like: options.Like, scored: true})
	if err != nil {
		return nil, err
	}
	b := &Binder{
		cluster: state, cache: cache, seed: options.Seed, leaves: options.Leaves, budgets: newBudgets(options.PodDisruptionBudgets), seen: state.Version(), boundAt: absent,
		victims: map[*v1.Pod]*framework.PodInfo{}, lowestPriority: math.MaxInt32,
	}
	for position, pod := range state.Pods.Each() {
		b.bindingCount = position + 1
		if isBound(pod) {
			b.lowestPriority = min(b.lowestPriority, corev1helpers.PodPriority(pod))
		} else if isPending(pod) {
			b.addPending(pod, position)
		}
	}
	cache.counts.changed = b.hint
	return b, nil
}

func (b *Binder) hint(event any) {
	if b.state != nil {
		b.state.queues.hint(event)
	}
}

// Bind schedules pending pods in queue order, by priority and then by creation, until none can be bound.
// Gated pods and pods being deleted are never bound. A pod that stays pending loses its nominated node.
//
// With an error, it returns the bindings made before it.
func (b *Binder) Bind(ctx context.Context) ([]Binding, error) {
	if b.boundAt == b.cluster.Version() {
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
		if p.pod != nil && p.pod.Status.NominatedNodeName != "" {
			cleared := *p.pod
			cleared.Status.NominatedNodeName = ""
			b.cluster.Pods.Put(&cleared)
		}
	}
	b.unqueued = nil
	b.boundAt = b.cluster.Version()
	return bindings, nil
}

// Explain returns the first plugin's objection to a pending pod on a node, or nil if it fits there.
func (b *Binder) Explain(ctx context.Context, pod *v1.Pod, nodeName string) (rejection *Rejection, err error) {
	if b.cluster.Nodes.Named(nodeName) == nil {
		return nil, fmt.Errorf("node %q not found", nodeName)
	}
	err = b.run(ctx, func(s *bindState) {
		class := s.classOf(pod)
		s.forgetSearches()
		s.consider(class, pod)
		rejection = s.rejection(s.indexOf(nodeName))
	})
	return rejection, err
}

func (b *Binder) run(ctx context.Context, work func(*bindState)) error {
	b.follow()
	if b.state == nil {
		b.state = newBindState(b)
	}
	state := b.state
	err := state.withRunner(ctx, func(*session) { work(state) })
	if err != nil {
		b.state = nil // It may remember the failure as a verdict.
	}
	return err
}
