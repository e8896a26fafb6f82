package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Marks are the zones, labels and taints that a cloud's file gives a group's nodes. Its members may show none of them yet.
type Marks struct {
	Zones  []string
	Labels map[string]string
	// DroppedLabels are the keys that a change takes away, and AddedTaints those that it brings.
	DroppedLabels []string
	AddedTaints   []v1.Taint
	// PossibleMembers are the nodes that a change may reach, and that the run does not count as the group's.
	PossibleMembers sets.Set[string]
}

// Marks are by group, with what a plan changes.
func (f Found) Marks() map[string]Marks {
	byGroup := map[string]Marks{}
	for _, group := range f.withOutsiders() {
		if group.pool != nil {
			marks := Marks{Zones: group.Zones(), Labels: group.pool.Labels, DroppedLabels: group.pool.DroppedLabels}
			byGroup[group.ID] = f.finder.changedMarks(marks, group, group.planned)
		}
	}
	return byGroup
}

// ChangedNodes compares the groups' files with those before a diff. It has the marks with what that changes too,
// and doubts the groups whose members are of the old shape.
func (f Found) ChangedNodes(before Found) (byGroup map[string]Marks, doubts diag.List) {
	earlier := map[string]*Group{}
	for _, group := range before.withOutsiders() {
		earlier[group.ID] = group
	}
	byGroup = f.Marks()
	for _, group := range f.withOutsiders() {
		old := earlier[group.ID]
		if old == nil || old.pool == nil {
			continue
		}
		sharesItsPrefix := group.pool == nil && f.finder.mayHaveDrawn(old.pool.Name)
		if sharesItsPrefix && old.pool.Tool == cloudfiles.Terraform { // doubtUnnamedPools compares those.
			continue
		}
		marks := byGroup[group.ID]
		marks.DroppedLabels = slices.Concat(marks.DroppedLabels, cloudfiles.DroppedLabels(old.pool.Labels, marks.Labels))
		if group.pool != nil {
			was := before.finder.settledPool(old, &v1.Node{})
			is := f.finder.settledPool(group, &v1.Node{})
			change := cloudfiles.ChangedRoom(was, is)
			if !group.isOutsider {
				doubts.Add(f.finder.doubtsOf(group, cloudfiles.NodeChanges(was, is))...)
			}
			doubts.Add(f.finder.successors(group, is, change)...)
			marks = f.finder.changedMarks(marks, group, change)
		}
		byGroup[group.ID] = marks
	}
	return byGroup, doubts
}

func (f *finder) changedMarks(marks Marks, group *Group, change *cloudfiles.RoomChange) Marks {
	if change == nil {
		return marks
	}
	marks.Labels = merged(change.NewLabels, marks.Labels)
	isGiven := func(key string) bool { return labels.Set(marks.Labels).Has(key) }
	marks.DroppedLabels = slices.DeleteFunc(slices.Concat(marks.DroppedLabels, change.LostLabels), isGiven) // One may move between the pool and its script.
	marks.AddedTaints = slices.Concat(marks.AddedTaints, filter(change.AddedTaints, f.keepsPodsOff))

	members := f.membersUnder(group, change)
	change = f.withNarrowing(group, members, change)
	if members.areGuessed || group.isOutsider {
		marks.PossibleMembers = marks.PossibleMembers.Clone()
		for _, node := range members.nodes {
			marks.PossibleMembers.Insert(node.Name)
		}
	}

	if !change.Type {
		return marks
	}

	isOutdated := func(member *v1.Node) bool { return !group.Launches(member) || kube.InstanceType(member) == "" }
	if group.requirements != nil {
		marks.DroppedLabels = append(marks.DroppedLabels, typeLabels...)
	} else if group.Info.RealNode != nil && slices.ContainsFunc(members.nodes, isOutdated) {
		marks.followHardware(group.Info.RealNode.Node)
	}
	before := f.architecturesOf(change.FormerTypes, change.FormerRequirements)
	after := f.architecturesOf(group.InstanceTypes, group.requirements)
	isLeftBehind := func(member *v1.Node) bool {
		isStillListed := group.requirements == nil && slices.Contains(group.InstanceTypes, kube.InstanceType(member))
		own, has := member.Labels[v1.LabelArchStable]
		return has && !after.Has(own) && !isStillListed
	}
	if !after.Equal(before) || slices.ContainsFunc(group.Members, isLeftBehind) {
		marks.followArchitectures(after)
	}
	return marks
}

// architecturesOf is empty if nothing tells.
func (f *finder) architecturesOf(types []string, requirements *cloudfiles.Requirements) sets.Set[string] {
	if requirements != nil {
		return sets.New(f.requiredArchitecture(requirements)).Delete("")
	}
	found := sets.New[string]()
	for _, name := range types {
		if known := f.catalogue.Lookup(name); known.Name != "" {
			found.Insert(architecture(known.Arm))
		}
	}
	return found
}

func architecture(isArm bool) string {
	if isArm {
		return "arm64"
	}
	return "amd64"
}

// followArchitectures sets the labels if there is one, and drops them if the cloud has a choice.
func (m *Marks) followArchitectures(after sets.Set[string]) {
	if len(after) > 1 {
		m.DroppedLabels = append(m.DroppedLabels, archLabels...)
	}
	if len(after) == 1 {
		for _, key := range archLabels {
			m.Labels[key] = sets.List(after)[0]
		}
	}
}

func (m *Marks) followHardware(successor *v1.Node) {
	for _, key := range hardwareLabels {
		if value, has := successor.Labels[key]; has {
			m.Labels[key] = value
		} else {
			m.DroppedLabels = append(m.DroppedLabels, key)
		}
	}
	isOfHardware := func(taint v1.Taint) bool { return slices.Contains(hardwareLabels, taint.Key) }
	m.AddedTaints = append(m.AddedTaints, filter(successor.Spec.Taints, isOfHardware)...)
}

// IsCreated reports whether a plan makes the group's pool, or adds its zone.
func (g *Group) IsCreated() bool { return g.pool != nil && g.pool.Created }

// IsNewSince reports whether a cloud's file adds the group in a diff, whose earlier side has such files too.
func (g *Group) IsNewSince(before Found) bool {
	isSame := func(other *Group) bool { // One that is made again gets another id.
		samePool := other.pool != nil && g.pool.Name != "" && other.pool.Name == g.pool.Name
		return other.ID == g.ID || samePool && slices.Equal(other.pool.Zones, g.pool.Zones)
	}
	isOfSameTool := func(pool cloudfiles.Pool) bool { return pool.Tool == g.pool.Tool }
	return g.pool != nil && slices.ContainsFunc(before.finder.pools, isOfSameTool) && !slices.ContainsFunc(before.Groups, isSame)
}
