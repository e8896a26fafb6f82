package orchestrator

import (
	"cmp"
	"errors"
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/simulator"
)

// nodeGroup is our working copy of a caller's group.
type nodeGroup struct {
	source           NodeGroup
	info             NodeGroupInfo
	id               string
	minSize, maxSize int
	// target starts as initialTarget, and rises as the group grows.
	initialTarget, target int

	members []*v1.Node
	// started counts the members that are ready or have given up.
	started int
	state   NodeGroupState

	// template is nil if nothing says what a new node looks like.
	template       *simulator.Template
	templateSource TemplateSource
	templateNode   string
}

func (s *simulation) readNodeGroups(running []*v1.Pod) ([]*nodeGroup, error) {
	groups := make([]*nodeGroup, 0, len(s.input.NodeGroups))
	seen := map[string]bool{}
	for _, source := range s.input.NodeGroups {
		if seen[source.Id()] {
			return nil, fmt.Errorf("node group %q is listed twice", source.Id())
		}
		seen[source.Id()] = true
		group, err := s.readNodeGroup(source)
		if err != nil {
			return nil, fmt.Errorf("node group %q: %w", source.Id(), err)
		}
		groups = append(groups, group)
	}
	s.buildTemplates(groups, running)
	return groups, nil
}

func (s *simulation) readNodeGroup(source NodeGroup) (*nodeGroup, error) {
	target, err := source.TargetSize()
	if err != nil {
		return nil, fmt.Errorf("target size: %w", err)
	}
	info := s.input.NodeGroupInfos[source.Id()]
	group := &nodeGroup{
		source: source, info: info, id: source.Id(), minSize: source.MinSize(), maxSize: source.MaxSize(),
		initialTarget: target, target: target, state: cmp.Or(info.State, StateReady),
	}
	if group.state != StateReady && group.state != StateBackoff && group.state != StateUnhealthy {
		return nil, fmt.Errorf("unknown state %q", group.state)
	}
	if info.Template != nil && info.Template.Node == nil {
		return nil, errors.New("its template has no node")
	}
	unreadyMembers := 0
	for _, name := range info.Members {
		member := s.nodes.byName[name]
		if member == nil {
			return nil, fmt.Errorf("member %q is not among the nodes", name)
		}
		group.members = append(group.members, member)
		if s.nodes.readiness[member] != starting {
			group.started++
		}
		if s.nodes.readiness[member] == unready {
			unreadyMembers++
		}
	}
	if s.options.tooManyUnready(unreadyMembers, len(group.members)) {
		group.state = StateUnhealthy
	}
	return group, nil
}

// upcoming counts the nodes that have been asked for and have not started yet.
func (g *nodeGroup) upcoming() int { return g.upcomingAt(g.target) }

func (g *nodeGroup) upcomingAt(target int) int {
	if g.template == nil || g.info.State == StateBackoff {
		return 0
	}
	return max(0, target-g.started)
}

// room is how far the group is below its maximum.
func (g *nodeGroup) room() int { return max(0, g.maxSize-g.target) }

func (g *nodeGroup) grow(nodes int) ScaleUp {
	g.target += nodes
	return ScaleUp{NodeGroup: g.id, CurrentSize: g.target - nodes, NewSize: g.target, MaxSize: g.maxSize}
}
