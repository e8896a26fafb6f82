package finding

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// trial is some pods that need a node, in a loop that they can be tried in.
type trial struct {
	record    *decision.Record
	podGroups []*equivalence.PodGroup
}

// effect is what a variant would change.
type effect struct {
	holds, refuses sets.Set[string]
	// nodes is how many it would ask for in the first loop, if that is another count.
	nodes int
	// fallsShort means that the group has no room for as many as it would need.
	fallsShort bool
	// labelsRead are those that it changes and pods go by. One pod on one empty node does not show all that they do.
	labelsRead []string
}

// differingMembers finds the groups for which the answer depends on the node that is copied or started.
func differingMembers(ctx context.Context, h *timeline.History) (found []Finding, err error) {
	if len(h.First.PodGroups)+len(h.Last.PodGroups)+len(h.Pods.Triggered)+len(h.Pods.Fit)+len(h.Pods.Awaiting) == 0 {
		return nil, nil
	}
	trials := sync.OnceValue(func() []trial { return trialsOf(h) })
	keys := sync.OnceValue(func() []string { return keysOfMembers(h, trials()) })
	allKeys := sync.OnceValue(func() sets.Set[string] {
		return labelsReadBy(h, slices.Concat(h.Pods.Fit, h.Pods.Triggered, h.Pods.Awaiting))
	})
	for _, group := range h.First.Groups {
		var own []Finding
		for _, v := range variantsOf(h, group, keys) {
			e, err := effectOf(ctx, h, trials(), group, v)
			if err != nil {
				return nil, err
			}
			if v.relabelled {
				e.labelsRead = labelsThatTellApart(h, allKeys(), group.Template.Node, v.node)
			}
			if len(e.holds)+len(e.refuses)+len(e.labelsRead)+e.nodes > 0 || e.fallsShort {
				own = append(own, e.finding(h.First, group, v, keys()))
			}
		}
		if len(own) > 0 {
			found = append(found, merged(own))
		}
	}
	return found, nil
}

// trialsOf adds, to the first loop's pods, those that got a node which was on its way, those that got a new node later, and those that end without one.
func trialsOf(h *timeline.History) []trial {
	trials := []trial{{h.First, h.First.PodGroups}}
	others := h.Layout.PodsOn(func(node decision.Node) bool { return node.NodeGroup != "" && !node.Added && !node.ZoneIsSure })
	if h.First != h.Last {
		others = append(others, h.Pods.Triggered...)
	}
	if len(others) > 0 {
		trials = append(trials, trial{h.First, h.First.Flags.Scheduler.BuildPodGroups(others)})
	}
	if h.First != h.Last {
		trials = append(trials, trial{h.Last, h.Last.PodGroups})
	}
	return trials
}

// keysOfMembers are the labels by which members count as different. The zone is among them in any case, since volumes of old have it as a label.
func keysOfMembers(h *timeline.History, trials []trial) []string {
	var pods []*v1.Pod
	for _, t := range trials {
		for _, podGroup := range t.podGroups {
			pods = append(pods, podGroup.Pods[0])
		}
	}
	keys := labelsReadBy(h, pods)
	keys.Insert(v1.LabelTopologyZone)
	keys.Delete(v1.LabelHostname)
	return sets.List(keys)
}

func effectOf(ctx context.Context, h *timeline.History, trials []trial, group *decision.Group, v variant) (*effect, error) {
	e := &effect{holds: sets.New[string](), refuses: sets.New[string]()}
	first := h.First
	other := v.templateOf(h, group)
	for _, t := range trials {
		if err := e.addVerdicts(ctx, t, group.Template, other); err != nil {
			return nil, err
		}
	}
	winner := first.Winner()
	hasSameRoom := len(v.otherDaemons) == 0 && len(allocatableDifferences(group.Template.Node, v.node)) == 0
	if winner == nil || winner.Group != group || len(e.holds)+len(e.refuses) > 0 || hasSameRoom {
		return e, nil
	}
	estimate, err := first.Snapshot.Estimate(ctx, other, winner.PodGroups, scheduler.UpTo(winner.NodeLimit))
	if err != nil {
		return nil, err
	}
	packed := 0
	for _, packing := range estimate.Groups {
		packed += len(packing.Nodes)
	}
	e.fallsShort = packed < winner.PodCount
	if estimate.NodeCount != winner.NodeCount {
		e.nodes = estimate.NodeCount
	}
	return e, nil
}

func (e *effect) addVerdicts(ctx context.Context, t trial, template, other *scheduler.Template) error {
	planned, err := t.record.Snapshot.Check(ctx, template, t.podGroups)
	if err != nil {
		return err
	}
	possible, err := t.record.Snapshot.Check(ctx, other, t.podGroups)
	if err != nil {
		return err
	}
	for i, podGroup := range t.podGroups {
		if planned[i] != nil && possible[i] == nil {
			e.holds.Insert(kube.Workloads(podGroup.Pods)...)
		} else if planned[i] == nil && possible[i] != nil {
			e.refuses.Insert(kube.Workloads(podGroup.Pods)...)
		}
	}
	return nil
}

func (e *effect) finding(r *decision.Record, group *decision.Group, v variant, keys []string) Finding {
	f := Finding{Kind: MembersDiffer, Workloads: sets.List(e.holds.Union(e.refuses)), NodeGroup: group.ID}
	switch {
	case v.zone != "":
		f.Detail = fmt.Sprintf("the cloud may start a node of %s in any of its zones; %s %s", group.ID, v, e.describe(r))
	case v.relabelled:
		labels := e.labelsRead
		if len(labels) == 0 { // Then a stuck pod goes by one.
			labels = differingLabels(group.Template.Node, v.node)
		}
		f.Detail = fmt.Sprintf("the file of %s and its members differ in their labels (%s), and this run copies a member; %s %s",
			group.ID, words.Some(labels, mostNames), v, e.describe(r))
	default:
		at := slices.IndexFunc(group.Members, func(member *v1.Node) bool { return member.Name == group.TemplateNode })
		f.Nodes = []string{group.TemplateNode, v.node.Name}
		texts := slices.Concat(differences(r, group.Members[at], v.node, keys), v.otherDaemons)
		f.Detail = fmt.Sprintf("the autoscaler may copy any member of %s, and this run copies %s; %s %s (%s)",
			group.ID, group.TemplateNode, v, e.describe(r), words.Some(texts, mostNames))
	}
	doubt := func(kind *diag.Kind, workloads sets.Set[string]) {
		subjects := append(diag.Each(diag.Workload, sets.List(workloads)), diag.NodeGroup(group.ID))
		f.Diagnostics.Add(kind.About(subjects, "%s", f.Detail))
	}
	if len(e.labelsRead) > 0 { // It bears on every pod of the group's new nodes.
		doubt(diag.MembersDiffer, nil)
	} else if len(e.refuses) > 0 || e.fallsShort {
		doubt(diag.MembersDiffer, e.refuses)
	}
	if len(e.holds) > 0 {
		doubt(diag.OtherMemberHolds, e.holds)
	}
	if e.nodes > 0 {
		f.MoreNodes = max(0, e.nodes-r.Winner().NodeCount)
		f.MoreCost = float64(f.MoreNodes) * ptr.Deref(group.Info.PricePerHour, 0)
	}
	return f
}

func (e *effect) describe(r *decision.Record) string {
	var parts []string
	if len(e.holds) > 0 {
		parts = append(parts, "would hold "+words.Some(sets.List(e.holds), mostNames))
	}
	if len(e.refuses) > 0 {
		parts = append(parts, "would not hold "+words.Some(sets.List(e.refuses), mostNames))
	}
	if e.nodes > 0 {
		parts = append(parts, fmt.Sprintf("would ask for %s and not %d", words.Count(e.nodes, "node"), r.Winner().NodeCount))
	}
	if e.fallsShort {
		parts = append(parts, "would leave pods without a node")
	}
	if len(parts) == 0 {
		return "may get other pods"
	}
	return strings.Join(parts, " and ")
}

// merged shows the first of a group's findings, and lets all bear on the verdict.
func merged(findings []Finding) Finding {
	f := findings[0]
	for _, other := range findings[1:] {
		f.Diagnostics.Add(other.Diagnostics...)
		f.MoreNodes = max(f.MoreNodes, other.MoreNodes)
		f.MoreCost = max(f.MoreCost, other.MoreCost)
	}
	return f
}
