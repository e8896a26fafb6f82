package timeline

import (
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/node/topology"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// The node controller's defaults. It evicts nothing from a small zone of which most nodes are down, but not all.
const (
	largeZoneThreshold     = 50
	unhealthyZoneThreshold = 0.55
	fewestUnhealthyNodes   = 3
)

// zoneHealth counts a zone's nodes.
type zoneHealth struct{ nodes, down int }

func (z zoneHealth) stopsEvictions() bool {
	partlyDown := z.down >= fewestUnhealthyNodes && z.down < z.nodes && float64(z.down)/float64(z.nodes) >= unhealthyZoneThreshold
	return partlyDown && z.nodes <= largeZoneThreshold
}

// failNodes starts the outage, and does the node controller's work on each node that is down and lacks its taints.
func (s *Simulation) failNodes(outage []labels.Selector) {
	nodes := s.cluster.Nodes.All()
	var down []*v1.Node
	for _, node := range nodes {
		if matchesAny(outage, node) && !kube.Unreachable(node) {
			down = append(down, withoutHeartbeat(node, s.start))
		} else if kube.Down(node) {
			down = append(down, node)
		}
	}
	if len(down) == 0 {
		return
	}

	zones := healthOfZones(nodes, down)
	for _, node := range down {
		key := v1.TaintNodeNotReady
		if kube.Unreachable(node) {
			key = v1.TaintNodeUnreachable
		}
		node = withTaint(node, key, v1.TaintEffectNoSchedule)
		// With every node down, the controller takes the fault to be its own.
		if len(down) < len(nodes) && !zones[topology.GetZoneKey(node)].stopsEvictions() {
			node = withTaint(node, key, v1.TaintEffectNoExecute)
		}

		s.cluster.Nodes.Put(node)
		if kube.Unreachable(node) {
			s.unreachable = append(s.unreachable, node)
		}
	}
}

func healthOfZones(nodes, down []*v1.Node) map[string]*zoneHealth {
	zones := map[string]*zoneHealth{}
	for _, node := range nodes {
		key := topology.GetZoneKey(node)
		if zones[key] == nil {
			zones[key] = &zoneHealth{}
		}
		zones[key].nodes++
	}
	for _, node := range down {
		zones[topology.GetZoneKey(node)].down++
	}
	return zones
}

func withoutHeartbeat(given *v1.Node, since time.Time) *v1.Node {
	node := *given
	node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionUnknown, LastTransitionTime: metav1.NewTime(since)}}
	return &node
}

// withTaint keeps a taint that the node has already. A new one dates from the Ready condition.
func withTaint(given *v1.Node, key string, effect v1.TaintEffect) *v1.Node {
	taint := v1.Taint{Key: key, Effect: effect}
	if taints.TaintExists(given.Spec.Taints, &taint) {
		return given
	}
	if ready := kube.ReadyCondition(given); ready != nil {
		taint.TimeAdded = new(ready.LastTransitionTime)
	}
	return tainted(given, taint)
}
