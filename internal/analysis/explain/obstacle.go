package explain

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Obstacle is one fact that keeps a pod off a new node.
type Obstacle struct {
	// Plugin is empty for the autoscaler's own reasons.
	Plugin string `json:"plugin,omitempty"`
	// Reason is upstream's words for it, and Detail is ours.
	Reason string `json:"reason"`
	Detail string `json:"detail"`
	// Brief is the obstacle in a word or two.
	Brief string `json:"-"`
	// Distance ranks the near misses. An ordinary change to a manifest is 1.
	Distance float64 `json:"-"`
	// Remedies might each remove it. The likeliest comes first.
	Remedies []change.Change `json:"-"`
	// Prerequisites go before any of the Remedies.
	Prerequisites []change.Change `json:"-"`
}

// The distances of obstacles other than a shortage, whose distance grows with its size.
const (
	// Limit is a group that would hold the pod if it were allowed to grow.
	Limit       = 0.1
	ordinary    = 1
	conflicting = 1.25
	unlikely    = 1.5
	unfixable   = 2
	// unknown is a group without a template, which may fit, and so comes before those that are known not to.
	unknown = 1.5 * Limit
)

// briefs name each plugin's concern.
var briefs = map[string]string{
	names.NodeUnschedulable: "cordoned", names.TaintToleration: "taint", names.NodeAffinity: "label", names.NodePorts: "host port",
	names.VolumeRestrictions: "volume", names.NodeVolumeLimits: "volume", names.VolumeBinding: "volume", names.VolumeZone: "volume",
	names.PodTopologySpread: "spread", names.InterPodAffinity: "pod affinity", names.DynamicResources: "devices",
}

// obstacles lists the facts behind a plugin's objection. There is always at least one.
func (p *pendingPod) obstacles(objection *scheduler.Rejection, node *NewNode) (found []Obstacle) {
	plugin := objection.Plugin
	said := Said(objection)
	switch plugin {
	case names.NodeUnschedulable:
		found = p.cordon(node)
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
		found = p.podAffinities(node)
	case names.DynamicResources:
		found = p.devices(node)
	case names.NodeDeclaredFeatures:
		found = p.features(node)
	}
	if len(found) == 0 {
		found = fact("the scheduler's %s plugin refuses a new node: %s", plugin, said)
	}
	for i := range found {
		found[i].Plugin = plugin
		found[i].Reason = cmp.Or(found[i].Reason, said)
		found[i].Brief = cmp.Or(found[i].Brief, briefs[plugin], plugin)
	}
	return found
}

// fact is an obstacle for which we know no remedy.
func fact(format string, args ...any) []Obstacle {
	return []Obstacle{{Detail: fmt.Sprintf(format, args...), Distance: unfixable}}
}

// remediable is an obstacle that one ordinary change might remove.
func remediable(remedy change.Change, format string, args ...any) []Obstacle {
	return []Obstacle{{Detail: fmt.Sprintf(format, args...), Distance: ordinary, Remedies: []change.Change{remedy}}}
}

// Said is upstream's reasons on one line.
func Said(rejection *scheduler.Rejection) string {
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
