package nodegroups

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// declaredGroups is the source that reads NodeGroup objects. Each replaces the listed groups that have its name, its pool or its nodes.
type declaredGroups struct{ groups []*Group }

func (d *declaredGroups) list(f *finder) error {
	for declared, entry := range objects.Each[*apis.NodeGroup](f.store) {
		spec := specOf(entry)
		if spec.MaxSize == nil {
			continue
		}
		group := &Group{ID: declared.Name, MinSize: int(spec.MinSize), MaxSize: int(*spec.MaxSize), sized: true, Declared: entry, spec: spec}
		group.Info = decision.NodeGroupInfo{
			Template: newTemplate(declared.Name, spec.Template), State: decision.NodeGroupState(spec.State),
			ZeroOrMax: spec.ZeroOrMax,
		}
		if spec.BootTime != nil {
			group.Info.BootTime = &spec.BootTime.Duration
		}
		if spec.TargetSize != nil {
			group.target = new(int(*spec.TargetSize))
		}
		if id := parseID(group.ID); len(spec.NodeSelector) == 0 && (id.pool != "" || id.zone != "") {
			f.group(group.ID) // Its name is a cloud's id, by which nodes can be matched.
		}
		d.groups = append(d.groups, group)
	}
	return nil
}

func (d *declaredGroups) regroup(f *finder) {
	owners := d.selectNodes(f)
	replacements := d.replacementsByName(f)
	isFree := func(node *v1.Node) bool { return owners[node] == nil }
	groups := slices.Clone(d.groups)
	replaced := map[*Group][]*Group{}
	for _, listed := range f.groups {
		replacement := replacements[listed]
		left := filter(listed.Members, isFree)
		if replacement == nil && len(left) == 0 && len(listed.Members) > 0 {
			replacement = owners[listed.Members[0]]
		}
		if replacement != nil {
			replaced[replacement] = append(replaced[replacement], listed)
			continue
		}
		listed.target = new(max(0, listed.TargetSize()-len(listed.Members)+len(left)))
		groups = append(groups, listed)
		listed.Members = left
	}
	for replacement, listed := range replaced {
		replacement.inherit(listed)
	}
	f.groups = groups
	f.ungrouped = filter(f.ungrouped, isFree)
}

// selectNodes gives each node to the first group that selects it. Without a selector, a group's name is a pool's or a listed group's.
func (d *declaredGroups) selectNodes(f *finder) map[*v1.Node]*Group {
	if len(d.groups) == 0 {
		return nil
	}
	// A group is filed under one thing that its nodes must have: a label, a pool, or a listed group.
	owners := map[*v1.Node]*Group{}
	wanting := map[any][]int{}
	m := f.newMatcher()
	for i, group := range d.groups {
		keys := []any{group.ID}
		if selector := group.spec.NodeSelector; len(selector) > 0 {
			label := slices.Min(slices.Collect(maps.Keys(selector)))
			keys[0] = [2]string{label, selector[label]}
		} else if listed := f.lookup(group.ID); listed != nil {
			keys = append(keys, listed)
		}
		for _, key := range keys {
			wanting[key] = append(wanting[key], i)
		}
	}
	for _, node := range f.ownNodes {
		candidates := slices.Clone(wanting[m.groupOf(node)])
		for _, pool := range f.poolsOf(node) {
			candidates = append(candidates, wanting[pool]...)
		}
		for label, value := range node.Labels {
			candidates = append(candidates, wanting[[2]string{label, value}]...)
		}
		slices.Sort(candidates)
		for _, i := range slices.Compact(candidates) {
			switch group := d.groups[i]; {
			case !labels.ValidatedSetSelector(group.spec.NodeSelector).Matches(labels.Set(node.Labels)):
			case owners[node] != nil:
				shared := group.Declared.Diagnose(diag.Simulated, "", "node %s stays in %s, which selects it too", node.Name, owners[node].ID)
				f.diagnostics.Add(shared.On("shared by " + group.ID))
			default:
				owners[node] = group
				group.Members = append(group.Members, node)
			}
		}
	}
	return owners
}

// replacementsByName maps a listed group to the declared one that has its id, or else its pool's name.
func (d *declaredGroups) replacementsByName(f *finder) map[*Group]*Group {
	replacements := map[*Group]*Group{}
	m := f.newMatcher()
	for _, group := range d.groups {
		if len(group.spec.NodeSelector) == 0 && len(f.groups) > 0 {
			for _, listed := range m.groupsOfPool(group.ID) {
				replacements[listed] = group
			}
		}
	}
	for _, group := range d.groups {
		if listed := f.lookup(group.ID); listed != nil {
			replacements[listed] = group
		}
	}
	return replacements
}

// inherit takes the template, pool, options, state and target that a NodeGroup leaves out from the groups that it replaces.
func (g *Group) inherit(replaced []*Group) {
	upcoming := 0
	state := replaced[0].Info.State
	for _, listed := range replaced {
		upcoming += listed.TargetSize() - len(listed.Members)
		g.Info.LongUnregistered += listed.Info.LongUnregistered
		g.Info.Template = cmp.Or(g.Info.Template, listed.Info.Template)
		g.Info.ScaleDown = overlaidOptions(listed.Info.ScaleDown, g.Info.ScaleDown)
		if g.spec.Template == nil || g.spec.InstanceType != "" {
			g.pool = cmp.Or(g.pool, listed.pool)
		}
		if listed.Info.State != state {
			state = decision.StateReady
		}
	}
	g.Info.State = cmp.Or(g.Info.State, state)
	g.target = cmp.Or(g.target, new(max(0, len(g.Members)+upcoming)))
}
