package equivalence

import (
	"iter"
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/grouping"
)

// BuildPodGroups groups pods by what the in-tree scheduler plugins read from
// them, across owners. Groups, and the pods in each, keep the order of the input.
func BuildPodGroups(pods []*v1.Pod) []*PodGroup {
	return build(pods, grouping.AcrossOwners)
}

// BuildPodGroupsAmong is BuildPodGroups for a caller that knows all the pods these may meet, themselves
// and those of new nodes included. Labels that none of them selects then keep no pods apart.
func BuildPodGroupsAmong(pods []*v1.Pod, all iter.Seq[*v1.PodSpec]) []*PodGroup {
	selected := sync.OnceValue(func() *fingerprint.Selected {
		found := &fingerprint.Selected{}
		for spec := range all {
			found.Add(spec)
		}
		return found
	})
	return build(pods, grouping.Among(selected))
}

func build(pods []*v1.Pod, key grouping.Key) []*PodGroup {
	var groups []*PodGroup
	for _, alike := range grouping.Groups(pods, key) {
		groups = append(groups, &PodGroup{Pods: alike, SchedulingErrors: map[string]Reasons{}})
	}
	return groups
}
