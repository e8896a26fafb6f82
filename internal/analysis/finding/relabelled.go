package finding

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/kubernetes/pkg/controller/daemon"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// relabelled is the node itself, if it has its file's labels already.
func relabelled(node *v1.Node, file timeline.GroupFile) *v1.Node {
	if len(file.Labels)+len(file.DroppedLabels) == 0 {
		return node
	}
	changed := *node
	changed.Labels = labels.Merge(node.Labels, file.Labels)
	for _, key := range file.DroppedLabels {
		delete(changed.Labels, key)
	}
	if maps.Equal(changed.Labels, node.Labels) {
		return node
	}
	return &changed
}

func differingLabels(a, b *v1.Node) []string {
	return slices.DeleteFunc(kube.KeysOfBoth(a.Labels, b.Labels), func(key string) bool { return !differIn(key, a, b) })
}

// labelsThatTellApart are those in which two nodes differ, and that the run reads or that bring a DaemonSet to only one of them.
func labelsThatTellApart(h *timeline.History, read sets.Set[string], a, b *v1.Node) []string {
	keys := read.Clone()
	for _, daemonSet := range h.Input.DaemonSets {
		onA, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), a, daemonSet)
		onB, _ := daemon.NodeShouldRunDaemonPod(logr.Discard(), b, daemonSet)
		if onA != onB {
			addOwnKeys(keys, &daemonSet.Spec.Template.Spec)
		}
	}
	return sets.List(keys.Intersection(sets.New(differingLabels(a, b)...)))
}

// lostLabels finds the pods that run by a label which their group's file changes, and whose successors no group would hold.
func lostLabels(ctx context.Context, h *timeline.History) (found []Finding, err error) {
	for _, group := range h.Last.Groups {
		pods := podsThatLoseTheirNode(h, group)
		if len(pods) == 0 {
			continue
		}
		podGroups, err := heldByNoGroup(ctx, h, h.Last.Flags.Scheduler.BuildPodGroups(pods))
		if err != nil {
			return nil, err
		}
		workloads := sets.New[string]()
		for _, podGroup := range podGroups {
			workloads.Insert(kube.Workloads(podGroup.Pods)...)
		}
		if len(workloads) > 0 {
			found = append(found, lostLabelFinding(group, sets.List(workloads)))
		}
	}
	return found, nil
}

// podsThatLoseTheirNode are copies without a node.
func podsThatLoseTheirNode(h *timeline.History, group *decision.Group) (pods []*v1.Pod) {
	for _, member := range group.Members {
		changed := relabelled(member, h.Source().Files[group.ID])
		if changed == member {
			continue
		}
		for _, pod := range h.Last.Cluster.PodsOn(member.Name) {
			required := nodeaffinity.GetRequiredNodeAffinity(pod)
			matched, _ := required.Match(member) // A broken selector matches neither.
			matches, _ := required.Match(changed)
			if matched && !matches && !kube.StaysOnItsNode(pod) && !kube.Finished(pod) {
				successor := *pod
				successor.Spec.NodeName = ""
				pods = append(pods, &successor)
			}
		}
	}
	return pods
}

func heldByNoGroup(ctx context.Context, h *timeline.History, podGroups []*equivalence.PodGroup) ([]*equivalence.PodGroup, error) {
	for _, group := range h.Last.Groups {
		if group.Template == nil || group.MaxSize == 0 {
			continue
		}
		node := relabelled(group.Template.Node, h.Source().Files[group.ID])
		rejections, err := h.Last.Snapshot.Check(ctx, h.Last.TemplateFrom(group, node), podGroups)
		if err != nil {
			return nil, err
		}
		var left []*equivalence.PodGroup
		for i, podGroup := range podGroups {
			if rejections[i] != nil {
				left = append(left, podGroup)
			}
		}
		podGroups = left
	}
	return podGroups, nil
}

func lostLabelFinding(group *decision.Group, workloads []string) Finding {
	f := Finding{Kind: MembersDiffer, NodeGroup: group.ID, Workloads: workloads}
	f.Detail = fmt.Sprintf("the pods of %s run on members of %s by a label that its file changes, and no node group would hold the pods that replace them",
		words.Some(workloads, mostNames), group.ID)
	for _, workload := range workloads {
		f.Diagnostics.Add(diag.LabelLost.New(diag.Workload(workload),
			"%s runs on %s by a label that the group's file changes, and no node group would hold its next pod", workload, group.ID))
	}
	return f
}
