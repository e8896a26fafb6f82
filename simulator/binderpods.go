package simulator

import (
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

type binderNode struct {
	// object is nil, and index unused, for a node that only a bound pod names.
	object *v1.Node
	index  int
	hash   uint64
	pods   []*binderPod
}

type binderPod struct {
	// pod is nil once it is removed; node, while it is pending.
	pod  *v1.Pod
	node *binderNode
	order
	// started is the Binder's revision when the pod got its node.
	started int

	// queue and class are set while it waits in a queue.
	queue *podQueue
	class *class
	// victim is the pod as preemption sees it, once that has been needed.
	victim *framework.PodInfo
}

func (p *binderPod) pending() bool { return p.pod != nil && p.node == nil }

func podsIn(list []*binderPod) []*v1.Pod {
	pods := make([]*v1.Pod, len(list))
	for i, p := range list {
		pods[i] = p.pod
	}
	return pods
}

func (b *Binder) nodeNamed(name string) *binderNode {
	n := b.nodesByName[name]
	if n == nil {
		n = &binderNode{hash: hashOf(name)}
		b.nodesByName[name] = n
	}
	return n
}

func (b *Binder) addNode(object *v1.Node) {
	n := b.nodeNamed(object.Name)
	if n.object != nil || len(n.pods) > 0 {
		b.state = nil
	}
	if n.object == nil {
		n.index = len(b.nodes)
		b.nodes = append(b.nodes, n)
	}
	n.object = object
	if b.state != nil {
		b.state.nodeArrived(object)
	}
}

func (b *Binder) addPods(pods []*v1.Pod) {
	added := make([]binderPod, len(pods))
	b.pods = slices.Grow(b.pods, len(pods))
	for i, pod := range pods {
		name := nameOf(pod)
		if old := b.podsByName[name]; old != nil {
			b.removePod(old)
		}
		if kube.Finished(pod) {
			continue
		}
		b.revision++
		p := &added[i]
		p.pod = pod
		p.order = order{corev1helpers.PodPriority(pod), math.MaxInt64, b.revision}
		if !pod.CreationTimestamp.IsZero() {
			p.created = pod.CreationTimestamp.Unix()
		}
		b.pods = append(b.pods, p)
		b.podsByName[name] = p
		if pod.Spec.NodeName == "" {
			b.unqueued = append(b.unqueued, p)
		} else {
			b.putOnNode(p, b.nodeNamed(pod.Spec.NodeName))
		}
	}
}

func (b *Binder) putOnNode(p *binderPod, n *binderNode) {
	b.revision++
	p.node = n
	p.started = b.revision
	n.pods = append(n.pods, p)
	b.lowestPriority = min(b.lowestPriority, p.priority)
	b.budgets.record(p.pod, 1)
	for _, name := range deviceClaimsOf(p.pod) {
		b.claimUsers[name]++
	}
	if b.state != nil && n.object != nil {
		b.state.podArrived(p)
	}
}

func (b *Binder) removePod(p *binderPod) {
	b.revision++
	delete(b.podsByName, nameOf(p.pod))
	p.dequeue()
	if n := p.node; n != nil {
		n.pods = slices.DeleteFunc(n.pods, func(other *binderPod) bool { return other == p })
		b.budgets.record(p.pod, -1)
		b.releaseDevices(p.pod)
		if b.state != nil && n.object != nil {
			b.state.podLeft(p)
		}
	}
	p.pod = nil
}
