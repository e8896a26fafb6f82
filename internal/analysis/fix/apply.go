package fix

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// changedInput has the changes to nodes and groups. It copies whatever it changes.
func (s *search) changedInput(changes []change.Change) decision.Input {
	input := s.history.Input
	input.NodeGroups = slices.Clone(input.NodeGroups)
	input.NodeGroupInfos = map[string]decision.NodeGroupInfo{}
	maps.Copy(input.NodeGroupInfos, s.history.Input.NodeGroupInfos)
	if at := slices.IndexFunc(changes, change.Change.EditsNode); at >= 0 {
		changeNodes(&input, s.givenGroup(changes[at].NodeGroup), changes)
	}
	for _, c := range changes {
		switch group := s.givenGroup(c.NodeGroup); c.Action {
		case change.EndBackoff, change.RestoreHealth:
			info := input.NodeGroupInfos[group.ID]
			info.State = decision.StateReady
			input.NodeGroupInfos[group.ID] = info
		case change.RaiseMaxSize:
			at := slices.Index(s.history.Groups, group)
			size, _ := input.NodeGroups[at].TargetSize() // It has answered before.
			input.NodeGroups[at] = decision.Resize(group.Source, c.To, size)
		}
	}
	return change.Input(input, changes)
}

// givenGroup is nil for the empty id.
func (s *search) givenGroup(id string) *decision.Group {
	if at := slices.IndexFunc(s.history.Groups, func(group *decision.Group) bool { return group.ID == id }); at >= 0 {
		return s.history.Groups[at]
	}
	return nil
}

// podEdit changes the stuck pods, those that schedule alike, and their replicas, as editing their manifests would.
func podEdit(stuck *stuckPods, changes []change.Change) func(*v1.Pod) *v1.Pod {
	if !slices.ContainsFunc(changes, change.Change.EditsPod) {
		return nil
	}
	alike := map[string]bool{}
	replicaKeys := map[string]string{}
	for i, pod := range stuck.pods {
		alike[string(fingerprint.Pod(nil, pod))] = true
		if workload := stuck.workloads[i]; replicaKeys[workload] == "" {
			replicaKeys[workload] = explain.ReplicaKey(pod)
		}
	}
	isReplica := func(pod *v1.Pod) bool {
		key, isStuck := replicaKeys[kube.Workload(pod)]
		return isStuck && explain.ReplicaKey(pod) == key
	}
	var key []byte
	return func(pod *v1.Pod) *v1.Pod {
		key = fingerprint.Pod(key[:0], pod)
		if alike[string(key)] || len(pod.OwnerReferences) > 0 && isReplica(pod) {
			return change.Pod(pod, changes)
		}
		return pod
	}
}

// changeNodes changes whatever the group's template comes from, or makes a new group from it.
func changeNodes(input *decision.Input, group *decision.Group, changes []change.Change) {
	info := group.Info
	if info.RealNode != nil { // To declare a resource gives the node no more of it.
		given := info.RealNode.Node
		info.RealNode = new(*info.RealNode)
		info.RealNode.Node = change.Node(given, changes)
		maps.Copy(info.RealNode.Node.Status.Allocatable, given.Status.Allocatable)
	}
	switch {
	case addsGroup(changes):
		id := group.ID + "-new"
		template := *group.Template
		for slices.ContainsFunc(input.NodeGroups, func(other decision.NodeGroup) bool { return other.Id() == id }) {
			id += "-new"
		}
		template.Node = change.Node(template.Node, changes)
		input.NodeGroups = append(input.NodeGroups, decision.NewNodeGroup(id, 0, group.MaxSize, 0))
		input.NodeGroupInfos[id] = decision.NodeGroupInfo{Template: &template, RealNode: info.RealNode, PricePerHour: group.Info.PricePerHour}
	case group.TemplateSource == decision.TemplateDeclared:
		template := *info.Template
		info.Template = &template
		template.Node = change.Node(template.Node, changes)
		input.NodeGroupInfos[group.ID] = info
	default:
		input.NodeGroupInfos[group.ID] = info
		input.Cluster.Nodes = slices.Clone(input.Cluster.Nodes)
		for i, node := range input.Cluster.Nodes {
			if slices.Contains(group.Members, node) {
				input.Cluster.Nodes[i] = change.Node(node, changes)
			}
		}
	}
}
