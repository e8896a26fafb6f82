package simulator

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"
)

// Add puts objects into the cluster, in place of any of the same name. A node
// keeps its pods, and a bound volume claim is not replaced by an unbound one
// with no owner. Pods may be bound or pending.
func (b *Binder) Add(objects Cluster) {
	b.revision++
	store := b.objects
	// These are seldom added, and can change any verdict.
	for _, class := range objects.DeviceClasses {
		put(store, &store.DeviceClasses, class)
		b.state = nil
	}
	if slices.Contains([]bool{
		publish(store, &store.Namespaces, objects.Namespaces...),
		publish(store, &store.PersistentVolumes, objects.PersistentVolumes...),
		publish(store, &store.StorageClasses, objects.StorageClasses...),
		publish(store, &store.CSIDrivers, objects.CSIDrivers...),
		publish(store, &store.CSIStorageCapacities, objects.CSIStorageCapacities...),
		publish(store, &store.VolumeAttachments, objects.VolumeAttachments...),
	}, true) {
		b.state = nil
	}
	// These select the pods of default spread constraints.
	if slices.Contains([]bool{
		publish(store, &store.Services, objects.Services...),
		publish(store, &store.ReplicaSets, objects.ReplicaSets...),
		publish(store, &store.StatefulSets, objects.StatefulSets...),
	}, true) && b.state != nil {
		clear(b.state.scorers)
	}
	for _, csiNode := range objects.CSINodes {
		publish(store, &store.CSINodes, csiNode)
		b.reopen(csiNode.Name)
	}
	for _, slice := range objects.ResourceSlices {
		b.addSlice(slice)
	}
	for _, claim := range objects.ResourceClaims {
		if b.setDeviceClaim(claim) {
			b.state = nil // Queues are keyed by what claims ask for.
		}
	}
	for _, claim := range objects.PersistentVolumeClaims {
		old := find(store, &store.PersistentVolumeClaims, nameOf(claim))
		if old == nil || old.Spec.VolumeName == "" || claim.Spec.VolumeName != "" || len(claim.OwnerReferences) > 0 {
			b.setVolumeClaim(claim)
		}
	}
	for _, node := range objects.Nodes {
		b.addNode(node)
	}
	b.addPods(objects.Pods)
}

// Remove takes out pods, bound or pending, and nodes with their pods and resource
// slices. It goes by name, and ignores unknown names and other kinds. A device
// claim that no bound pod uses any more loses its devices; volume claims stay bound.
func (b *Binder) Remove(objects Cluster) {
	b.revision++
	if len(objects.Nodes) > 0 {
		b.removeNodes(objects.Nodes)
	}
	for _, pod := range objects.Pods {
		if p := b.podsByName[nameOf(pod)]; p != nil {
			b.removePod(p)
		}
	}
}

func (b *Binder) removeNodes(nodes []*v1.Node) {
	gone := map[string]bool{}
	for _, node := range nodes {
		if n := b.nodesByName[node.Name]; n != nil {
			b.state = nil
			n.object = nil
			gone[node.Name] = true
			for len(n.pods) > 0 {
				b.removePod(n.pods[0])
			}
			delete(b.nodesByName, node.Name)
		}
	}
	b.nodes = slices.DeleteFunc(b.nodes, func(n *binderNode) bool { return n.object == nil })
	for i, n := range b.nodes {
		n.index = i
	}
	list := &b.objects.ResourceSlices
	*list = slices.DeleteFunc(*list, func(slice *resourceapi.ResourceSlice) bool { return gone[ptr.Deref(slice.Spec.NodeName, "")] })
	delete(b.objects.positions, list)
}

func (b *Binder) addSlice(slice *resourceapi.ResourceSlice) {
	if put(b.objects, &b.objects.ResourceSlices, slice) || b.state == nil {
		b.state = nil
		return
	}
	devices := b.state.base.devices
	wasNodeLocal := devices.nodeLocal
	devices.addSlice(slice)
	b.reopen(ptr.Deref(slice.Spec.NodeName, ""))
	if devices.nodeLocal != wasNodeLocal {
		b.state = nil
	}
}

// reopen has the pods that failed on a node try it again.
func (b *Binder) reopen(nodeName string) {
	if n := b.nodesByName[nodeName]; b.state != nil && n != nil && n.object != nil {
		b.state.reopen(n.index)
	}
}
