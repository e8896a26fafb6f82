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
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// followPlans does to the node groups what the input's Terraform plans say.
func (p *Prepared) followPlans() {
	p.readGroupFiles(p.Found.Marks())
	p.removePools(p.Found.RemovedByPlans())
	p.noteNewGroups((*nodegroups.Group).IsCreated)
}

// FollowChangedGroups does to the node groups what a diff changes in their files.
func (p *Prepared) FollowChangedGroups(before *Prepared) {
	p.change.before = before
	p.replaceNodes(before, (*nodegroups.Group).Replaces)
	p.removePools(p.Found.RemovedSince(before.Found))
	p.noteNewGroups(func(group *nodegroups.Group) bool { return group.IsNewSince(before.Found) })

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
		p.forgetDiagnostics(sets.New(group.ID), diag.OtherInstanceType)
		p.Diagnostics.Add(diag.Simulated.New(diag.NodeGroup(group.ID),
			"node group %s now launches %s, so a drain replaces %s", group.ID, group.InstanceType(), words.Count(replaced, "node")))
	}
	p.drainOutOfGroups(sets.KeySet(p.oldPrices))
}

// removePools takes their groups out of the run, and drains their nodes.
func (p *Prepared) removePools(removed *nodegroups.Removed) {
	p.Source.Removed = p.Source.Removed.Union(sets.KeySet(removed.Nodes))
	p.removals = append(slices.Clip(p.removals), removed)
	p.Source.OutOfStock = slices.DeleteFunc(slices.Clone(p.Source.OutOfStock), removed.Groups.Has)
	p.Diagnostics.AddNew(removed.Diagnostics...)
	p.forgetDiagnostics(removed.Groups, diag.NodesAssumed, diag.UnknownMaximum)

	p.Found.Groups = slices.DeleteFunc(slices.Clone(p.Found.Groups), func(group *nodegroups.Group) bool { return removed.Groups.Has(group.ID) })
	p.Input.NodeGroups = slices.DeleteFunc(slices.Clone(p.Input.NodeGroups), func(group decision.NodeGroup) bool { return removed.Groups.Has(group.Id()) })
	p.drainOutOfGroups(p.Source.Removed)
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
		if leaving := len(group.Members) - len(info.Members); leaving > 0 {
			p.Input.NodeGroups[i] = decision.Resize(p.Input.NodeGroups[i], group.MaxSize, max(group.LeastSize(), group.TargetSize()-leaving))
		}
	}
}

// noteNewGroups is for those that the change adds. Their first nodes have no pods that the input could lack.
func (p *Prepared) noteNewGroups(isNew func(*nodegroups.Group) bool) {
	p.newGroups = p.newGroups.Clone()
	for _, group := range p.Found.Groups {
		if isNew(group) {
			p.newGroups.Insert(group.ID)
		}
	}
	p.forgetDiagnostics(p.newGroups, diag.NodesAssumed)
}

// forgetDiagnostics takes some groups out of the subjects of those kinds, and drops a diagnostic that then has none.
func (p *Prepared) forgetDiagnostics(groups sets.Set[string], kinds ...*diag.Kind) {
	isForgotten := func(subject diag.Subject) bool { return subject.Kind == diag.NodeGroupKind && groups.Has(subject.Name) }
	var kept diag.List
	for _, d := range p.Diagnostics {
		if !slices.Contains(kinds, d.Kind) {
			kept.Add(d)
			continue
		}
		d.Subjects = slices.DeleteFunc(slices.Clone(d.Subjects), isForgotten)
		if len(d.Subjects) > 0 {
			kept.Add(d)
		}
	}
	p.Diagnostics = kept
}

// firstNodes are those with which the new groups start, less those of the groups that are gone.
func (p *Prepared) firstNodes() (first timeline.FirstNodes) {
	for _, group := range p.Found.Groups {
		nodes := group.TargetSize() - len(group.Members)
		if !p.newGroups.Has(group.ID) || nodes <= 0 {
			continue
		}
		first.Groups = append(first.Groups, group.ID)
		first.Count += nodes
		if group.Price == nil {
			first.Unpriced = append(first.Unpriced, group.ID)
		} else {
			first.HourlyCost += group.Price.PerHour * float64(nodes)
		}
	}

	prices := map[string]*instances.Price{} // A plan and a diff may remove the same node.
	for _, removed := range p.removals {
		maps.Copy(prices, removed.Nodes)
		first.Uncounted = append(first.Uncounted, sets.List(removed.Uncounted)...)
	}
	for _, group := range p.Found.Groups { // One that only loses a zone may start others, for its minimum.
		for _, member := range group.Members {
			delete(prices, member.Name)
		}
	}
	first.Count -= len(prices)
	for _, name := range slices.Sorted(maps.Keys(prices)) {
		if price := prices[name]; price != nil {
			first.HourlyCost -= price.PerHour
		}
	}
	return first
}
