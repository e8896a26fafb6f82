package nodegroups

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// nodeIndex spares each group a pass over the cluster.
type nodeIndex struct {
	byPool, byType map[string][]*v1.Node
	// pods has each node's static and DaemonSet pods.
	pods map[string][]*v1.Pod
	// lacksKubeProxy means that system pods run, and no kube-proxy among them.
	lacksKubeProxy bool
}

func (f *finder) indexNodes() *nodeIndex {
	index := &nodeIndex{byPool: map[string][]*v1.Node{}, byType: map[string][]*v1.Node{}, pods: map[string][]*v1.Pod{}}
	for _, node := range f.ownNodes {
		for _, pool := range f.poolsOf(node) {
			index.byPool[pool] = append(index.byPool[pool], node)
		}
		name := instances.Key(kube.InstanceType(node))
		index.byType[name] = append(index.byType[name], node)
	}
	system := false
	proxy := false
	for _, pod := range f.cluster.Pods {
		node := pod.Spec.NodeName
		if node == "" || pod.DeletionTimestamp != nil || kube.Finished(pod) {
			continue
		}
		if kube.StaysOnItsNode(pod) {
			index.pods[node] = append(index.pods[node], pod)
		}
		if pod.Namespace == metav1.NamespaceSystem {
			system = true
			proxy = proxy || strings.HasPrefix(pod.Name, "kube-proxy")
		}
	}
	index.lacksKubeProxy = system && !proxy
	return index
}

// matcher finds a node's group. It holds for the groups as they were when it was made.
type matcher struct {
	*finder
	// byPool has the groups that name a pool in their template's labels, or else in their id.
	byPool, byNodePrefix map[string][]*Group
}

func (f *finder) newMatcher() matcher {
	m := matcher{f, make(map[string][]*Group, len(f.groups)), map[string][]*Group{}}
	for _, group := range f.groups {
		pool := group.parsed.pool
		if template := group.Info.Template; template != nil {
			pool = first(append(f.poolsInLabels(template.Node), pool))
		}
		m.byPool[pool] = append(m.byPool[pool], group)
		if prefix := group.parsed.nodePrefix; prefix != "" {
			m.byNodePrefix[prefix] = append(m.byNodePrefix[prefix], group)
		}
	}
	return m
}
