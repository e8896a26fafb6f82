package change

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// Input returns a copy with the changes that are to storage, devices and the set of groups.
func Input(input decision.Input, changes []Change) decision.Input {
	for _, c := range changes {
		if c.EditsInput() {
			input.NodeGroups = slices.Clone(input.NodeGroups)
			input.NodeGroupInfos = maps.Clone(input.NodeGroupInfos)
			actions[c.Action].input(&input, c)
		}
	}
	return input
}

// splitByZone leaves the group its id and its upcoming nodes, in the first of the zones.
func splitByZone(input *decision.Input, c Change) {
	zoneOf := map[string]string{}
	for _, node := range input.Cluster.Nodes {
		zoneOf[node.Name] = node.Labels[v1.LabelTopologyZone]
	}
	at := slices.IndexFunc(input.NodeGroups, func(group decision.NodeGroup) bool { return group.Id() == c.NodeGroup })
	size, _ := input.NodeGroups[at].TargetSize() // It has answered before.
	rest := input.NodeGroupInfos[c.NodeGroup]
	for _, zone := range strings.Split(c.Value, ", ")[1:] {
		id := c.NodeGroup + "-" + zone
		part := rest
		for slices.ContainsFunc(input.NodeGroups, func(other decision.NodeGroup) bool { return other.Id() == id }) {
			id += "-new"
		}
		part.Template = nil
		part.Members = slices.DeleteFunc(slices.Clone(rest.Members), func(name string) bool { return zoneOf[name] != zone })
		rest.Members = slices.DeleteFunc(slices.Clone(rest.Members), func(name string) bool { return zoneOf[name] == zone })
		input.NodeGroups = append(input.NodeGroups, decision.NewNodeGroup(id, 0, c.To, len(part.Members)))
		input.NodeGroupInfos[id] = part
		size -= len(part.Members)
	}
	input.NodeGroups[at] = decision.NewNodeGroup(c.NodeGroup, 0, c.To, max(0, size))
	input.NodeGroupInfos[c.NodeGroup] = rest
}

func declareDevices(input *decision.Input, c Change) {
	slice := &resourceapi.ResourceSlice{Spec: resourceapi.ResourceSliceSpec{
		Driver: c.Key, NodeName: &c.NodeGroup, Pool: resourceapi.ResourcePool{Name: c.NodeGroup, ResourceSliceCount: 1},
	}}
	slice.Name = c.Key
	for i := range c.To {
		slice.Spec.Devices = append(slice.Spec.Devices, resourceapi.Device{Name: "device-" + strconv.Itoa(i)})
	}
	addSlice(input, c.NodeGroup, slice)
}

func copyDevices(input *decision.Input, c Change) {
	for _, slice := range input.Cluster.ResourceSlices {
		if ptr.Deref(slice.Spec.NodeName, "") == c.Key {
			addSlice(input, c.NodeGroup, slice)
		}
	}
}

func addSlice(input *decision.Input, group string, slice *resourceapi.ResourceSlice) {
	if info := input.NodeGroupInfos[group]; info.Template != nil {
		info.Template = new(*info.Template)
		info.Template.ResourceSlices = append(slices.Clip(info.Template.ResourceSlices), slice)
		input.NodeGroupInfos[group] = info
	}
}

func delayBinding(input *decision.Input, c Change) {
	editEach(&input.Cluster.StorageClasses, func(class *storagev1.StorageClass) bool { return class.Name == c.Key }, func(class *storagev1.StorageClass) {
		class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer)
	})
}

func addStorageClass(input *decision.Input, c Change) {
	for _, class := range input.Cluster.StorageClasses {
		if class.Name == c.Value {
			added := *class
			input.Cluster.StorageClasses = append(slices.Clip(input.Cluster.StorageClasses), &added)
			added.Name = c.Key
		}
	}
}

func setStorageClass(input *decision.Input, c Change) {
	editEach(&input.Cluster.PersistentVolumeClaims, func(claim *v1.PersistentVolumeClaim) bool {
		return claim.Namespace == c.Namespace && claim.Spec.VolumeName == "" && claim.Spec.StorageClassName == nil
	}, func(claim *v1.PersistentVolumeClaim) { claim.Spec.StorageClassName = &c.Value })
}

func unselectNode(input *decision.Input, c Change) {
	editEach(&input.Cluster.PersistentVolumeClaims, func(claim *v1.PersistentVolumeClaim) bool {
		return claim.Namespace == c.Namespace && claim.Name == c.Key
	}, func(claim *v1.PersistentVolumeClaim) {
		claim.Annotations = maps.Clone(claim.Annotations)
		delete(claim.Annotations, volume.AnnSelectedNode)
	})
}

// editEach replaces a list with one that has shallow, changed copies of the chosen objects.
func editEach[T any](list *[]*T, chosen func(*T) bool, change func(*T)) {
	*list = slices.Clone(*list)
	for i, object := range *list {
		if chosen(object) {
			(*list)[i] = new(*object)
			change((*list)[i])
		}
	}
}
