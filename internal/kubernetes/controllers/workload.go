package controllers

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// workload is a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job, or a pod set of another kind.
// For a controller that is not in the input it has only its key and position.
type workload struct {
	objectKey
	// origin is the input's object. It differs from entry for a pod set, and for the Job of a CronJob.
	entry, origin *objects.Entry
	template      *v1.PodTemplateSpec
	// position is how many pods come before it in the input.
	position int
	// replicas is how many pods it wants. A DaemonSet goes by the nodes instead.
	replicas int
	// keepsSurplus means that it deletes no pod for having more than that.
	keepsSurplus bool
	// completionsLeft is how many more of a Job's pods have to succeed.
	completionsLeft int
	// everyNode marks a new or changed DaemonSet, which wants a pod on each existing node that it matches.
	everyNode bool
	isPodSet  bool
	// set is nil unless it is a pod set.
	set *podSet
	// replicaSets are a Deployment's, in the input.
	replicaSets []*appsv1.ReplicaSet
	revisions
	// oldShare, unless zero, is how many old pods a Deployment wants once a change of replicas has been shared out.
	oldShare int
	starts   startEvidence
	// model is its admitted pod, if Load could tell that pods will be made.
	model *model
	// dormancy is empty unless its template makes no pod today. It then says when it will.
	dormancy string
}

func newWorkload(kind string, entry *objects.Entry, position int) *workload {
	return &workload{
		objectKey: objectKey{kind, entry.Object.GetNamespace(), entry.Object.GetName()},
		entry:     entry, origin: entry, template: objects.TemplateOf(entry.Object), position: position,
	}
}

func (w *workload) String() string { return w.namespace + "/" + w.name }

// object is nil for a controller that is not in the input.
func (w *workload) object() metav1.Object {
	if w.entry == nil {
		return nil
	}
	return w.entry.Object
}

// runningPods sums up a workload's pods in the input.
type runningPods struct {
	active, succeeded int
	// unready are those that have a node, and are not ready.
	unready    []*v1.Pod
	byRevision map[string]int
	// newest has one pod of each revision.
	newest []*v1.Pod
}

func (l *loader) countPods() {
	l.running = make(map[*workload]*runningPods, len(l.list))
	for _, w := range l.list {
		l.running[w] = &runningPods{byRevision: map[string]int{}}
	}
	for pod := range objects.Each[*v1.Pod](l.store) {
		if pod.Status.Phase == v1.PodSucceeded && l.workloadOfPod(pod) != nil {
			l.running[l.workloadOfPod(pod)].succeeded++
		}
	}
	for _, pod := range l.cluster.Pods {
		w := l.workloadOfPod(pod)
		pods := l.running[w]
		if pods == nil || !isReplica(pod) && !l.isAwaited(pod) {
			continue
		}
		pods.active++
		pods.byRevision[revisionOf(pod)]++
		w.starts.add(pod)
		if slices.ContainsFunc(pod.Status.Conditions, objects.SaysUnready) {
			pods.unready = append(pods.unready, pod)
		}
		if at := slices.IndexFunc(pods.newest, func(other *v1.Pod) bool { return revisionOf(other) == revisionOf(pod) }); at < 0 {
			pods.newest = append(pods.newest, pod)
		} else if pods.newest[at].CreationTimestamp.Before(&pod.CreationTimestamp) {
			pods.newest[at] = pod
		}
	}
	for _, w := range l.list {
		slices.Sort(w.starts.times)
	}
}

// isReplica reports whether a pod counts for its controller. One that is being deleted
// counts only where the replacement needs its name or its node.
func isReplica(pod *v1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && !kube.IsMirror(pod) && (pod.DeletionTimestamp == nil || owner.Kind == "StatefulSet" || owner.Kind == "DaemonSet")
}

// isAwaited reports whether the pod's Job replaces only pods that have failed, and so not one that is still terminating.
func (ws *Workloads) isAwaited(pod *v1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || owner.Kind != "Job" {
		return false
	}
	entry := ws.store.Find(batchv1.GroupName, "Job", pod.Namespace, owner.Name)
	return entry != nil && ptr.Equal(entry.Object.(*batchv1.Job).Spec.PodReplacementPolicy, new(batchv1.Failed))
}

// missingPods is at most how many pods a workload makes, a rollout aside.
func (l *loader) missingPods(w *workload) int {
	switch {
	case w.object().GetDeletionTimestamp() != nil:
		return 0
	case w.everyNode:
		return max(0, len(l.cluster.Nodes)-l.running[w].active)
	}
	return max(0, w.replicas-l.running[w].active)
}

// replicasOf goes by the running pods for a manifest that gives no count, and has no live object to take it from.
func (l *loader) replicasOf(w *workload) int {
	pods := l.running[w]
	if w.kind == "DaemonSet" {
		return 0
	}
	if !w.entry.ReplicasOmitted {
		return int(*objects.ReplicasOf(w.object()))
	}
	return max(1, pods.active)
}
