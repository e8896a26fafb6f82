// Package obstacle adds the facts that the scheduler's messages leave out, and
// says what might be changed. It never decides a fit: the scheduler has objected
// already, and a remedy is only a guess until it has been simulated.
package obstacle

import (
	"cmp"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// Obstacle is one fact that keeps a pod off a new node.
type Obstacle struct {
	// Plugin is empty for the autoscaler's own reasons.
	Plugin string `json:"plugin,omitempty"`
	// Reason is upstream's words for it, and Detail is ours.
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	// Distance ranks the near misses. An ordinary change to a manifest is 1.
	Distance float64 `json:"-"`

	remedies func() []Remedy
}

// The distances of obstacles other than a shortage, whose distance grows with its size.
const (
	// Limit is a group that would hold the pod if it were allowed to grow.
	Limit     = 0.1
	ordinary  = 1
	contrary  = 1.25
	unlikely  = 1.5
	incurable = 2
	// Unknowable is a group of whose nodes nothing is known.
	Unknowable = 100
)

// Remedy is a change that might remove an obstacle. It has one of Pod and Node, which get a copy to write to.
type Remedy struct {
	Text string
	Pod  func(*v1.Pod)
	Node func(*v1.Node)
	// Twin means that Node makes a new node group, and the old one stays as it is.
	Twin bool
	// Unselects means that Pod takes a key from the nodeSelector.
	Unselects bool
	// Shrinks names the request that Pod lowers, if it does.
	Shrinks v1.ResourceName
}

// Remedies lists the alternatives, the likeliest first.
func (o Obstacle) Remedies() []Remedy {
	if o.remedies == nil {
		return nil
	}
	return o.remedies()
}

// Behind lists the facts behind a plugin's objection. There is always at least one.
func (p *Pod) Behind(objection *simulator.Rejection, node *NewNode) []Obstacle {
	var found []Obstacle
	said := Said(objection)
	switch objection.Plugin {
	case names.NodeUnschedulable:
		found = []Obstacle{{Detail: "a new node is modelled on " + node.copiedFrom + ", which is cordoned (see --scale-from-unschedulable)", Distance: incurable}}
	case names.TaintToleration:
		found = p.taints(node)
	case names.NodeAffinity:
		found = p.labels(node)
	case names.NodePorts:
		found = p.ports(node)
	case names.NodeResourcesFit:
		found = p.shortages(objection.Messages, node)
	case names.VolumeRestrictions, names.NodeVolumeLimits, names.VolumeBinding, names.VolumeZone:
		found = p.volumes(objection, node)
	case names.PodTopologySpread:
		found = p.skews(node)
	case names.InterPodAffinity:
		found = p.neighbours(node)
	case names.DynamicResources:
		found = p.devices(node)
	case names.NodeDeclaredFeatures:
		found = p.features(node)
	}
	if len(found) == 0 {
		found = []Obstacle{{Detail: "the scheduler's " + objection.Plugin + " plugin refuses a new node: " + said, Distance: incurable}}
	}
	for i := range found {
		found[i].Plugin, found[i].Reason = objection.Plugin, cmp.Or(found[i].Reason, said)
	}
	return found
}

// Said is upstream's reasons on one line.
func Said(rejection *simulator.Rejection) string {
	return cmp.Or(strings.Join(rejection.Messages, ", "), "not among the nodes that the pod names")
}

// Detail joins the facts into a line.
func Detail(obstacles []Obstacle) string {
	if len(obstacles) == 1 {
		return obstacles[0].Detail
	}
	details := make([]string, len(obstacles))
	for i, o := range obstacles {
		details[i] = o.Detail
	}
	return strings.Join(details, "; ")
}

// Distance is how far a pod is from fitting.
func Distance(obstacles []Obstacle) float64 {
	sum := 0.0
	for _, o := range obstacles {
		sum += o.Distance
	}
	return sum
}
