package headroom

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// FreeRoom guesses how many more of a pod fit a cluster at rest, with the nodes that some groups may yet add.
// It leaves out spreads, volumes and quotas, so it errs on the high side, and a run then shows how many are too many.
func FreeRoom(h *timeline.History, pod *v1.Pod, mayGrow func(group string) bool) int {
	r := newReplica(pod)
	room := 0
	for _, node := range h.Last.Cluster.Nodes.All() {
		if ready, _ := kube.Ready(node); ready && !node.Spec.Unschedulable {
			room += r.roomOn(node, h.Last.Cluster.PodsOn(node.Name))
		}
	}

	for _, group := range h.Last.Groups {
		template := cmp.Or(group.RealNode, group.Template)
		if template != nil && group.State == decision.StateReady && mayGrow(group.ID) {
			room += max(0, group.MaxSize-group.NewSize) * r.roomOn(template.Node, template.Pods)
		}
	}
	return room
}

// Placed guesses, from a run that asked for too many replicas of a workload, how many hold. It is negative if no pod was left over.
func Placed(h *timeline.History, workload string, replicas int) int {
	leftOver := h.StuckPods() + h.IgnoredWithoutRoom
	for _, refused := range h.NotCreated {
		leftOver += refused.Pods
	}
	if leftOver == 0 {
		return -1
	}

	// A StatefulSet does not even make the pods behind a stuck one.
	bound := 0
	for own, pods := range kube.Runs(h.Last.Cluster.Pods.All()) {
		for _, pod := range pods {
			if own == workload && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil {
				bound++
			}
		}
	}
	if leftOver > replicas-bound && h.Preempted == nil { // Others were stuck anyway.
		return bound
	}
	return min(bound, replicas-leftOver)
}

// replica is what the guess reads of a pod.
type replica struct {
	*v1.Pod
	requests v1.ResourceList
	affinity nodeaffinity.RequiredNodeAffinity
	// avoids selects the pods with which it shares no node.
	avoids []labels.Selector
	alone  bool
}

func newReplica(pod *v1.Pod) *replica {
	r := &replica{Pod: pod, requests: kube.Requests(pod), affinity: nodeaffinity.GetRequiredNodeAffinity(pod)}
	for _, term := range kube.RequiredAntiAffinity(&pod.Spec) {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err == nil && term.TopologyKey == v1.LabelHostname {
			r.avoids = append(r.avoids, selector)
		}
	}

	r.alone = r.isKeptFrom(pod)
	for container := range kube.Containers(&pod.Spec) {
		if slices.ContainsFunc(container.Ports, func(port v1.ContainerPort) bool { return port.HostPort != 0 }) {
			r.alone = true
		}
	}
	return r
}

func (r *replica) isKeptFrom(other *v1.Pod) bool {
	selects := func(selector labels.Selector) bool { return selector.Matches(labels.Set(other.Labels)) }
	return other.Namespace == r.Namespace && slices.ContainsFunc(r.avoids, selects)
}

func (r *replica) roomOn(node *v1.Node, pods []*v1.Pod) int {
	if !r.mayUse(node) || slices.ContainsFunc(pods, r.isKeptFrom) {
		return 0
	}

	free := maps.Clone(node.Status.Allocatable)
	for _, pod := range pods {
		for name, amount := range kube.Requests(pod) {
			if left, has := free[name]; has {
				left = left.DeepCopy()
				left.Sub(amount)
				free[name] = left
			}
		}
	}

	room := int(node.Status.Allocatable.Pods().Value()) - len(pods)
	if r.alone {
		room = min(room, 1)
	}
	for name, amount := range r.requests {
		if !amount.IsZero() {
			room = min(room, kube.Times(free[name], amount))
		}
	}
	return max(0, room)
}

func (r *replica) mayUse(node *v1.Node) bool {
	repels := func(taint *v1.Taint) bool { return taint.Effect != v1.TaintEffectPreferNoSchedule }
	_, repelled := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, r.Spec.Tolerations, repels, false)
	matches, _ := r.affinity.Match(node) // A bad selector matches nothing.
	return matches && !repelled
}
