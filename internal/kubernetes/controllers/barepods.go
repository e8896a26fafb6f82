package controllers

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// NewBarePods are the admitted pods that manifests add to a dump. Without a dump, a written pod is one that exists already.
func (ws *Workloads) NewBarePods() []*v1.Pod { return ws.newBarePods }

// checkNewBarePods finds those that the kubelet which they name has no room for.
func (l *loader) checkNewBarePods() {
	if !l.isDump {
		return
	}
	var present []*v1.Pod
	for _, pod := range l.cluster.Pods {
		if isNewBarePod(l.entryOf(pod)) {
			l.newBarePods = append(l.newBarePods, pod)
		} else {
			present = append(present, pod)
		}
	}
	if len(l.newBarePods) == 0 {
		return
	}
	l.checkNamedNodes(present)
}

func (l *loader) entryOf(pod *v1.Pod) *objects.Entry {
	return l.store.Find("", "Pod", pod.Namespace, pod.Name)
}

func isNewBarePod(entry *objects.Entry) bool {
	pod := entry.Object.(*v1.Pod)
	return !entry.Deployed().FromCluster && len(pod.OwnerReferences) == 0 && pod.Status.Phase == ""
}

func (l *loader) checkNamedNodes(present []*v1.Pod) {
	neighbours := map[string][]*v1.Pod{}
	for _, pod := range present {
		neighbours[pod.Spec.NodeName] = append(neighbours[pod.Spec.NodeName], pod)
	}
	admitted := kubelets{}
	for _, pod := range l.newBarePods {
		name := pod.Spec.NodeName
		node := l.store.Find("", "Node", "", name)
		if node == nil {
			continue
		}
		if !admitted.admit(pod, node.Object.(*v1.Node), func() []*v1.Pod { return neighbours[name] }) {
			l.diagnostics.Add(l.entryOf(pod).Diagnose(diag.NoRoom, "spec.nodeName", "the kubelet of %s would refuse it, for its requests or its selector", name))
		}
	}
}
