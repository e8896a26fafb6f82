package decision

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
)

// Group is a node group as one loop saw it.
type Group struct {
	*givenGroup
	// TargetSize is the one at the start of the loop, and NewSize at its end.
	TargetSize, NewSize int
	// Skips is all that keeps the group from growing. The autoscaler reports the first.
	Skips []Skip

	// pool has the loop's groups whose nodes count toward its limits, if those are its pool's.
	pool []*Group
}

// givenGroup is a node group as one View has it. Loops share it.
type givenGroup struct {
	// Source and Info are the caller's own.
	Source NodeGroup
	Info   NodeGroupInfo

	ID               string
	MinSize, MaxSize int
	// InputSize is the Moment's target size.
	InputSize int

	Members []*v1.Node
	// Starting members are too young to count as Unready.
	Starting []*v1.Node
	Unready  int
	// State is Info.State, unless too many members are unready.
	State NodeGroupState

	TemplateSource TemplateSource
	// TemplateNode is the member that was copied, if one was.
	TemplateNode string
	*builtTemplate

	release releases.Release
	// memberChanged is set once a member has changed or gone.
	memberChanged bool
}

func (v *View) readNodeGroups() error {
	v.groups = make([]*givenGroup, len(v.moment.NodeGroups))
	for i, source := range v.moment.NodeGroups {
		var err error
		v.groups[i], err = v.readNodeGroup(source)
		if err != nil {
			return fmt.Errorf("node group %q: %w", source.Id(), err)
		}
	}
	return nil
}

func checkIDs(groups []NodeGroup) error {
	seen := make(map[string]bool, len(groups))
	for _, group := range groups {
		if seen[group.Id()] {
			return fmt.Errorf("node group %q is listed twice", group.Id())
		}
		seen[group.Id()] = true
	}
	return nil
}

func (v *View) readNodeGroup(source NodeGroup) (*givenGroup, error) {
	size, err := source.TargetSize()
	if err != nil {
		return nil, fmt.Errorf("target size: %w", err)
	}
	info := v.moment.NodeGroupInfos[source.Id()]
	last := v.lastGroups[source.Id()]
	if last != nil && v.stillHolds(last, source, size, &info) {
		return last, nil
	}

	group := &givenGroup{
		Source: source, Info: info, ID: source.Id(), MinSize: source.MinSize(), MaxSize: source.MaxSize(),
		InputSize: size, State: cmp.Or(info.State, StateReady), release: v.release,
	}
	if group.State != StateReady && group.State != StateBackoff && group.State != StateUnhealthy {
		return nil, fmt.Errorf("unknown state %q", group.State)
	}
	if info.LongUnregistered < 0 {
		return nil, errors.New("its count of long unregistered machines is negative")
	}
	if info.Template != nil && info.Template.Node == nil {
		return nil, errors.New("its template has no node")
	}

	group.Members = slices.Grow(group.Members, len(info.Members))
	next := 0
	for _, name := range info.Members {
		known := v.known.find(name, next)
		if known == nil {
			return nil, fmt.Errorf("member %q is not among the nodes", name)
		}
		next = known.position + 1
		known.joins(group)
		member := known.object
		group.Members = append(group.Members, member)
		switch v.nodes.readiness[member] {
		case starting:
			group.Starting = append(group.Starting, member)
		case unready:
			group.Unready++
		}
	}
	if v.options.tooManyUnready(group.Unready, len(group.Members)) {
		group.State = StateUnhealthy
	}
	v.chooseTemplateSource(group)
	v.findTemplate(group, last)
	v.lastGroups[group.ID] = group
	return group, nil
}

// stillHolds reports whether reading a group again would give the same. Time alone can change
// which members are unready, and which one is copied, unless that is the first already.
func (v *View) stillHolds(last *givenGroup, source NodeGroup, size int, info *NodeGroupInfo) bool {
	sameSizes := size == last.InputSize && source.MinSize() == last.MinSize && source.MaxSize() == last.MaxSize
	allReady := len(last.Starting)+last.Unready == 0 && !v.nodes.groupsNotReady[last]
	copiesFirst := len(last.Members) == 0 || last.TemplateSource == TemplateFromNode && last.TemplateNode == last.Info.Members[0]
	return sameSizes && allReady && copiesFirst && !last.memberChanged && last.origin.generation == v.cache.Generation() && info.equal(&last.Info)
}

// Upcoming counts the nodes that, at this size, have been asked for and have not started yet.
func (g *givenGroup) Upcoming(size int) int {
	if g.Template == nil || g.Info.State == StateBackoff && g.release.Has(releases.NoUpcomingNodesInBackoff) {
		return 0
	}
	return max(0, size-len(g.Members)+len(g.Starting)-g.LongUnregistered())
}

// LongUnregistered is that of Info, but no more than the input's size leaves room for.
func (g *givenGroup) LongUnregistered() int {
	return min(g.Info.LongUnregistered, max(0, g.InputSize-len(g.Members)))
}

// Room is how far the group is below its maximum.
func (g *Group) Room() int { return max(0, g.MaxSize-g.CountedSize()) }

// grow keeps one scale-up for each group.
func (l *loop) grow(g *Group, nodes int) {
	r := l.record
	g.NewSize += nodes
	if at := slices.IndexFunc(r.ScaleUps, func(up ScaleUp) bool { return up.NodeGroup == g.ID }); at >= 0 {
		r.ScaleUps[at].NewSize = g.NewSize
	} else {
		r.ScaleUps = append(r.ScaleUps, ScaleUp{NodeGroup: g.ID, CurrentSize: g.TargetSize, NewSize: g.NewSize, MaxSize: g.MaxSize})
	}
}

// Groups are the node groups as the Moment gives them, before any loop.
func (v *View) Groups() []*Group {
	copies := make([]Group, len(v.groups))
	groups := make([]*Group, len(v.groups))
	for i, given := range v.groups {
		groups[i] = &copies[i]
		copies[i] = Group{givenGroup: given, TargetSize: given.InputSize, NewSize: given.InputSize}
	}
	joinPools(groups)
	return groups
}
