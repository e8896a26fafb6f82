package nodegroups

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Catalogue has the built-in instance types and the input's.
func (f Found) Catalogue() *instances.Catalogue { return f.finder.catalogue }

// Files has, by id, the groups that a cloud's file describes.
func (f Found) Files() map[string]change.File {
	files := map[string]change.File{}
	for _, group := range f.Groups {
		if pool := group.pool; pool != nil {
			declared := group.spec != nil && group.spec.MaxSize != nil
			files[group.ID] = change.File{Pool: *pool, SetsSizes: !declared && !group.sizedByFlag && len(fieldsBearingOn(cloudfiles.OnSizes, pool.Unsimulated)) == 0}
		}
	}
	return files
}

// WithType is the group as it would be if it launched another type. It has the same members.
func (f Found) WithType(group *Group, name string) (*Group, error) {
	quiet := *f.finder
	changed := *group
	quiet.diagnostics = &diag.List{}
	if _, err := quiet.machine(name, quiet.settledPool(group, &v1.Node{}), quiet.liveNode(group, name)); err != nil {
		return nil, err
	}
	changed.spec = amended(group.spec, &apis.NodeGroupSpec{InstanceType: name})
	changed.Price = nil
	changed.OtherTypes = nil
	changed.Info.PricePerHour = nil
	return &changed, quiet.buildShapes(&changed)
}

// InstanceType is what the group launches, or else what its nodes are. It may be unknown.
func (g *Group) InstanceType() string {
	return cmp.Or(first(g.InstanceTypes), kube.InstanceType(cmp.Or(g.example, &v1.Node{})))
}

// Zones are those in which a group that a cloud's file describes starts nodes.
func (g *Group) Zones() []string { return g.zones }

// LeastSize is what its minimum keeps of this group alone.
func (g *Group) LeastSize() int {
	if g.Info.PoolSizes {
		return min(g.TargetSize(), int(g.pool.InitialSize))
	}
	return g.MinSize
}

// Replaces reports whether a member is of a type that the group has stopped launching.
func (g *Group) Replaces(member *v1.Node, before *Group) bool {
	return !slices.Equal(g.InstanceTypes, before.InstanceTypes) && !g.launchesType(cmp.Or(kube.InstanceType(member), before.InstanceType()))
}

// Nominal reports whether the template was written by hand with a capacity alone, so that nothing is reserved.
func (g *Group) Nominal() bool {
	return g.spec != nil && g.spec.Template != nil && len(g.spec.Template.Allocatable) == 0 && g.Info.RealNode == nil
}

// PriceOf is a node's price, or nil. group is nil for a node of none.
func (f Found) PriceOf(node *v1.Node, group *Group) *instances.Price {
	switch {
	case group == nil:
		return f.Prices.Of(node, false)
	case kube.InstanceType(node) == "" || group.Price != nil && group.Price.Source == "" && group.Launches(node):
		return group.Price
	}
	return f.Prices.Of(node, group.Spot)
}
