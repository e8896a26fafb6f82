package scheduler

import (
	"iter"
	"maps"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// podSet has some of the cluster's pods, each with its node.
type podSet map[*v1.Pod]*baseNode

// nodes lists the node of each matching pod that the newest snapshot has.
func (s podSet) nodes(match func(*v1.Pod) bool) []int32 { return nodesOf(maps.All(s), match) }

func nodesOf(pods iter.Seq2[*v1.Pod, *baseNode], match func(*v1.Pod) bool) []int32 {
	var nodes []int32
	for pod, n := range pods {
		if n.index != absent && match(pod) {
			nodes = append(nodes, int32(n.index))
		}
	}
	return nodes
}

func anyPod(*v1.Pod) bool { return true }

// podIndexes find the pods that occupy a node. Each is built when it is first asked, and then follows each change.
type podIndexes struct {
	cache *Cache

	mu sync.Mutex
	// byLabel is by a label's key, and then its value. byClaim is by namespace/name.
	byLabel map[string]map[string]podSet
	byClaim map[string]podSet
}

func (x *podIndexes) add(pod *v1.Pod, n *baseNode) {
	for key, byValue := range x.byLabel {
		if value, has := pod.Labels[key]; has {
			file(byValue, value, pod, n)
		}
	}
	if x.byClaim != nil {
		for claim := range namedVolumeClaims(pod) {
			file(x.byClaim, claim, pod, n)
		}
	}
}

func (x *podIndexes) remove(pod *v1.Pod) {
	for key, byValue := range x.byLabel {
		delete(byValue[pod.Labels[key]], pod)
	}
	for claim := range namedVolumeClaims(pod) {
		delete(x.byClaim[claim], pod)
	}
}

func file(sets map[string]podSet, key string, pod *v1.Pod, n *baseNode) {
	if sets[key] == nil {
		sets[key] = podSet{}
	}
	sets[key][pod] = n
}

func (x *podIndexes) all(yield func(*v1.Pod, *baseNode) bool) {
	for _, n := range x.cache.nodesByName {
		for _, pod := range n.pods {
			if !yield(pod, n) {
				return
			}
		}
	}
}

// nodesOf lists the node of each pod that match accepts. All of those must match the selector.
func (x *podIndexes) nodesOf(selector labels.Selector, match func(*v1.Pod) bool) []int32 {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return nil
	}
	sets, narrowed := x.fewest(requirements)
	if !narrowed {
		return nodesOf(x.all, match)
	}
	var nodes []int32
	for _, set := range sets {
		nodes = append(nodes, set.nodes(match)...)
	}
	return nodes
}

// fewest returns the pods that meet the most selective requirement, among those that need a label.
func (x *podIndexes) fewest(requirements labels.Requirements) (fewest []podSet, found bool) {
	least := 0
	for _, requirement := range requirements {
		var sets []podSet
		switch requirement.Operator() {
		case selection.Equals, selection.In:
			for value := range requirement.Values() {
				sets = append(sets, x.withLabel(requirement.Key())[value])
			}
		case selection.Exists:
			sets = slices.Collect(maps.Values(x.withLabel(requirement.Key())))
		default:
			continue
		}
		count := 0
		for _, set := range sets {
			count += len(set)
		}
		if !found || count < least {
			fewest = sets
			least = count
			found = true
		}
	}
	return fewest, found
}

func (x *podIndexes) withLabel(key string) map[string]podSet {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byLabel == nil {
		x.byLabel = map[string]map[string]podSet{}
	}
	if x.byLabel[key] == nil {
		byValue := map[string]podSet{}
		for pod, n := range x.all {
			if value, has := pod.Labels[key]; has {
				file(byValue, value, pod, n)
			}
		}
		x.byLabel[key] = byValue
	}
	return x.byLabel[key]
}

// usersOf counts the pods of the newest snapshot that use a volume claim.
func (x *podIndexes) usersOf(claim string) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byClaim == nil {
		x.byClaim = map[string]podSet{}
		for pod, n := range x.all {
			for own := range namedVolumeClaims(pod) {
				file(x.byClaim, own, pod, n)
			}
		}
	}
	return len(x.byClaim[claim].nodes(anyPod))
}

// namedVolumeClaims yields each once, as namespace/name. It leaves out ephemeral volumes, as the scheduler does here.
func namedVolumeClaims(pod *v1.Pod) iter.Seq[string] {
	return func(yield func(string) bool) {
		var seen []string
		for i := range pod.Spec.Volumes {
			source := pod.Spec.Volumes[i].PersistentVolumeClaim
			if source == nil || slices.Contains(seen, source.ClaimName) {
				continue
			}
			seen = append(seen, source.ClaimName)
			if !yield(framework.GetNamespacedName(pod.Namespace, source.ClaimName)) {
				return
			}
		}
	}
}
