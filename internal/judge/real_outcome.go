//go:build live

package judge

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
	"k8s.io/utils/ptr"
)

// observe reads the workloads of a cluster at rest. It leaves out the pods on a node that counts as removed.
func observe(dumped, all objects, removedNode string) Outcome {
	outcome := newOutcome()
	for _, o := range all {
		if !slices.Contains(workloadKinds, kindOf(o)) {
			continue
		}
		w := outcome.workload(o.GetName())
		earlier := dumped.podsOf(o)
		for _, pod := range all.podsOf(o) {
			wasBound := slices.ContainsFunc(earlier, func(old *v1.Pod) bool { return old.UID == pod.UID && old.Spec.NodeName != "" })
			switch {
			case pod.Spec.NodeName == "":
				w.Stuck++
			case pod.Spec.NodeName == removedNode:
			case wasBound:
				w.Bound++
			default:
				w.Bound++
				w.Started++
			}
		}
		w.NotCreated = all.lacksPods(o)
		w.Rollout = all.rolloutOf(o, earlier)
		if job, is := o.(*batchv1.Job); is {
			w.Failed = hasFailed(job)
		}
	}
	return outcome
}

// podsOf includes those of a Deployment's ReplicaSets.
func (all objects) podsOf(owner object) []*v1.Pod {
	var pods []*v1.Pod
	for _, o := range all {
		if !metav1.IsControlledBy(o, owner) {
			continue
		}
		if pod, is := o.(*v1.Pod); is {
			pods = append(pods, pod)
		} else {
			pods = append(pods, all.podsOf(o)...)
		}
	}
	return pods
}

func (all objects) hasOwnerOf(owned object) bool {
	return slices.ContainsFunc(all, func(o object) bool { return metav1.IsControlledBy(owned, o) })
}

func (all objects) replicaSetsOf(deployment *appsv1.Deployment) []*appsv1.ReplicaSet {
	return slices.DeleteFunc(ofType[*appsv1.ReplicaSet](all), func(set *appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(set, deployment) })
}

// podsWantedBy is 0 for a kind that makes no pods itself.
func podsWantedBy(o object) int {
	switch o := o.(type) {
	case *appsv1.ReplicaSet:
		return int(*o.Spec.Replicas)
	case *appsv1.StatefulSet:
		return int(*o.Spec.Replicas)
	case *appsv1.DaemonSet:
		return int(o.Status.DesiredNumberScheduled)
	case *batchv1.Job:
		if !*o.Spec.Suspend && !hasFailed(o) {
			return int(min(*o.Spec.Parallelism, ptr.Deref(o.Spec.Completions, *o.Spec.Parallelism)))
		}
	}
	return 0
}

func hasFailed(job *batchv1.Job) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobFailed })
}

// lacksPods reports whether the controller tries to make a pod. At rest, that means that the API server refuses it.
func (all objects) lacksPods(o object) bool {
	pods := all.podsOf(o)
	switch o := o.(type) {
	case *appsv1.Deployment:
		return slices.ContainsFunc(all.replicaSetsOf(o), func(set *appsv1.ReplicaSet) bool { return all.lacksPods(set) })
	case *appsv1.StatefulSet:
		if o.Spec.PodManagementPolicy == appsv1.OrderedReadyPodManagement && countOf(pods, podutil.IsPodReady) < len(pods) {
			return false // It waits.
		}
	}
	return len(pods) < podsWantedBy(o)
}

// goal is where a rollout ends.
type goal struct {
	// label has the value revision on new pods.
	label, revision string
	// held is how many old pods stay.
	pods, held int
}

// goalOf is nil for a workload that does not replace its pods by itself.
func (all objects) goalOf(o object) *goal {
	const revision = "deployment.kubernetes.io/revision"
	switch o := o.(type) {
	case *appsv1.Deployment:
		for _, set := range all.replicaSetsOf(o) {
			if !o.Spec.Paused && set.Annotations[revision] == o.Annotations[revision] {
				return &goal{label: appsv1.DefaultDeploymentUniqueLabelKey, revision: set.Labels[appsv1.DefaultDeploymentUniqueLabelKey], pods: int(*o.Spec.Replicas)}
			}
		}
	case *appsv1.StatefulSet:
		if o.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType {
			held := ptr.Deref(ptr.Deref(o.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{}).Partition, 0)
			return &goal{label: appsv1.StatefulSetRevisionLabel, revision: o.Status.UpdateRevision, pods: podsWantedBy(o), held: int(held)}
		}
	case *appsv1.DaemonSet:
		if o.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
			return &goal{label: "pod-template-generation", revision: o.Annotations[appsv1.DeprecatedTemplateGeneration], pods: podsWantedBy(o)}
		}
	}
	return nil
}

// rolloutOf is empty unless one of the earlier pods is of an old template.
func (all objects) rolloutOf(o object, earlier []*v1.Pod) string {
	goal := all.goalOf(o)
	isOld := func(pod *v1.Pod) bool { return pod.Labels[goal.label] != goal.revision }
	if goal == nil || !slices.ContainsFunc(earlier, isOld) {
		return ""
	}

	pods := all.podsOf(o)
	old := countOf(pods, isOld)
	state := rolloutStuck
	if old <= goal.held && countOf(pods, podutil.IsPodReady) >= goal.pods {
		state = rolloutComplete
	}
	return rolloutEnd(state, old, len(pods)-old)
}

func countOf(pods []*v1.Pod, matches func(*v1.Pod) bool) int {
	count := 0
	for _, pod := range pods {
		if matches(pod) {
			count++
		}
	}
	return count
}
