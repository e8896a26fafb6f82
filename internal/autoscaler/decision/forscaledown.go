package decision

import (
	"cmp"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Now is the loop's time.
func (r *Record) Now() time.Time { return r.view.now() }

// IsReady is stricter than the Ready condition: the node's start-up taints must be gone, and its GPUs and devices there.
func (r *Record) IsReady(node *v1.Node) bool { return r.view.nodes.readiness[node] == ready }

// GPUs says whether the autoscaler takes a node for one with GPUs, and under which resource it counts them.
// That is empty if they are devices to claim.
func (r *Record) GPUs(node *v1.Node) (resource v1.ResourceName, has bool) {
	rules := r.view.gpus
	resource = kube.GPUResource(node.Status.Allocatable, rules.unknown...)
	_, labelled := rules.typeOf(node)
	hasDevices := !rules.provider.Known && resource == "" && len(r.Cluster.SlicesOn(node.Name)) > 0
	switch {
	case resource == "" && !labelled:
		return "", false
	case rules.areDevices(node), hasDevices:
		return "", true
	}
	return cmp.Or(resource, "nvidia.com/gpu"), true
}

// Totals is what a node adds to --cores-total, --memory-total and --gpu-total, by the keys of Quota.Limits.
func (r *Record) Totals(node *v1.Node) map[string]int64 {
	totals := map[string]int64{}
	for _, amount := range r.view.chargesOf(node).amounts {
		totals[amount.resource] = amount.value
	}
	return totals
}
