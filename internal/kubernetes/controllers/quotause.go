package controllers

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// quotaUse is what the input's pods take of the quotas, once their workloads have shrunk or rolled.
type quotaUse struct {
	namespaces map[string]*namespace
	pods       map[*workload][]*v1.Pod
}

// newQuotaUse leaves the quotas of all other namespaces unused.
func (ws *Workloads) newQuotaUse(charged sets.Set[string]) *quotaUse {
	use := &quotaUse{namespaces: ws.newNamespaces(), pods: map[*workload][]*v1.Pod{}}
	if len(charged) == 0 {
		return use
	}
	for pod := range objects.Each[*v1.Pod](ws.store) {
		ns := use.namespaces[pod.Namespace]
		if ns == nil || !charged.Has(pod.Namespace) || pod.DeletionTimestamp != nil {
			continue
		}
		w := ws.workloadOfPod(pod)
		if w == nil || kube.Finished(pod) {
			ns.quotas.Charge(pod)
			continue
		}
		if w.kind != "DaemonSet" && !w.keepsSurplus && len(use.pods[w]) >= w.replicas {
			continue
		}
		if w.rolls() && w.model != nil && slices.Contains(w.oldRevisions, revisionOf(pod)) {
			pod = w.model.pod
		}
		use.pods[w] = append(use.pods[w], pod)
		ns.quotas.Charge(pod)
	}
	return use
}

// withoutOnePodOf returns a copy of the quotas of the workload's namespace.
func (u *quotaUse) withoutOnePodOf(w *workload) apiserver.Quotas {
	ns := u.namespaces[w.namespace]
	if ns == nil {
		return nil
	}
	var quotas apiserver.Quotas
	if len(u.pods[w]) == 0 { // It has no pod to replace, or nothing is charged.
		for _, quota := range ns.quotas {
			quotas.Add(quota)
		}
		return quotas
	}
	quotas = ns.quotas.Clone()
	quotas.Release(u.pods[w][0])
	return quotas
}

// workloadOfPod is nil if the pod's controller is not in the input.
func (ws *Workloads) workloadOfPod(pod *v1.Pod) *workload {
	if w := ws.byPod[kube.NameOf(pod)]; w != nil {
		return w
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return ws.workloadOf(pod.Namespace, owner)
	}
	return nil
}
