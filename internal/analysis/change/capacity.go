package change

import (
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// raiseQuota takes the amount in the unit of the resource's flag, as raiseTotal does.
func raiseQuota(input *decision.Input, c Change) {
	input.Quotas = slices.Clone(input.Quotas)
	for i := range input.Quotas {
		if quota := &input.Quotas[i]; quota.Name == c.Value {
			quota.Limits = maps.Clone(quota.Limits)
			quota.Limits[c.Key] = int64(c.To) * decision.TotalOf(c.Key).Size
		}
	}
}

// setCSIDriver gives a group's members and its declared template a driver, with an attach limit unless that is zero.
func setCSIDriver(input *decision.Input, c Change) {
	info := input.NodeGroupInfos[c.NodeGroup]
	if info.Template != nil {
		info.Template = new(*info.Template)
		info.Template.CSINode = kube.WithCSIDriver(info.Template.CSINode, c.Key, c.To)
		input.NodeGroupInfos[c.NodeGroup] = info
	}
	editEach(&input.Cluster.CSINodes, func(own *storagev1.CSINode) bool { return slices.Contains(info.Members, own.Name) }, func(own *storagev1.CSINode) {
		*own = *kube.WithCSIDriver(own, c.Key, c.To)
	})
}
