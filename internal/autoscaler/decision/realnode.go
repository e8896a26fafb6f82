package decision

import (
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// realNode is nil if a member shows what arrives, which it does unless the group now launches another type.
// It is nil too for a group without a template, which never grows.
func (a *Autoscaler) realNode(group *givenGroup) *scheduler.Template {
	given := group.Info.RealNode
	if given == nil || given.Node == nil || group.Template == nil {
		return nil
	}
	if group.TemplateSource == TemplateFromNode {
		if own := kube.InstanceType(group.Template.Node); own == "" || strings.EqualFold(own, kube.InstanceType(given.Node)) {
			return nil
		}
	}
	node := a.freshNode(group, *given, true)
	addDeprecatedLabels(node.Node.Labels)
	return node
}
