package fingerprint

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Pod appends everything that the in-tree Filter plugins read from a pod,
// whether it is the one being scheduled or a neighbour.
func Pod(buf []byte, pod *v1.Pod) []byte { return Unlabelled(Labels(buf, pod.Labels, ""), pod) }

// Unlabelled is Pod without the labels.
func Unlabelled(buf []byte, pod *v1.Pod) []byte {
	spec := &pod.Spec
	buf = String(buf, pod.Namespace)
	buf = Bool(buf, pod.DeletionTimestamp != nil)
	buf = Int(buf, int(ptr.Deref(spec.Priority, 0)))
	buf = NodeConstraints(buf, spec)
	buf = Message(buf, spec.Affinity)
	buf = List(buf, spec.TopologySpreadConstraints)
	buf = List(buf, spec.ResourceClaims)
	buf = Message(buf, spec.SchedulingGroup)
	buf = Bool(buf, spec.HostNetwork)
	buf = Bool(buf, ptr.Deref(spec.HostUsers, true))
	buf = Containers(buf, pod)
	for i := range spec.Volumes {
		if volume := &spec.Volumes[i]; kube.AffectsScheduling(volume) {
			buf = Message(append(buf, 'v'), volume)
		}
	}
	return append(buf, 0)
}

// Containers appends what a pod takes of a node: its requests and host ports.
func Containers(buf []byte, pod *v1.Pod) []byte {
	spec := &pod.Spec
	buf = resources(buf, spec.Overhead)
	buf = Message(buf, spec.Resources)
	buf = containers(buf, spec.InitContainers)
	buf = containers(buf, spec.Containers)
	if kube.ReportsResources(pod) {
		buf = Message(append(buf, 's'), &pod.Status)
	}
	return buf
}

// NodeConstraints appends what a pod asks of a node's name, labels and taints.
func NodeConstraints(buf []byte, spec *v1.PodSpec) []byte {
	buf = String(buf, spec.NodeName)
	buf = Labels(buf, spec.NodeSelector, "")
	required := kube.RequiredNodeAffinity(spec)
	buf = Message(Bool(buf, required != nil), required)
	return List(buf, spec.Tolerations)
}

func containers(buf []byte, list []v1.Container) []byte {
	buf = Int(buf, len(list))
	for i := range list {
		container := &list[i]
		buf = resources(buf, container.Resources.Requests)
		buf = String(buf, string(ptr.Deref(container.RestartPolicy, "")))
		buf = List(buf, container.RestartPolicyRules)
		for j := range container.Ports {
			if port := &container.Ports[j]; port.HostPort > 0 {
				buf = Message(append(buf, 'p'), port)
			}
		}
		for j := range container.VolumeMounts {
			if kube.HasBindOptions(&container.VolumeMounts[j]) {
				buf = append(buf, 'b')
			}
		}
		buf = append(buf, 0)
	}
	return buf
}

// Spec appends a pod's whole spec, less what differs between the replicas of one controller.
// It also leaves out a local volume that nothing mounts, which is how loading keeps one for scale-down.
func Spec(buf []byte, pod *v1.Pod) []byte {
	spec := pod.Spec.DeepCopy()
	spec.Hostname = ""
	projected := map[string]bool{}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(volume v1.Volume) bool {
		projected[volume.Name] = volume.Projected != nil
		return volume.Projected != nil || kube.IsLocalVolume(&volume) && !isMounted(spec, volume.Name)
	})
	for container := range kube.Containers(spec) {
		container.Env = nil
		container.VolumeMounts = slices.DeleteFunc(container.VolumeMounts, func(mount v1.VolumeMount) bool {
			return projected[mount.Name]
		})
	}
	return Message(buf, spec)
}

func isMounted(spec *v1.PodSpec, volume string) bool {
	for container := range kube.Containers(spec) {
		if slices.ContainsFunc(container.VolumeMounts, func(mount v1.VolumeMount) bool { return mount.Name == volume }) {
			return true
		}
	}
	return false
}
