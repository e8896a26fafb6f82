package decision

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// Borrowed is what a declared template has only from a member. An autoscaler that has seen no member may not know it.
type Borrowed struct {
	// Labels are keys.
	Labels []string
	Taints []v1.Taint
	// Undeclared means that the input has all that the cloud tells the autoscaler, and these are not in it.
	Undeclared bool
}

// Empty reports whether the template owes nothing to a member.
func (b Borrowed) Empty() bool { return len(b.Labels)+len(b.Taints) == 0 }

// TakenFrom returns the template without it. That may be nil.
func (b Borrowed) TakenFrom(template *scheduler.Template) *scheduler.Template {
	if template == nil || b.Empty() {
		return template
	}

	node := template.Node.DeepCopy()
	maps.DeleteFunc(node.Labels, func(key, _ string) bool { return slices.Contains(b.Labels, key) })
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint v1.Taint) bool { return taints.TaintExists(b.Taints, &taint) })
	bare := *template
	bare.Node = node
	return &bare
}
