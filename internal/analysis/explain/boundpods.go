package explain

import (
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// boundPods are those that have a node, the pending ones that fit already included.
type boundPods struct {
	nodes       []*v1.Node
	byNamespace map[string][]boundPod
	// withAntiAffinity have a required term.
	withAntiAffinity []boundPod
	// selected remembers selections, which the pods of a StatefulSet would each repeat.
	selected sync.Map
}

type boundPod struct {
	pod  *v1.Pod
	node *v1.Node
}

func indexBoundPods(snapshot *scheduler.Snapshot) *boundPods {
	p := &boundPods{byNamespace: map[string][]boundPod{}}
	for node, pods := range snapshot.Nodes() {
		p.nodes = append(p.nodes, node)
		for _, pod := range pods {
			p.byNamespace[pod.Namespace] = append(p.byNamespace[pod.Namespace], boundPod{pod, node})
			if len(kube.RequiredAntiAffinity(&pod.Spec)) > 0 {
				p.withAntiAffinity = append(p.withAntiAffinity, boundPod{pod, node})
			}
		}
	}
	return p
}

func boundExpendablePods(record *decision.Record) (pods []*v1.Pod) {
	for _, pod := range record.Cluster.Pods.Each() {
		if pod.Spec.NodeName != "" && decision.IsExpendable(pod, *record.Flags.ExpendablePriorityCutoff) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (p *boundPods) matching(namespace string, selector labels.Selector) []boundPod {
	if _, selectable := selector.Requirements(); !selectable {
		return nil
	}
	key := [2]string{namespace, selector.String()}
	if known, found := p.selected.Load(key); found {
		return known.([]boundPod)
	}
	var matches []boundPod
	for _, r := range p.byNamespace[namespace] {
		if selector.Matches(labels.Set(r.pod.Labels)) {
			matches = append(matches, r)
		}
	}
	p.selected.Store(key, matches)
	return matches
}
