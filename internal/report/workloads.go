package report

import (
	"cmp"
	"slices"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// workloadIndex maps a pending pod's name to its workload's.
type workloadIndex map[string]string

func (d *Document) workloadIndex() workloadIndex {
	index := make(workloadIndex, d.PendingPods)
	for _, pod := range d.Input.Cluster.Pods {
		if kube.NodeOf(pod) == "" {
			index[kube.Key(pod)] = kube.Workload(pod)
		}
	}
	return index
}

// workloadPods are some pods of one workload.
type workloadPods struct {
	name string
	pods []string
}

// label names a lone pod in full, since that is what a person would look up.
func (w workloadPods) label() string {
	if len(w.pods) == 1 {
		return w.pods[0]
	}
	return w.name
}

// group puts the largest workload first.
func (index workloadIndex) group(pods []string) []workloadPods {
	var groups []workloadPods
	places := map[string]int{}
	for _, pod := range pods {
		name := cmp.Or(index[pod], pod)
		at, found := places[name]
		if !found {
			at, places[name], groups = len(groups), len(groups), append(groups, workloadPods{name: name})
		}
		groups[at].pods = append(groups[at].pods, pod)
	}
	slices.SortStableFunc(groups, func(a, b workloadPods) int { return len(b.pods) - len(a.pods) })
	return groups
}
