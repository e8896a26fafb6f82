package explain

import (
	"maps"
	"path"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// listResources maps the plugin's messages to resources without parsing them: on an empty node, every request falls short.
func (p *pendingPod) listResources() []noderesources.InsufficientResource {
	empty := framework.NewNodeInfo()
	return noderesources.Fits(p.Pod, empty, nil, noderesources.ResourceRequestsOptions{EnablePodLevelResources: true})
}

// shortages follows the plugin's messages, so it leaves out what a scheduler configuration ignores.
func (p *pendingPod) shortages(messages []string, node *NewNode) (found []Obstacle) {
	for _, message := range messages {
		for _, needed := range p.resources() {
			if needed.Reason == message {
				o := p.shortage(needed.ResourceName, node)
				o.Reason = message
				found = append(found, o)
			}
		}
	}
	return found
}

func (p *pendingPod) shortage(name v1.ResourceName, node *NewNode) Obstacle {
	needed := p.requests[name]
	offered := node.resource(name)
	o := Obstacle{Brief: path.Base(string(name)), Detail: "needs " + words.Amount(name, needed) + " " + string(name) + "; ", Distance: unlikely}
	if name == v1.ResourcePods {
		o.Brief = "pod slots"
		o.Detail = "needs a pod slot; "
		o.Distance = unfixable
	}
	switch {
	case offered == nil:
		o.Detail += node.subject() + " has none"
		if name == v1.ResourceEphemeralStorage { // Every real node has some.
			o.Distance = ordinary / 2.0
		}
		if node.copiedFrom == "" && name != v1.ResourcePods && node.mayArriveWith(name, needed) { // A real node has what it has.
			total := needed.DeepCopy()
			for _, share := range node.measure(name).daemons {
				total.Add(share.amount)
			}
			o.Remedies = []change.Change{{Action: change.DeclareResource, NodeGroup: node.group, Key: string(name), Value: total.String()}}
		}
	case name == v1.ResourcePods:
		o.Detail += offered.summary
	default:
		o.Detail += offered.summary
		o.Distance = 2*Limit + unlikely*(1-new(offered.Free).AsApproximateFloat64()/max(needed.AsApproximateFloat64(), 1e-9))
		if node.arriving != nil { // What only fits the template would stay Pending.
			if actual := node.arriving.resource(name); actual != nil && actual.Free.Cmp(offered.Free) < 0 {
				offered = actual
			}
		}
		if !offered.Free.IsZero() {
			o.Remedies = []change.Change{{Action: change.LowerRequest, Key: string(name), Value: offered.free}}
		}
	}
	return o
}

// mayArriveWith is false only if the instance type is known to have too little. It tells nothing of most extended resources.
func (n *NewNode) mayArriveWith(name v1.ResourceName, needed resource.Quantity) bool {
	if n.arriving == nil {
		return true
	}
	if actual := n.arriving.resource(name); actual != nil {
		return needed.Cmp(actual.Free) <= 0
	}
	return name != instances.GPUResource
}

// hiddenShortages is the distance of the shortages that an earlier plugin's objection hides.
func (p *pendingPod) hiddenShortages(objection *scheduler.Rejection, node *NewNode) (distance float64) {
	if !slices.Contains([]string{names.NodeUnschedulable, names.TaintToleration, names.NodeAffinity, names.NodePorts}, objection.Plugin) {
		return 0
	}
	for _, name := range slices.Sorted(maps.Keys(p.requests)) {
		needed := p.requests[name]
		offered := node.resource(name)
		if !needed.IsZero() && (offered == nil || needed.Cmp(offered.Free) > 0) {
			distance += p.shortage(name, node).Distance
		}
	}
	return distance
}
