package timeline

import (
	"maps"
	"path"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// addNode adds a ready node of the group's real shape, with a pod of every DaemonSet that matches it.
func (s *Simulation) addNode(a arrival) {
	g := a.group
	node := g.readied(g.shape.Node)
	if a.zone != "" {
		node = kube.MovedTo(a.zone, node)
	}
	node.ObjectMeta = metav1.ObjectMeta{Name: s.names.next(g.given.ID), Labels: maps.Clone(node.Labels), Annotations: node.Annotations}
	node.UID = types.UID(node.Name)
	node.Spec.Unschedulable = false
	node.Labels[v1.LabelHostname] = node.Name
	g.add(arrivedNode{name: node.Name, added: a.added, zoneIsSure: a.zone != ""})

	s.cluster.Nodes.Put(node)
	objects := s.plane.controllers.DaemonPodsFor(node)
	daemons := objects.Pods
	objects.Pods = nil
	copyDevices(&objects, g.shape, node.Name)
	for _, pod := range g.shape.Pods { // Static pods, and those of DaemonSets that are not in the input.
		if !slices.ContainsFunc(s.history.Input.DaemonSets, func(set *appsv1.DaemonSet) bool { return decision.OwnedBy(set)(pod) }) {
			copyPod(&objects, g.shape, pod, node.Name)
		}
	}
	g.copyCSINode(&objects, node.Name)
	objects.Pods = append(objects.Pods, startDaemons(node, objects.Pods, daemons)...)
	s.cluster.Add(objects)
}

// finishStarting makes a node ready, and gives it the devices of the drivers that have published none for it yet.
func (s *Simulation) finishStarting(g *nodeGroup, node *v1.Node) {
	node = g.readied(node)
	if slices.ContainsFunc(s.drains, func(d *drain) bool { return d.node.Name == node.Name }) {
		node = cordoned(node)
	}
	s.cluster.Nodes.Put(node)
	objects := s.plane.controllers.DaemonPodsFor(node) // Its start-up taints may have kept DaemonSets off.
	objects.Pods = startDaemons(node, s.cluster.PodsOn(node.Name), objects.Pods)
	copyDevices(&objects, g.shape, node.Name)
	g.copyCSINode(&objects, node.Name)
	objects.ResourceSlices = slices.DeleteFunc(objects.ResourceSlices, func(slice *resourceapi.ResourceSlice) bool {
		return slices.ContainsFunc(s.cluster.SlicesOn(node.Name), func(given *resourceapi.ResourceSlice) bool {
			return given.Spec.Driver == slice.Spec.Driver
		})
	})
	s.cluster.Add(objects)
}

func (g *nodeGroup) copyCSINode(objects *kube.Cluster, node string) {
	if g.csiNode != nil {
		csiNode := *g.csiNode
		objects.CSINodes = append(objects.CSINodes, &csiNode)
		csiNode.Name = node
	}
}

// readied returns a copy of a node as it is once it has started.
func (g *nodeGroup) readied(starting *v1.Node) *v1.Node {
	node := *starting
	shape := g.shape.Node
	node.Spec.Taints = shape.Spec.Taints
	node.Status.Conditions = nil
	node.Status.Capacity = shape.Status.Capacity
	node.Status.Allocatable = shape.Status.Allocatable
	return &node
}

// nodeNames names new nodes.
type nodeNames struct {
	taken map[string]bool
	last  int
}

func newNodeNames(given *kube.Cluster) nodeNames {
	taken := make(map[string]bool, len(given.Nodes))
	for _, node := range given.Nodes {
		taken[node.Name] = true
	}
	for _, pod := range given.Pods { // A new node must not inherit the pods of one that the input lacks.
		taken[kube.NodeOf(pod)] = true
	}
	return nodeNames{taken: taken}
}

func (n *nodeNames) next(group string) string {
	for {
		n.last++
		if name := path.Base(group) + "-new-" + strconv.Itoa(n.last); !n.taken[name] {
			return name
		}
	}
}

// startDaemons binds a new node's DaemonSet pods before any other pod can take their room.
// It leaves to the scheduler those that need a claim or do not fit.
func startDaemons(node *v1.Node, present, daemons []*v1.Pod) []*v1.Pod {
	if len(daemons) == 0 {
		return nil
	}
	info := framework.NewNodeInfo(present...)
	info.SetNode(node)
	for i, pod := range daemons {
		if len(pod.Spec.ResourceClaims) == 0 && !kube.HasSchedulingVolume(&pod.Spec) && kube.HasRoom(info, pod) {
			daemons[i] = new(*pod)
			daemons[i].Spec.NodeName = node.Name
			info.AddPod(daemons[i])
		}
	}
	return daemons
}

// copyDevices gives the node pools of its own.
func copyDevices(objects *kube.Cluster, shape *scheduler.Template, node string) {
	for i, original := range shape.ResourceSlices {
		slice := *original
		slice.Name = node + "-" + strconv.Itoa(i)
		slice.Spec.NodeName = &node
		slice.Spec.Pool.Name = node + "/" + slice.Spec.Pool.Name
		objects.ResourceSlices = append(objects.ResourceSlices, &slice)
	}
}

// copyPod also copies the claims by which the pod holds the node's devices.
func copyPod(objects *kube.Cluster, shape *scheduler.Template, original *v1.Pod, node string) {
	pod := *original
	pod.Name += "-" + node
	pod.Spec.NodeName = node
	pod.UID = types.UID(kube.Key(&pod))
	pod.Status.ResourceClaimStatuses = slices.Clone(pod.Status.ResourceClaimStatuses)
	objects.Pods = append(objects.Pods, &pod)
	for i, status := range pod.Status.ResourceClaimStatuses {
		at := slices.IndexFunc(shape.ResourceClaims, func(claim *resourceapi.ResourceClaim) bool {
			return claim.Namespace == pod.Namespace && claim.Name == ptr.Deref(status.ResourceClaimName, "") && claim.Status.Allocation != nil
		})
		if at < 0 {
			continue
		}
		claim := shape.ResourceClaims[at].DeepCopy()
		claim.Name += "-" + node
		claim.UID += types.UID(node)
		claim.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(&pod, v1.SchemeGroupVersion.WithKind("Pod"))}
		for j, result := range claim.Status.Allocation.Devices.Results {
			claim.Status.Allocation.Devices.Results[j].Pool = node + "/" + result.Pool
		}
		pod.Status.ResourceClaimStatuses[i].ResourceClaimName = &claim.Name
		objects.ResourceClaims = append(objects.ResourceClaims, claim)
	}
}
