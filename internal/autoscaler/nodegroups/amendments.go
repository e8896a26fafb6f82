package nodegroups

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// specOf is a NodeGroup's spec. One without a maxSize only adds to the NodeGroup that it was laid over.
func specOf(entry *objects.Entry) *apis.NodeGroupSpec {
	own := &entry.Object.(*apis.NodeGroup).Spec
	if own.MaxSize != nil || entry.Replaced == nil {
		return own
	}
	return amended(specOf(entry.Replaced), own)
}

func amended(under, over *apis.NodeGroupSpec) *apis.NodeGroupSpec {
	if under == nil {
		return over
	}
	spec := *under
	if over.InstanceType != "" && over.InstanceType != under.InstanceType { // What was said of the old hardware no longer holds.
		spec.InstanceType = over.InstanceType
		spec.PricePerHour = nil
		if under.Template != nil {
			template := *under.Template
			template.Capacity = withoutHardware(template.Capacity)
			template.Allocatable = withoutHardware(template.Allocatable)
			template.Labels = merged(template.Labels)
			for _, key := range hardwareLabels {
				delete(template.Labels, key)
			}
			spec.Template = &template
		}
	}
	spec.Zone = cmp.Or(over.Zone, spec.Zone)
	spec.Template = cmp.Or(over.Template, spec.Template)
	spec.PricePerHour = cmp.Or(over.PricePerHour, spec.PricePerHour)
	spec.ScaleDown = amendedOptions(spec.ScaleDown, over.ScaleDown)
	return &spec
}

func withoutHardware(list v1.ResourceList) v1.ResourceList {
	list = merged(list)
	for _, name := range []v1.ResourceName{v1.ResourceCPU, v1.ResourceMemory, v1.ResourcePods, instances.GPUResource} {
		delete(list, name)
	}
	return list
}

// isDeclared reports whether a NodeGroup defines the group of this name, sizes and all.
func (f *finder) isDeclared(name string) bool {
	entry := f.store.Find(apis.Group, "NodeGroup", "", name)
	return entry != nil && specOf(entry).MaxSize != nil
}

// namer finds the groups with an id or a short name, or else those of a pool.
func (f *finder) namer() func(name string) []*Group {
	byKey := map[string][]*Group{}
	m := f.newMatcher()
	names := f.names()
	for _, group := range f.groups {
		key := group.parsed.key
		if key == "" {
			key = parseID(group.ID).key
		}
		byKey[key] = append(byKey[key], group)
	}
	return func(name string) []*Group {
		if named := byKey[parseID(name).key]; len(named) > 0 {
			return named
		}
		listed := m.groupsOfPool(name)
		inPool := map[*v1.Node]bool{}
		for _, node := range f.nodes().byPool[name] {
			inPool[node] = true
		}
		pool := filter(f.groups, func(group *Group) bool {
			return slices.Contains(listed, group) || slices.ContainsFunc(group.Members, func(node *v1.Node) bool { return inPool[node] })
		})
		if len(pool) == 0 {
			return names.meant(name)
		}
		return pool
	}
}

// amend applies the NodeGroups that have no maxSize to the groups with their id or pool. One with a type can stand alone.
func (f *finder) amend() error {
	groupsNamed := f.namer()
	for declared, entry := range objects.Each[*apis.NodeGroup](f.store) {
		spec := specOf(entry)
		name := declared.Name
		if spec.MaxSize != nil {
			continue
		}
		named := groupsNamed(name)
		if len(named) == 0 && spec.InstanceType == "" {
			return entry.Problemf("spec.maxSize", "missing, and no other source has a group or pool of this name to add to")
		} else if len(named) == 0 {
			named = []*Group{{ID: name}}
			f.groups = append(f.groups, named[0])
		}
		for _, group := range named {
			group.Declared = entry
			group.spec = amended(group.spec, spec)
		}
	}
	return nil
}
