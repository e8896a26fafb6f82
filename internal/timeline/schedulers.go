package timeline

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// kubeSchedulerNames are its profiles that filter as the default one does.
var kubeSchedulerNames = []string{"", v1.DefaultSchedulerName, "gke.io/default-scheduler", "gke.io/optimize-utilization-scheduler"}

// SchedulerState is what the input shows of a scheduler that pods name.
type SchedulerState int

const (
	// SchedulerSimulated is kube-scheduler.
	SchedulerSimulated SchedulerState = iota
	// SchedulerAtWork has answered a pod, or has one of its own. Ours stands in for it.
	SchedulerAtWork
	// SchedulerUnseen may exist, since the input lacks the pods that run. Ours stands in for it.
	SchedulerUnseen
	// SchedulerMissing binds nothing, so its pods never get the condition that the autoscaler waits for.
	SchedulerMissing
)

// Scheduler is safe for concurrent calls.
func (h *History) Scheduler(name string) SchedulerState {
	if slices.Contains(kubeSchedulerNames, name) || name == h.Source().SchedulerName {
		return SchedulerSimulated
	}
	state, known := h.schedulers.Load(name)
	if !known {
		state, _ = h.schedulers.LoadOrStore(name, h.lookForScheduler(name))
	}
	return state.(SchedulerState)
}

func (h *History) lookForScheduler(name string) SchedulerState {
	showsIt := func(pod *v1.Pod) bool {
		if pod.Spec.SchedulerName == name {
			return pod.Spec.NodeName != "" || kube.Unschedulable(&pod.Status) != nil
		}
		return strings.Contains(pod.Name, "scheduler") && strings.Contains(pod.Name, name)
	}
	switch pods := h.Input.Cluster.Pods; {
	case slices.ContainsFunc(pods, showsIt):
		return SchedulerAtWork
	case slices.ContainsFunc(pods, h.runsInTheDump):
		return SchedulerMissing
	}
	return SchedulerUnseen
}

func (h *History) runsInTheDump(pod *v1.Pod) bool {
	workloads := h.Source().Workloads
	if pod.Spec.NodeName == "" || workloads == nil {
		return pod.Spec.NodeName != ""
	}
	entry := workloads.Store().Find("", "Pod", pod.Namespace, pod.Name)
	return entry != nil && entry.FromCluster && entry.Object.GetUID() == pod.UID
}

func (h *History) lacksScheduler(pod *v1.Pod) bool {
	return h.Scheduler(pod.Spec.SchedulerName) == SchedulerMissing
}
