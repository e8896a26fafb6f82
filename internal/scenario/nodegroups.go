package scenario

import (
	"cmp"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcedefaults "k8s.io/kubernetes/pkg/apis/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/apis"
	"github.com/scaleupsim/scaleupsim/internal/objects"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

var poolLabels = []string{
	"eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool", "agentpool", "kops.k8s.io/instancegroup",
}

func (s *Scenario) readNodeGroups(store *objects.Store) error {
	s.Input.NodeGroupInfos = map[string]orchestrator.NodeGroupInfo{}
	claimed, nodes := map[*v1.Node]string{}, len(s.Input.Cluster.Nodes)
	for group, entry := range objects.Each[*apis.NodeGroup](store) {
		spec := &group.Spec
		info := orchestrator.NodeGroupInfo{
			Template: templateOf(group), State: orchestrator.NodeGroupState(spec.State), ZeroOrMax: spec.ZeroOrMax, PricePerHour: spec.PricePerHour,
		}
		isMember := s.membership(group)
		for _, node := range s.Input.Cluster.Nodes {
			if !isMember(node) {
				continue
			}
			if first := claimed[node]; first != "" {
				s.Warnings.Add("shared by "+group.Name, entry.Problemf("", "node %s stays in %s, which selects it too", node.Name, first).Error())
				continue
			}
			claimed[node], info.Members = group.Name, append(info.Members, node.Name)
		}
		target := int(ptr.Deref(spec.TargetSize, int32(len(info.Members))))
		if nodes += max(0, target-len(info.Members)); nodes > objects.MaxNodes {
			return entry.Problemf("spec.targetSize", "%d takes the input past the limit of %d nodes", target, objects.MaxNodes)
		}
		s.Input.NodeGroups = append(s.Input.NodeGroups, orchestrator.NewNodeGroup(group.Name, int(spec.MinSize), int(*spec.MaxSize), target))
		s.Input.NodeGroupInfos[group.Name] = info
	}
	return nil
}

func (s *Scenario) membership(group *apis.NodeGroup) func(*v1.Node) bool {
	if len(group.Spec.NodeSelector) > 0 {
		selector := labels.ValidatedSetSelector(group.Spec.NodeSelector)
		return func(node *v1.Node) bool { return selector.Matches(labels.Set(node.Labels)) }
	}
	keys := slices.Concat(s.NodeGroupLabels, poolLabels)
	return func(node *v1.Node) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return node.Labels[key] == group.Name })
	}
}

func templateOf(group *apis.NodeGroup) *simulator.Template {
	declared := group.Spec.Template
	if declared == nil {
		return nil
	}
	node := &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: group.Name, Labels: declared.Labels},
		Spec:       v1.NodeSpec{Taints: declared.Taints},
		Status:     v1.NodeStatus{Capacity: declared.Capacity, Allocatable: declared.Allocatable},
	}
	objects.DefaultNode(node)
	template := &simulator.Template{Node: node}
	poolSizes := map[[2]string]int64{}
	for i, spec := range declared.ResourceSlices {
		slice := &resourceapi.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(i)}, Spec: *spec.DeepCopy()}
		slice.Spec.NodeName, slice.Spec.NodeSelector, slice.Spec.AllNodes, slice.Spec.PerDeviceNodeSelection = &node.Name, nil, nil, nil
		slice.Spec.Pool = resourceapi.ResourcePool{Name: cmp.Or(spec.Pool.Name, "pool")}
		resourcedefaults.SetObjectDefaults_ResourceSlice(slice)
		poolSizes[[2]string{spec.Driver, slice.Spec.Pool.Name}]++
		template.ResourceSlices = append(template.ResourceSlices, slice)
	}
	for _, slice := range template.ResourceSlices {
		slice.Spec.Pool.ResourceSliceCount = poolSizes[[2]string{slice.Spec.Driver, slice.Spec.Pool.Name}]
	}
	return template
}
