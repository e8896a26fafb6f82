package decision

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// CopyableMembers are those of which the real autoscaler may copy any. We copy the first.
func (r *Record) CopyableMembers(group *Group) []*v1.Node {
	switch group.TemplateSource {
	case TemplateFromUnreadyNode:
		return group.Members
	case TemplateDeclared, TemplateNone:
		return nil
	}
	return slices.DeleteFunc(slices.Clone(group.Members), func(member *v1.Node) bool { return !r.view.isFitToCopy(member) })
}

// LastingTaints are those of a node that its copy has.
func (r *Record) LastingTaints(node *v1.Node) []v1.Taint {
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), r.Flags.isTransientTaint)
}

// TemplateFrom is the group's template with another member in the place of the copied one. Its pods and devices stay.
func (r *Record) TemplateFrom(group *Group, member *v1.Node) *scheduler.Template {
	template := *group.Template
	template.Node = member
	return r.view.freshNode(group.givenGroup, template, false)
}
