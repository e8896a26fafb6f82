package scheduler

import (
	"maps"
	"strconv"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The Cluster Autoscaler puts this label on every node that it imagines.
const templateNodeLabel = "cluster-autoscaler.kubernetes.io/template-node"

// Template is a new node of a node group. Each copy gets its own name, hostname
// label and device pools. A Template must not change once a Snapshot has seen it.
type Template struct {
	Node *v1.Node
	// Pods are there from the start: DaemonSet and mirror pods.
	Pods []*v1.Pod
	// ResourceSlices are the node's own devices.
	ResourceSlices []*resourceapi.ResourceSlice
	// ResourceClaims are the allocated claims by which Pods hold some of those devices.
	ResourceClaims []*resourceapi.ResourceClaim
	// CSINode has the node's CSI drivers and their attach limits. Without it, a copy has no limit.
	CSINode *storagev1.CSINode
}

// copyName names the copy that stands at this index of a snapshot.
func (t *Template) copyName(index int) string { return t.Node.Name + "-new-" + strconv.Itoa(index) }

func (t *Template) node(name string) *v1.Node {
	node := *t.Node
	node.Name = name
	node.UID = types.UID(name)
	node.Labels = make(map[string]string, len(t.Node.Labels)+2)
	maps.Copy(node.Labels, t.Node.Labels)
	node.Labels[v1.LabelHostname] = name
	node.Labels[templateNodeLabel] = "true"
	return &node
}

func (t *Template) pods(nodeName string) []*v1.Pod {
	pods := make([]*v1.Pod, len(t.Pods))
	for i, original := range t.Pods {
		pod := *original
		pod.UID = types.UID(nodeName + "/" + strconv.Itoa(i))
		pod.Spec.NodeName = nodeName
		pods[i] = &pod
	}
	return pods
}

func (t *Template) devices(nodeName string) nodeDevices {
	var devices nodeDevices
	own := map[poolID]bool{}
	for _, original := range t.ResourceSlices {
		own[poolOf(original)] = true
		slice := *original
		slice.Name = nodeName + "-" + strconv.Itoa(len(devices.slices)) + "-" + slice.Name
		slice.Spec.NodeName = &nodeName
		slice.Spec.Pool.Name = nodeName + "/" + slice.Spec.Pool.Name
		devices.slices = append(devices.slices, &slice)
	}
	for _, claim := range t.ResourceClaims {
		for _, result := range allocationOf(claim) {
			if own[poolID{result.Driver, result.Pool}] {
				result.Pool = nodeName + "/" + result.Pool
				devices.held = append(devices.held, result)
			}
		}
	}
	return devices
}
