package objects

import (
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Annotations under these prefixes can bear on the autoscaler; no others do.
var keptAnnotations = []string{
	"cluster-autoscaler.", "autoscaling.x-k8s.io/", "cluster.x-k8s.io/", "machine.openshift.io/", "kueue.x-k8s.io/",
	v1.MirrorPodAnnotationKey, v1.PodDeletionCost, HelmHookAnnotation, argoHookAnnotation, batchv1.JobIndexFailureCountAnnotation,
	StartTimeAnnotation, MergedAnnotation,
}

// SlimAnnotations returns those that can bear on the autoscaler, or nil. It saves memory; package shareable says which may leave.
func SlimAnnotations(annotations map[string]string) map[string]string {
	var kept map[string]string
	for key, value := range annotations {
		matches := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if slices.ContainsFunc(keptAnnotations, matches) {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}

// SlimSpec returns what scheduling and admission read of a spec. It shares maps and lists with the original.
func SlimSpec(spec *v1.PodSpec) v1.PodSpec {
	return v1.PodSpec{
		Containers:                slimContainers(spec.Containers, spec.HostNetwork),
		InitContainers:            slimContainers(spec.InitContainers, spec.HostNetwork),
		Volumes:                   keep(spec.Volumes, kube.AffectsScheduling),
		NodeName:                  spec.NodeName,
		NodeSelector:              spec.NodeSelector,
		Affinity:                  spec.Affinity,
		Tolerations:               spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints,
		HostNetwork:               spec.HostNetwork,
		HostUsers:                 spec.HostUsers,
		RestartPolicy:             spec.RestartPolicy,
		ActiveDeadlineSeconds:     spec.ActiveDeadlineSeconds,
		SchedulerName:             spec.SchedulerName,
		SchedulingGates:           spec.SchedulingGates,
		SchedulingGroup:           spec.SchedulingGroup,
		PriorityClassName:         spec.PriorityClassName,
		Priority:                  spec.Priority,
		PreemptionPolicy:          spec.PreemptionPolicy,
		RuntimeClassName:          spec.RuntimeClassName,
		Overhead:                  spec.Overhead,
		Resources:                 spec.Resources,
		ResourceClaims:            spec.ResourceClaims,
	}
}

func slimContainers(containers []v1.Container, hostNetwork bool) []v1.Container {
	if len(containers) == 0 {
		return nil
	}
	slim := make([]v1.Container, len(containers))
	for i := range containers {
		c := &containers[i]
		slim[i] = v1.Container{
			Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy, RestartPolicyRules: c.RestartPolicyRules,
			Ports:        keep(c.Ports, func(port *v1.ContainerPort) bool { return hostNetwork || port.HostPort != 0 }),
			VolumeMounts: keep(c.VolumeMounts, kube.HasBindOptions),
			// Set, so that defaulting does not parse an image name for it.
			ImagePullPolicy: v1.PullIfNotPresent,
		}
	}
	return slim
}

// CopyImages gives a slim spec the images of the full one, in some form. They tell whether a pod has a template's revision.
func CopyImages(slim, full *v1.PodSpec, form func(image string) string) {
	for i := range slim.Containers {
		slim.Containers[i].Image = form(full.Containers[i].Image)
	}
	for i := range slim.InitContainers {
		slim.InitContainers[i].Image = form(full.InitContainers[i].Image)
	}
}

// SlimPod drops what scheduling, the controllers and scale-down do not read: most of a dump's bulk.
func SlimPod(pod *v1.Pod) {
	spec := SlimSpec(&pod.Spec)
	spec.Volumes = SlimVolumes(pod.Spec.Volumes)
	spec.TerminationGracePeriodSeconds = GraceIfDeleted(pod)
	CopyImages(&spec, &pod.Spec, func(image string) string { return image })
	pod.Annotations = SlimAnnotations(pod.Annotations)
	pod.Finalizers = nil
	pod.Spec = spec
	resizing := isResizing(pod)
	full := pod.Status
	failure := failureIn(&full)
	unready := failure != "" || slices.ContainsFunc(full.Conditions, SaysUnready)
	if seconds := startSecondsOf(full.Conditions); seconds != "" {
		pod.Annotations = withStartSeconds(pod.Annotations, seconds)
	}
	pod.Status = v1.PodStatus{Phase: full.Phase, NominatedNodeName: full.NominatedNodeName, ResourceClaimStatuses: full.ResourceClaimStatuses}
	if resizing {
		status := &pod.Status
		status.Resources = full.Resources
		status.AllocatedResources = full.AllocatedResources
		status.Conditions = keep(full.Conditions, func(c *v1.PodCondition) bool { return c.Type == v1.PodResizePending })
		for i := range status.Conditions {
			status.Conditions[i].Message = "" // A capture holds a pod's messages.
		}
		status.ContainerStatuses = slimStatuses(full.ContainerStatuses)
		status.InitContainerStatuses = slimStatuses(full.InitContainerStatuses)
	}
	if c := kube.Unschedulable(&full); c != nil && spec.NodeName == "" {
		pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: c.Type, Status: c.Status, Reason: c.Reason, Message: schedulerSummary(c.Message)})
	}
	if spec.NodeName != "" && (full.Phase == v1.PodPending || unready && !kube.Finished(pod)) { // How long ago it got its node tells a slow start from none.
		for _, c := range keep(full.Conditions, isScheduled) {
			pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime})
		}
	}
	if spec.NodeName != "" && unready {
		pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: v1.PodReady, Status: v1.ConditionFalse, Reason: failure})
	}
}

// GraceIfDeleted is the grace period of a pod that is being deleted, by which scale-down tells that it is overdue. It is nil for any other.
func GraceIfDeleted(pod *v1.Pod) *int64 {
	if pod.DeletionTimestamp == nil {
		return nil
	}
	return pod.Spec.TerminationGracePeriodSeconds
}

func isScheduled(c *v1.PodCondition) bool {
	return c.Type == v1.PodScheduled && c.Status == v1.ConditionTrue
}

// SaysUnready reports whether a condition denies that its pod is ready. A bound pod with no such condition is.
func SaysUnready(c v1.PodCondition) bool {
	return c.Type == v1.PodReady && c.Status != v1.ConditionTrue
}

// isResizing reports whether the pod holds something other than its spec requests.
func isResizing(pod *v1.Pod) bool {
	if !kube.ReportsResources(pod) {
		return false
	}
	held := (&framework.PodInfo{Pod: pod}).CalculateResource().Resource
	requested := framework.NewResource(kube.Requests(pod))
	return held.GetMilliCPU() != requested.MilliCPU || held.GetMemory() != requested.Memory ||
		held.GetEphemeralStorage() != requested.EphemeralStorage || !maps.Equal(held.GetScalarResources(), requested.ScalarResources)
}

func slimStatuses(statuses []v1.ContainerStatus) []v1.ContainerStatus {
	for i, status := range statuses {
		statuses[i] = v1.ContainerStatus{Name: status.Name, Resources: status.Resources, AllocatedResources: status.AllocatedResources}
	}
	return statuses
}

func slimNode(node *v1.Node) {
	full := node.Status
	node.Annotations = SlimAnnotations(node.Annotations)
	node.Spec = v1.NodeSpec{ProviderID: node.Spec.ProviderID, Unschedulable: node.Spec.Unschedulable, Taints: node.Spec.Taints}
	node.Status = v1.NodeStatus{Capacity: full.Capacity, Allocatable: full.Allocatable, DeclaredFeatures: full.DeclaredFeatures}
	for _, c := range full.Conditions {
		node.Status.Conditions = append(node.Status.Conditions, v1.NodeCondition{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime})
	}
}

// keep copies the wanted items, so that the rest can be collected.
func keep[T any](items []T, wanted func(*T) bool) []T {
	var kept []T
	for i := range items {
		if wanted(&items[i]) {
			kept = append(kept, items[i])
		}
	}
	return kept
}
