package run

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// ReplaceOutdatedNodes drains the nodes of the groups whose type differs from what it was before.
// They leave their group at once, as when a new group takes over, so they do not hold it at its maximum.
func (p *Prepared) ReplaceOutdatedNodes(before *Prepared) {
	p.change.before = before
	p.replaceNodes(before, (*nodegroups.Group).Replaces)
	p.readDroppedLabels(before)
	p.Diagnostics.Add(p.Found.ChangedNodes(before.Found)...)
}

// readDroppedLabels finds those that a group's file gave before the change, and gives no more.
func (p *Prepared) readDroppedLabels(before *Prepared) {
	for group, file := range p.Source.Files {
		dropped := cloudfiles.DroppedLabels(before.Source.Files[group].Labels, file.Labels)
		file.DroppedLabels = slices.Concat(file.DroppedLabels, dropped)
		p.Source.Files[group] = file
	}
}

// replaceNodes drains the members that are outdated, given the group that each was in before.
func (p *Prepared) replaceNodes(before *Prepared, outdated func(group *nodegroups.Group, member *v1.Node, was *nodegroups.Group) bool) {
	was := map[string]*nodegroups.Group{}
	for _, group := range before.Found.Groups {
		for _, member := range group.Members {
			was[member.Name] = group
		}
	}
	p.Input.NodeGroups = slices.Clone(p.Input.NodeGroups)
	p.Input.NodeGroupInfos = maps.Clone(p.Input.NodeGroupInfos)
	p.Diagnostics = slices.Clone(p.Diagnostics)
	p.Source.Replace = map[string]bool{}
	p.oldPrices = map[string]*instances.Price{}
	for i, group := range p.Found.Groups {
		replaced := 0
		for _, node := range group.Members {
			if old := was[node.Name]; old != nil && outdated(group, node, old) {
				p.Source.Replace[node.Name] = true
				p.oldPrices[node.Name] = before.Found.PriceOf(node, old)
				replaced++
			}
		}
		if replaced == 0 {
			continue
		}
		info := p.Input.NodeGroupInfos[group.ID]
		info.Members = slices.DeleteFunc(slices.Clone(info.Members), func(name string) bool { return p.Source.Replace[name] })
		p.Input.NodeGroupInfos[group.ID] = info
		p.Input.NodeGroups[i] = decision.Resize(p.Input.NodeGroups[i], group.MaxSize, max(group.LeastSize(), group.TargetSize()-replaced))
		subject := diag.NodeGroup(group.ID)
		p.Diagnostics = slices.DeleteFunc(p.Diagnostics, func(d diag.Diagnostic) bool {
			return d.Kind == diag.OtherInstanceType && slices.Contains(d.Subjects, subject)
		})
		p.Diagnostics.Add(diag.Simulated.New(subject,
			"node group %s now launches %s, so a drain replaces %s", group.ID, group.InstanceType(), words.Count(replaced, "node")))
	}
}
