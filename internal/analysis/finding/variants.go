package finding

import (
	"fmt"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// variant is another node that the autoscaler may plan with, or the cloud may start, in the place of a group's template.
type variant struct {
	node *v1.Node
	// zone is set if the node is the template, moved there.
	zone string
	// relabelled is set if the node is the template, labelled as its file says. With neither, the node is a member.
	relabelled bool
	// daemons are a member's. otherDaemons says how they differ from those of the copied one.
	daemons      daemons
	otherDaemons []string
}

// templateOf is the group's, as it would be with this node.
func (v variant) templateOf(h *timeline.History, group *decision.Group) *scheduler.Template {
	template := h.First.TemplateFrom(group, v.node)
	if len(v.otherDaemons) > 0 {
		template.Pods = v.daemons.onCopyOf(h, v.node, template.Pods)
	}
	return template
}

func (v variant) String() string {
	switch {
	case v.zone != "":
		return "a node in " + v.zone
	case v.relabelled:
		return "a node with the file's labels"
	}
	return "a copy of " + v.node.Name
}

// variantsOf has one of each sort that pods could tell from the template, by its taints, its size, its own pods or these labels.
func variantsOf(h *timeline.History, group *decision.Group, keys func() []string) []variant {
	if group.Template == nil {
		return nil
	}
	file := h.Source().Files[group.ID]
	var variants []variant
	seen := []*v1.Node{group.Template.Node}
	if members := h.First.CopyableMembers(group); len(members) > 0 {
		seen = members
		variants = otherMembers(h, members, keys)
		if node := relabelled(group.Template.Node, file); node != group.Template.Node {
			variants = append(variants, variant{node: node, relabelled: true})
		}
	}
	for _, zone := range file.Zones {
		inZone := func(node *v1.Node) bool { return node.Labels[v1.LabelTopologyZone] == zone }
		if len(file.Zones) > 1 && !slices.ContainsFunc(seen, inZone) {
			variants = append(variants, variant{node: kube.MovedTo(zone, group.Template.Node), zone: zone})
		}
	}
	return variants
}

// otherMembers has one of each sort but that of the first, which is the one that is copied.
func otherMembers(h *timeline.History, members []*v1.Node, keys func() []string) []variant {
	if len(members) == 1 {
		return nil
	}
	var sorts []variant
	for _, member := range members {
		own := daemonsOn(h, member.Name)
		isAlike := func(other variant) bool {
			return alike(h.First, member, other.node, keys()) && own.equal(other.daemons)
		}
		if !slices.ContainsFunc(sorts, isAlike) {
			sorts = append(sorts, variant{node: member, daemons: own})
		}
	}

	others := sorts[1:]
	for i := range others {
		others[i].otherDaemons = daemonDifferences(sorts[0], others[i])
	}
	return others
}

func alike(r *decision.Record, a, b *v1.Node, keys []string) bool {
	for _, key := range keys {
		if differIn(key, a, b) {
			return false
		}
	}
	sameTaint := func(a, b v1.Taint) bool { return a.MatchTaint(&b) && a.Value == b.Value }
	return slices.EqualFunc(r.LastingTaints(a), r.LastingTaints(b), sameTaint) && len(allocatableDifferences(a, b)) == 0
}

func differIn(key string, a, b *v1.Node) bool {
	value, has := a.Labels[key]
	otherValue, otherHas := b.Labels[key]
	return value != otherValue || has != otherHas
}

// differences says in words what alike finds.
func differences(r *decision.Record, copied, other *v1.Node, keys []string) (texts []string) {
	for _, pair := range [][2]*v1.Node{{copied, other}, {other, copied}} {
		others := marksOf(r, pair[1], keys)
		for _, mark := range marksOf(r, pair[0], keys) {
			if !slices.Contains(others, mark) {
				texts = append(texts, pair[0].Name+" has "+mark)
			}
		}
	}
	for _, name := range allocatableDifferences(copied, other) {
		texts = append(texts, fmt.Sprintf("%s has %s %s against %s",
			other.Name, words.Amount(name, other.Status.Allocatable[name]), name, words.Amount(name, copied.Status.Allocatable[name])))
	}
	return texts
}

func marksOf(r *decision.Record, node *v1.Node, keys []string) (marks []string) {
	for _, taint := range r.LastingTaints(node) {
		marks = append(marks, "the taint "+taint.ToString())
	}
	for _, key := range keys {
		if value, has := node.Labels[key]; has {
			marks = append(marks, "the label "+key+"="+value)
		}
	}
	return marks
}

// allocatableDifferences passes over the little by which machines of one type differ.
func allocatableDifferences(a, b *v1.Node) (names []v1.ResourceName) {
	const tolerance = 0.02
	if maps.Equal(a.Status.Allocatable, b.Status.Allocatable) {
		return nil
	}
	for _, node := range []*v1.Node{a, b} {
		for name := range node.Status.Allocatable {
			own := a.Status.Allocatable[name]
			other := b.Status.Allocatable[name]
			x := own.AsApproximateFloat64()
			y := other.AsApproximateFloat64()
			if math.Abs(x-y) > tolerance*max(x, y) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
