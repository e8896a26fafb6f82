package finding

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

func who(pods []*v1.Pod) string {
	if len(pods) == 1 {
		return kube.Key(pods[0])
	}
	return fmt.Sprintf("%s (%s)", kube.Workload(pods[0]), words.Count(len(pods), "pod"))
}

// nominations puts first the pods whose node is gone.
func nominations(h *timeline.History) (found []Finding) {
	var nominated []*v1.Pod
	for _, pod := range h.Input.Cluster.Pods {
		if kube.Nominated(pod) {
			nominated = append(nominated, pod)
		}
	}
	if len(nominated) == 0 {
		return nil
	}
	present := sets.New[string]()
	for _, node := range h.Input.Cluster.Nodes {
		present.Insert(node.Name)
	}
	for _, kind := range []Kind{NominatedNodeGone, Nominated} {
		what := "which is still there; the autoscaler counts on that room and adds no node, while the pod waits for those that it preempts to end"
		if kind == NominatedNodeGone {
			what = "which is gone or missing from the input; the autoscaler adds no node until the scheduler drops the nomination"
		}
		other := func(pod *v1.Pod) bool { return present.Has(kube.NodeOf(pod)) != (kind == Nominated) }
		for _, pods := range byWorkload(slices.DeleteFunc(slices.Clone(nominated), other)) {
			nodes := sets.New[string]()
			for _, pod := range pods {
				nodes.Insert(kube.NodeOf(pod))
			}
			found = append(found, Finding{
				Kind: kind, Workloads: []string{kube.Workload(pods[0])}, Nodes: sets.List(nodes),
				Detail: fmt.Sprintf("%s is pending and nominated to %s, %s", who(pods), words.Some(sets.List(nodes), mostNames), what),
			})
		}
	}
	return found
}

// disagreements are the pods that the real scheduler turned away, and that have room on the input's nodes from the start.
func disagreements(h *timeline.History) (found []Finding) {
	waited := sync.OnceValue(func() map[string]bool { return waitedForRoom(h) })
	var pods []*v1.Pod
	nodeOf := map[*v1.Pod]string{}
	for pod, at := range h.Layout.Placed() {
		node := h.Layout.Nodes[at].Name
		if node != "" && kube.Unschedulable(&pod.Status) != nil && pod.Status.NominatedNodeName == "" && !waited()[kube.Key(pod)] {
			pods = append(pods, pod)
			nodeOf[pod] = node
		}
	}
	for _, pods := range byWorkload(pods) {
		said := ""
		node := nodeOf[pods[0]]
		if message := kube.Unschedulable(&pods[0].Status).Message; message != "" {
			said = " (" + message + ")"
		}
		f := Finding{
			Kind: SchedulerDisagrees, Workloads: []string{kube.Workload(pods[0])}, Nodes: []string{node},
			Detail: fmt.Sprintf("%s fits %s here, but its own condition says Unschedulable%s; %s", who(pods), node, said, likelyCause(pods[0], &h.Input.Cluster)),
		}
		found = append(found, f.doubting(diag.SchedulerDisagrees, diag.Each(diag.Workload, f.Workloads)))
	}
	return found
}

// waitedForRoom names the pods that a run over time bound only after a node came or a pod was preempted.
func waitedForRoom(h *timeline.History) map[string]bool {
	waited := map[string]bool{}
	if h.End != timeline.AfterOneLoop {
		for _, pod := range h.First.Pending.Queue {
			waited[kube.Key(pod)] = true
		}
	}
	for _, preemption := range h.Preempted {
		waited[preemption.By] = true
	}
	return waited
}

// likelyCause goes by the scheduler's words, and by the kinds of which the input has none.
func likelyCause(pod *v1.Pod, cluster *kube.Cluster) string {
	message := kube.Unschedulable(&pod.Status).Message
	for _, kind := range []struct {
		name, resource, said string
		count                int
		needed               bool
	}{
		{"CSINode", "csinodes", "max volume count", len(cluster.CSINodes), kube.HasSchedulingVolume(&pod.Spec)},
		{"VolumeAttachment", "volumeattachments", "max volume count", len(cluster.VolumeAttachments), false},
		{"CSIDriver", "csidrivers,csistoragecapacities", "enough free storage", len(cluster.CSIDrivers), false},
		{"CSIStorageCapacity", "csistoragecapacities", "enough free storage", len(cluster.CSIStorageCapacities), false},
		{"Namespace", "namespaces", "pod affinity", len(cluster.Namespaces), false},
	} {
		if kind.count == 0 && (strings.Contains(message, kind.said) || message == "" && kind.needed) {
			return fmt.Sprintf("the input has no %s, which is the likely cause: add %s to the dump", kind.name, kind.resource)
		}
	}
	if name := pod.Spec.SchedulerName; name != "" && name != v1.DefaultSchedulerName {
		return "its scheduler, " + name + ", may have rules that kube-scheduler has not"
	}
	if len(pod.Spec.ResourceClaims) > 0 {
		return "the input may lack other pods' ResourceClaims (dump resourceclaims with -A), or room was made since"
	}
	return "the input may lack Pods of that node (dump them with -A), expendable pods may hold the room, or room was made since"
}
