package finding

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/volume"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// lostLabels finds the pods that run by a label which their group's file changes, or lack a toleration
// for its new taint, and whose successors no group would hold. Those of all groups share the room that there is.
func lostLabels(ctx context.Context, h *timeline.History) (found []Finding, err error) {
	var pods []*v1.Pod
	groupOf := map[*v1.Pod]string{}
	groups := groupIDs(h)
	for _, group := range groups {
		for _, pod := range successorsThatLoseTheirNode(h, group) {
			pods = append(pods, pod)
			groupOf[pod] = group
		}
	}
	if len(pods) == 0 {
		return nil, nil
	}
	podGroups, err := heldByNoGroup(ctx, h, h.Last.Flags.Scheduler.BuildPodGroups(pods))
	if err != nil {
		return nil, err
	}

	left := map[string][]*v1.Pod{}
	for _, podGroup := range podGroups {
		for _, pod := range podGroup.Pods {
			left[groupOf[pod]] = append(left[groupOf[pod]], pod)
		}
	}
	for _, group := range groups {
		if own := left[group]; len(own) > 0 {
			found = append(found, lostLabelFinding(group, kube.Workloads(own)))
		}
	}
	return found, nil
}

// groupIDs are those of the run's groups, and then of those that only have a file.
func groupIDs(h *timeline.History) (ids []string) {
	others := sets.KeySet(h.Source().Files)
	for _, group := range h.Last.Groups {
		ids = append(ids, group.ID)
		others.Delete(group.ID)
	}
	return append(ids, sets.List(others)...)
}

func successorsThatLoseTheirNode(h *timeline.History, id string) (pods []*v1.Pod) {
	members := possibleMembers(h, id)
	if group := h.Last.Group(id); group != nil {
		members = append(members, group.Members...)
	}
	for _, member := range members {
		changed := asInFile(member, h.Source().Files[id])
		if changed == member {
			continue
		}
		newTaints := changed.Spec.Taints[len(member.Spec.Taints):]
		for _, pod := range h.Last.Cluster.PodsOn(member.Name) {
			if metav1.GetControllerOf(pod) == nil || kube.StaysOnItsNode(pod) {
				continue
			}
			losesAffinity := labelsSuit(h.Last.Cluster, pod, member) && !labelsSuit(h.Last.Cluster, pod, changed)
			if losesAffinity || losesSpreadKey(pod, member, changed) || isKeptOff(pod, newTaints) {
				pods = append(pods, successorOf(pod))
			}
		}
	}
	return pods
}

func possibleMembers(h *timeline.History, id string) (nodes []*v1.Node) {
	for _, name := range h.Source().Files[id].PossibleMembers {
		if node := h.Last.Cluster.Nodes.Named(name); node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// asInFile is the node itself, if it has its file's labels and taints already. The taints that it lacks come after its own.
func asInFile(node *v1.Node, file timeline.GroupFile) *v1.Node {
	node = relabelled(node, file)
	lacking := slices.DeleteFunc(slices.Clone(file.AddedTaints), func(taint v1.Taint) bool { return slices.Contains(node.Spec.Taints, taint) })
	if len(lacking) == 0 {
		return node
	}
	tainted := *node
	tainted.Spec.Taints = slices.Concat(node.Spec.Taints, lacking)
	return &tainted
}

func isKeptOff(pod *v1.Pod, taints []v1.Taint) bool {
	_, repels := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), taints, pod.Spec.Tolerations, nil, false)
	return repels
}

func losesSpreadKey(pod *v1.Pod, before, after *v1.Node) bool {
	return slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(spread v1.TopologySpreadConstraint) bool {
		isLost := metav1.HasLabel(before.ObjectMeta, spread.TopologyKey) && !metav1.HasLabel(after.ObjectMeta, spread.TopologyKey)
		return isLost && spread.WhenUnsatisfiable != v1.ScheduleAnyway
	})
}

// labelsSuit goes by the node affinity of a pod and of its bound volumes.
func labelsSuit(state *cluster.State, pod *v1.Pod, node *v1.Node) bool {
	for _, name := range kube.VolumeClaims(pod) {
		claim := state.PersistentVolumeClaims.Get(name)
		if claim == nil {
			continue
		}
		if bound := state.PersistentVolumes.Named(claim.Spec.VolumeName); bound != nil && volume.CheckNodeAffinity(bound, node.Labels) != nil {
			return false
		}
	}
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node) // A broken selector matches no node.
	return matches
}

// successorOf has no node, and no rule about other pods, since the pod that it replaces is still among them.
func successorOf(pod *v1.Pod) *v1.Pod {
	successor := *pod
	successor.Labels = nil
	successor.Spec.NodeName = ""
	successor.Spec.TopologySpreadConstraints = nil
	for _, spread := range pod.Spec.TopologySpreadConstraints { // It still needs their keys.
		spread.LabelSelector = nil
		successor.Spec.TopologySpreadConstraints = append(successor.Spec.TopologySpreadConstraints, spread)
	}
	if pod.Spec.Affinity != nil {
		successor.Spec.Affinity = &v1.Affinity{NodeAffinity: pod.Spec.Affinity.NodeAffinity}
	}
	return &successor
}

// heldByNoGroup lets each group take as many as it has room for.
func heldByNoGroup(ctx context.Context, h *timeline.History, podGroups []*equivalence.PodGroup) ([]*equivalence.PodGroup, error) {
	for _, group := range h.Last.Groups {
		if group.Template == nil || group.Room() == 0 {
			continue
		}
		node := group.Template.Node
		if len(h.Last.CopyableMembers(group)) > 0 || len(possibleMembers(h, group.ID)) > 0 {
			node = asInFile(node, h.Source().Files[group.ID])
		}
		estimate, err := h.Last.Snapshot.Estimate(ctx, h.Last.TemplateFrom(group, node), podGroups, scheduler.UpTo(group.Room()))
		if err != nil {
			return nil, err
		}
		var left []*equivalence.PodGroup
		for i, podGroup := range podGroups {
			if pods := podGroup.Pods[len(estimate.Groups[i].Nodes):]; len(pods) > 0 {
				left = append(left, &equivalence.PodGroup{Pods: pods})
			}
		}
		podGroups = left
	}
	return podGroups, nil
}

func lostLabelFinding(group string, workloads []string) Finding {
	f := Finding{Kind: MembersDiffer, NodeGroup: group, Workloads: workloads}
	f.Detail = fmt.Sprintf("the pods of %s run on members of %s, whose labels or taints its file changes, and no node group would hold the pods that replace them",
		words.Some(workloads, mostNames), group)
	for _, workload := range workloads {
		f.Diagnostics.Add(diag.LabelLost.New(diag.Workload(workload),
			"%s runs on %s, whose labels or taints its file changes, and no node group would hold its next pod", workload, group))
	}
	return f
}
