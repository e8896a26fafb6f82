package orchestrator

import (
	"cmp"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const unlimited = math.MaxInt

// roomInCluster is how many more nodes --max-nodes-total allows.
func (l *loop) roomInCluster() int {
	if l.options.MaxNodesTotal <= 0 {
		return unlimited
	}
	return max(0, l.options.MaxNodesTotal-l.nodeCount)
}

// nodeLimit bounds a candidate's packing. The resource totals do not: they cut the winner afterwards.
func (l *loop) nodeLimit(c *candidate) int {
	limit := c.room()
	for _, similar := range c.similar {
		limit += min(similar.room(), unlimited-limit)
	}
	if perScaleUp := l.options.maxNodesPerScaleUp(); perScaleUp != 0 {
		limit = min(limit, perScaleUp)
	}
	return min(limit, l.roomInCluster())
}

// growToMinimum checks each group alone against the limits as they were when the loop began, as upstream does.
func (l *loop) growToMinimum() {
	for _, group := range l.nodeGroups {
		if group.state != StateReady || group.template == nil {
			continue
		}
		nodes := min(group.minSize-group.target, l.quota.nodesAllowed(group))
		if limit := l.options.MaxNodesTotal; limit > 0 {
			nodes = min(nodes, limit-group.target)
		}
		if nodes > 0 {
			l.scaleUps = mergeScaleUp(l.scaleUps, group.grow(nodes))
		}
	}
}

// mergeScaleUp keeps one entry for each node group.
func mergeScaleUp(list []ScaleUp, next ScaleUp) []ScaleUp {
	for i := range list {
		if list[i].NodeGroup == next.NodeGroup {
			list[i].NewSize = next.NewSize
			return list
		}
	}
	return append(list, next)
}

// quota is what is left of the cluster-wide totals: cores, bytes, and GPUs by type. What is not in it has no limit.
type quota map[string]int64

type charge struct {
	resource string
	amount   int64
}

func newQuota(options *Options, nodes []*v1.Node) quota {
	const gibibyte = 1 << 30
	q := quota{"cpu": options.maxCores(), "memory": min(options.maxMemoryGiB(), math.MaxInt64/gibibyte) * gibibyte}
	maps.Copy(q, options.MaxGPUs)
	for _, node := range nodes {
		q.spend(node, 1)
	}
	return q
}

// charges lists what one node takes from the totals that have a limit.
func (q quota) charges(node *v1.Node) []charge {
	charges := []charge{{"cpu", node.Status.Capacity.Cpu().Value()}, {"memory", node.Status.Capacity.Memory().Value()}}
	if gpuType, accelerated := kube.Accelerator(node); accelerated {
		if _, limited := q[gpuType]; limited {
			charges = append(charges, charge{gpuType, cmp.Or(kube.GPUs(node.Status.Allocatable), kube.GPUs(node.Status.Capacity))})
		}
	}
	return slices.DeleteFunc(charges, func(c charge) bool { return c.amount <= 0 })
}

func (q quota) spend(node *v1.Node, count int) {
	for _, c := range q.charges(node) {
		if int64(count) > q[c.resource]/c.amount {
			q[c.resource] = 0
		} else {
			q[c.resource] -= c.amount * int64(count)
		}
	}
}

func (q quota) nodesAllowed(group *nodeGroup) int {
	allowed := int64(unlimited)
	for _, c := range q.charges(group.template.Node) {
		allowed = min(allowed, q[c.resource]/c.amount)
	}
	return int(max(0, allowed))
}

func (q quota) exceededBy(group *nodeGroup, nodes int) []string {
	var exceeded []string
	for _, c := range q.charges(group.template.Node) {
		if int64(nodes) > q[c.resource]/c.amount {
			exceeded = append(exceeded, c.resource)
		}
	}
	return exceeded
}
