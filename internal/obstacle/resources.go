package obstacle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	v1helper "k8s.io/kubernetes/pkg/apis/core/v1/helper"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// shortages follows the plugin's messages, so it leaves out what a scheduler configuration ignores.
func (p *Pod) shortages(messages []string, node *NewNode) []Obstacle {
	found := make([]Obstacle, 0, len(messages))
	for _, message := range messages {
		if name, short := strings.CutPrefix(message, "Insufficient "); short {
			o := p.shortage(v1.ResourceName(name), node)
			o.Reason = message
			found = append(found, o)
		} else if slots := node.resource(v1.ResourcePods); slots != nil && message == "Too many pods" {
			found = append(found, Obstacle{Reason: message, Detail: "needs a pod slot; " + slots.summary, Distance: incurable})
		}
	}
	return found
}

func (p *Pod) shortage(name v1.ResourceName, node *NewNode) Obstacle {
	needed, offered := p.requests[name], node.resource(name)
	needs := "needs " + words.Amount(name, needed) + " " + string(name) + "; "
	if offered == nil {
		o := Obstacle{Detail: needs + node.subject() + " has none", Distance: unlikely, remedies: func() []Remedy { return declaring(name, needed, node) }}
		if name == v1.ResourceEphemeralStorage { // Every real node has some.
			o.Distance = ordinary / 2.0
		}
		return o
	}
	free := offered.Free
	return Obstacle{
		Detail:   needs + offered.summary,
		Distance: 2*Limit + unlikely*(1-free.AsApproximateFloat64()/max(needed.AsApproximateFloat64(), 1e-9)),
		remedies: func() []Remedy { return lowering(name, free) },
	}
}

// Overhang is the distance of the shortages that an earlier plugin's objection hides.
func (p *Pod) Overhang(objection *simulator.Rejection, node *NewNode) float64 {
	if !slices.Contains([]string{names.NodeUnschedulable, names.TaintToleration, names.NodeAffinity, names.NodePorts}, objection.Plugin) {
		return 0
	}
	var hidden []Obstacle
	for _, name := range slices.Sorted(maps.Keys(p.requests)) {
		if needed, offered := p.requests[name], node.resource(name); !needed.IsZero() && (offered == nil || needed.Cmp(offered.Free) > 0) {
			hidden = append(hidden, p.shortage(name, node))
		}
	}
	return Distance(hidden)
}

// declaring is for declared templates only: a real node has what it has.
func declaring(name v1.ResourceName, needed resource.Quantity, node *NewNode) []Remedy {
	if node.copiedFrom != "" {
		return nil
	}
	total := needed.DeepCopy()
	for _, taker := range node.measure(name).Takers {
		total.Add(taker.Amount)
	}
	return []Remedy{{
		Text: fmt.Sprintf("declare %s: %s in the template of %s, if its nodes have that", name, &total, node.group),
		Node: func(n *v1.Node) {
			n.Status.Capacity, n.Status.Allocatable = withAmount(n.Status.Capacity, name, total), withAmount(n.Status.Allocatable, name, total)
		},
	}}
}

func withAmount(list v1.ResourceList, name v1.ResourceName, amount resource.Quantity) v1.ResourceList {
	if list == nil {
		list = v1.ResourceList{}
	}
	list[name] = amount
	return list
}

func lowering(name v1.ResourceName, free resource.Quantity) []Remedy {
	text := words.Amount(name, free)
	most, err := resource.ParseQuantity(text) // What is simulated is what is said.
	if err != nil || most.IsZero() {
		return nil
	}
	return []Remedy{{
		Text:    fmt.Sprintf("lower the pod's %s request to %s", name, text),
		Pod:     func(pod *v1.Pod) { lowerRequest(pod, name, most) },
		Shrinks: name,
	}}
}

// lowerRequest takes the excess from the largest requests first.
func lowerRequest(pod *v1.Pod, name v1.ResourceName, most resource.Quantity) {
	var parts []*v1.ResourceRequirements
	if pod.Spec.Resources != nil {
		parts = append(parts, pod.Spec.Resources)
	}
	for container := range kube.Containers(&pod.Spec) {
		parts = append(parts, &container.Resources)
	}
	slices.SortStableFunc(parts, func(a, b *v1.ResourceRequirements) int { return new(b.Requests[name]).Cmp(a.Requests[name]) })
	for _, part := range parts {
		excess, own := kube.Requests(pod)[name].DeepCopy(), part.Requests[name].DeepCopy()
		if excess.Sub(most); excess.Sign() <= 0 || own.IsZero() {
			return
		}
		if own.Sub(excess); own.Sign() < 0 {
			own = resource.Quantity{}
		}
		part.Requests[name] = own
		if _, limited := part.Limits[name]; limited && !v1helper.IsOvercommitAllowed(name) {
			part.Limits[name] = own
		}
	}
}
