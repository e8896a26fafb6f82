package timeline

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
)

// serveRequests keeps the answers from counting on the nodes and the groups that the disruptions take away.
func serveRequests(ctx context.Context, input decision.Input, setup Setup, options decision.Options) (*provisioning.Served, error) {
	source := setup.source
	left := input
	if len(source.Requests) > 0 && !source.empty() {
		single := options
		single.UntilStable = false // An out-of-stock group is then in backoff at once.
		disrupted, err := Start(ctx, input, setup, single)
		if err != nil {
			return nil, err
		}
		left.NodeGroupInfos = map[string]decision.NodeGroupInfo{}
		left.Cluster.Nodes = slices.Clone(input.Cluster.Nodes)
		for _, g := range disrupted.groups {
			info := g.given.Info
			info.State = g.info.State
			left.NodeGroupInfos[g.given.ID] = info
		}
		for i, node := range left.Cluster.Nodes {
			if source.takes(node) {
				left.Cluster.Nodes[i] = withUnschedulableTaint(node)
			}
		}
	}
	served, err := provisioning.Serve(ctx, left, options, source.Requests)
	if err == nil {
		served.Input.NodeGroupInfos = input.NodeGroupInfos
		served.Input.Cluster.Nodes = input.Cluster.Nodes
	}
	return served, err
}

func withUnschedulableTaint(given *v1.Node) *v1.Node {
	return tainted(given, v1.Taint{Key: v1.TaintNodeUnschedulable, Effect: v1.TaintEffectNoSchedule})
}
