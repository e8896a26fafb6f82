package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// ExistingNodes counts the nodes by their objection to a pod, as the scheduler's event does. It is empty if there are none.
// It tries every node, so it is for the pods that are shown.
func (e *Explainer) ExistingNodes(ctx context.Context, pod *v1.Pod) (string, error) {
	rejections, err := e.inLoop(pod).loop.record.Snapshot.Rejections(ctx, pod)
	if err != nil || len(rejections) == 0 {
		return "", err
	}
	return Availability(rejections), nil
}

// Availability takes a pod's rejection by each node, or nil where it fits.
func Availability(rejections []*scheduler.Rejection) string {
	available := 0
	counts := map[string]int{}
	for _, rejection := range rejections {
		switch {
		case rejection == nil:
			available++
		case len(rejection.Messages) == 0:
			counts[Said(rejection)]++
		default:
			for _, message := range rejection.Messages {
				counts[message]++
			}
		}
	}
	var parts []string
	for _, message := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprint(counts[message], " ", message))
	}
	return strings.TrimSuffix(fmt.Sprintf("%d/%d nodes are available: %s", available, len(rejections), strings.Join(parts, ", ")), ": ")
}

// DaemonShortages says, for each of a DaemonSet's pending pods, what its node lacks.
func (e *Explainer) DaemonShortages(pods []*v1.Pod) (lacks []string) {
	podFor := map[string]*v1.Pod{}
	for _, pod := range pods {
		if node, err := daemonutil.GetTargetNodeName(pod); err == nil {
			podFor[node] = pod
		}
	}
	for node, present := range e.last.record.Snapshot.Nodes() {
		pod := podFor[node.Name]
		if pod == nil {
			continue
		}
		if ready, _ := kube.Ready(node); !ready {
			lacks = append(lacks, node.Name+" is not ready")
		}
		info := framework.NewNodeInfo(slices.DeleteFunc(slices.Clone(present), func(other *v1.Pod) bool { return kube.Key(other) == kube.Key(pod) })...)
		info.SetNode(node)
		for _, short := range noderesources.Fits(pod, info, nil, noderesources.ResourceRequestsOptions{EnablePodLevelResources: true}) {
			name := short.ResourceName
			needed := request(kube.Requests(pod), name)
			free := node.Status.Allocatable[name].DeepCopy()
			if name == v1.ResourceCPU {
				free.SetMilli(max(0, short.Capacity-short.Used))
			} else {
				free.Set(max(0, short.Capacity-short.Used))
			}
			lacks = append(lacks, fmt.Sprintf("%s has %s %s free of the %s needed", node.Name, words.Amount(name, free), name, words.Amount(name, needed)))
		}
	}
	return lacks
}
