package run

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// followPlans does to the node groups what the input's Terraform plans say.
func (p *Prepared) followPlans() {
	p.readGroupFiles(p.Found.Marks())
	p.removePools(p.Found.RemovedByPlans())
	p.trustEmptyNodes((*nodegroups.Group).IsCreated)
}

// FollowChangedGroups does to the node groups what a diff changes in their files.
func (p *Prepared) FollowChangedGroups(before *Prepared) {
	p.change.before = before
	p.replaceNodes(before, (*nodegroups.Group).Replaces)
	p.removePools(p.Found.RemovedSince(before.Found))
	p.trustEmptyNodes(func(group *nodegroups.Group) bool { return group.IsNewSince(before.Found) })

	marks, doubts := p.Found.ChangedNodes(before.Found)
	p.readGroupFiles(marks)
	p.Diagnostics.Add(doubts...)
}

// replaceNodes drains the members that are outdated, given the group that each was in before.
func (p *Prepared) replaceNodes(before *Prepared, outdated func(group *nodegroups.Group, member *v1.Node, was *nodegroups.Group) bool) {
	was := map[string]*nodegroups.Group{}
	for _, group := range before.Found.Groups {
		for _, member := range group.Members {
			was[member.Name] = group
		}
	}
	p.Diagnostics = slices.Clone(p.Diagnostics)
	p.oldPrices = map[string]*instances.Price{}
	for _, group := range p.Found.Groups {
		replaced := 0
		for _, node := range group.Members {
			if old := was[node.Name]; old != nil && outdated(group, node, old) {
				p.oldPrices[node.Name] = before.Found.PriceOf(node, old)
				replaced++
			}
		}
		if replaced == 0 {
			continue
		}
		subject := diag.NodeGroup(group.ID)
		p.Diagnostics = slices.DeleteFunc(p.Diagnostics, func(d diag.Diagnostic) bool {
			return d.Kind == diag.OtherInstanceType && slices.Contains(d.Subjects, subject)
		})
		p.Diagnostics.Add(diag.Simulated.New(subject,
			"node group %s now launches %s, so a drain replaces %s", group.ID, group.InstanceType(), words.Count(replaced, "node")))
	}
	p.drainOutOfGroups(sets.KeySet(p.oldPrices))
}

func (p *Prepared) removePools(removed nodegroups.Removed) {
	p.removedGroups = p.removedGroups.Union(removed.Groups)
	p.Diagnostics.AddNew(removed.Diagnostics...)
	p.drainOutOfGroups(removed.Nodes)
}

// drainOutOfGroups has the nodes leave their groups at once, as when a new group takes over, so that they hold none at its maximum.
func (p *Prepared) drainOutOfGroups(nodes sets.Set[string]) {
	p.Source.Replace = p.Source.Replace.Union(nodes)
	p.Input.NodeGroups = slices.Clone(p.Input.NodeGroups)
	p.Input.NodeGroupInfos = maps.Clone(p.Input.NodeGroupInfos)
	for i, group := range p.Found.Groups {
		info := p.Input.NodeGroupInfos[group.ID]
		info.Members = slices.DeleteFunc(slices.Clone(info.Members), p.Source.Replace.Has)
		p.Input.NodeGroupInfos[group.ID] = info

		leaving := len(group.Members) - len(info.Members)
		switch {
		case p.removedGroups.Has(group.ID):
			p.Input.NodeGroups[i] = decision.NewNodeGroup(group.ID, 0, 0, 0)
		case leaving > 0:
			p.Input.NodeGroups[i] = decision.Resize(p.Input.NodeGroups[i], group.MaxSize, max(group.LeastSize(), group.TargetSize()-leaving))
		}
	}
}

// trustEmptyNodes takes back the doubt about nodes that the input lacks, for groups whose nodes cannot have pods yet.
func (p *Prepared) trustEmptyNodes(isNew func(*nodegroups.Group) bool) {
	trusted := sets.New[diag.Subject]()
	for _, group := range p.Found.Groups {
		if isNew(group) || p.removedGroups.Has(group.ID) {
			trusted.Insert(diag.NodeGroup(group.ID))
		}
	}
	var kept diag.List
	for _, d := range p.Diagnostics {
		if d.Kind == diag.NodesAssumed {
			d.Subjects = slices.DeleteFunc(slices.Clone(d.Subjects), trusted.Has)
		}
		if d.Kind != diag.NodesAssumed || len(d.Subjects) > 0 {
			kept.Add(d)
		}
	}
	p.Diagnostics = kept
}
