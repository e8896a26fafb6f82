package explain

import (
	"sync"

	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// loop is a record, with indexes into what it saw.
type loop struct {
	record   *decision.Record
	groups   map[string]*decision.Group
	newNodes map[string]func() *NewNode

	namespaces     index[*v1.Namespace]
	volumes        index[*v1.PersistentVolume]
	volumeClaims   index[*v1.PersistentVolumeClaim]
	storageClasses index[*storagev1.StorageClass]
	csiNodes       index[*storagev1.CSINode]
	deviceClaims   index[*resourceapi.ResourceClaim]
	deviceClasses  index[*resourceapi.DeviceClass]

	// boundPods are indexed only if an obstacle involves other pods.
	boundPods func() *boundPods
	// expendablePods have a node, and the autoscaler does not see them there.
	expendablePods func() []*v1.Pod
	// nodeWithDriver names, by device driver, a node of the input that has its devices.
	nodeWithDriver func() map[string]string
}

// newLoop takes from the first loop where each template came from, since later ones copy nodes that do not exist yet.
func newLoop(record *decision.Record, history *timeline.History) *loop {
	first := history.First
	cluster := record.Cluster.Objects()
	l := &loop{
		record: record, groups: map[string]*decision.Group{}, newNodes: map[string]func() *NewNode{},
		namespaces:     indexOf(cluster.Namespaces),
		volumes:        indexOf(cluster.PersistentVolumes),
		volumeClaims:   indexOf(cluster.PersistentVolumeClaims),
		storageClasses: indexOf(cluster.StorageClasses),
		csiNodes:       indexOf(cluster.CSINodes),
		deviceClaims:   indexOf(cluster.ResourceClaims),
		deviceClasses:  indexOf(cluster.DeviceClasses),
		boundPods:      sync.OnceValue(func() *boundPods { return indexBoundPods(record.Snapshot) }),
		expendablePods: sync.OnceValue(func() []*v1.Pod { return boundExpendablePods(record) }),
		nodeWithDriver: sync.OnceValue(func() map[string]string { return nodesByDriver(first.Cluster.ResourceSlices.All()) }),
	}
	for i, group := range record.Groups {
		l.groups[group.ID] = group
		l.newNodes[group.ID] = sync.OnceValue(func() (node *NewNode) {
			if group.Template != nil {
				node = describeNewNode(first.Groups[i], group.Template)
				node.otherTypes = history.Source().Mixes[group.ID].OtherTypes
			}
			if group.RealNode != nil {
				node.arriving = describeNewNode(first.Groups[i], group.RealNode)
			}
			return node
		})
	}
	return l
}

// newNode is nil for a group without a template.
func (l *loop) newNode(group string) *NewNode {
	if describe := l.newNodes[group]; describe != nil {
		return describe()
	}
	return nil
}

type index[T metav1.Object] map[types.NamespacedName]T

func indexOf[T metav1.Object](objects []T) index[T] {
	byName := make(index[T], len(objects))
	for _, object := range objects {
		byName[types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}] = object
	}
	return byName
}

func (i index[T]) get(namespace, name string) T {
	return i[types.NamespacedName{Namespace: namespace, Name: name}]
}

// pendingPod is a pod in one loop, with what is worked out once for all node groups.
type pendingPod struct {
	*v1.Pod
	loop     *loop
	requests v1.ResourceList

	resources func() []noderesources.InsufficientResource
	selector  func() []requirement
	affinity  func() terms
	spreads   func() []spread
	podTerms  func() []podTerm
}

func (l *loop) pendingPod(pod *v1.Pod) *pendingPod {
	p := &pendingPod{Pod: pod, loop: l, requests: kube.Requests(pod)}
	p.selector = sync.OnceValue(func() []requirement { return selectorRequirements(pod.Spec.NodeSelector) })
	p.affinity = sync.OnceValue(func() terms { return termsOf(kube.RequiredNodeAffinity(&pod.Spec)) })
	p.resources = sync.OnceValue(p.listResources)
	p.spreads = sync.OnceValue(p.countSpreads)
	p.podTerms = sync.OnceValue(p.findPodTerms)
	return p
}
