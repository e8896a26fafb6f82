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

// occupant is a pod on its node. It stays in its lists when it leaves, which is much cheaper than keeping sets.
type occupant struct {
	pod  *v1.Pod
	node *baseNode
	// listedAt is how many pods had left their nodes by then.
	listedAt int
}

func anyPod(*v1.Pod) bool { return true }

// podIndexes find the pods that occupy a node. Each is built when it is first asked, and then follows each change.
type podIndexes struct {
	cache *Cache
	// left counts the pods that have left a node, and leftAt has each one's number.
	left   int
	leftAt map[*v1.Pod]int

	mu      sync.Mutex
	byLabel []labelOccupants
	// byClaim is by namespace/name.
	byClaim map[string][]occupant
}

// labelOccupants are the pods that have one label.
type labelOccupants struct {
	key     string
	byValue map[string][]occupant
}

func (l labelOccupants) add(o occupant) {
	if value, has := o.pod.Labels[l.key]; has {
		l.byValue[value] = append(l.byValue[value], o)
	}
}

func (x *podIndexes) occupant(pod *v1.Pod, n *baseNode) occupant { return occupant{pod, n, x.left} }

func (x *podIndexes) hasLeft(o occupant) bool { return x.leftAt[o.pod] > o.listedAt }

// nodesAmong lists the node of each matching pod that the newest snapshot has.
func (x *podIndexes) nodesAmong(occupants iter.Seq[occupant], match func(*v1.Pod) bool) []int32 {
	var nodes []int32
	for o := range occupants {
		if o.node.index != absent && !x.hasLeft(o) && match(o.pod) {
			nodes = append(nodes, int32(o.node.index))
		}
	}
	return nodes
}

func (x *podIndexes) add(pod *v1.Pod, n *baseNode) {
	o := x.occupant(pod, n)
	for _, label := range x.byLabel {
		label.add(o)
	}
	if x.byClaim != nil {
		x.fileByClaims(o)
	}
}

// remove notes that a pod has left, unless no list can have it: neither an index, nor one of its own affinity terms.
func (x *podIndexes) remove(pod *v1.Pod, terms []*existingTerm) {
	if x.byLabel == nil && x.byClaim == nil && len(terms) == 0 {
		return
	}
	if x.leftAt == nil {
		x.leftAt = map[*v1.Pod]int{}
	}
	x.left++
	x.leftAt[pod] = x.left
}

func (x *podIndexes) fileByClaims(o occupant) {
	for claim := range namedVolumeClaims(o.pod) {
		x.byClaim[claim] = append(x.byClaim[claim], o)
	}
}

func (x *podIndexes) all(yield func(occupant) bool) {
	for _, n := range x.cache.nodesByName {
		for _, pod := range n.pods {
			if !yield(x.occupant(pod, n)) {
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
	lists, narrowed := x.fewest(requirements)
	if !narrowed {
		return x.nodesAmong(x.all, match)
	}
	var nodes []int32
	for _, list := range lists {
		nodes = append(nodes, x.nodesAmong(slices.Values(list), match)...)
	}
	return nodes
}

// fewPods are cheaper to try one by one than another label's index is to build and keep.
const fewPods = 128

// fewest returns the pods that meet the most selective requirement, among those that need a label, or the first that leaves few.
func (x *podIndexes) fewest(requirements labels.Requirements) (fewest [][]occupant, found bool) {
	least := 0
	for _, requirement := range requirements {
		var lists [][]occupant
		switch requirement.Operator() {
		case selection.Equals, selection.In:
			for value := range requirement.Values() {
				lists = append(lists, x.withLabel(requirement.Key())[value])
			}
		case selection.Exists:
			lists = slices.Collect(maps.Values(x.withLabel(requirement.Key())))
		default:
			continue
		}
		count := 0
		for _, list := range lists {
			count += len(list)
		}
		if !found || count < least {
			fewest = lists
			least = count
			found = true
		}
		if least <= fewPods {
			break
		}
	}
	return fewest, found
}

func (x *podIndexes) withLabel(key string) map[string][]occupant {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, label := range x.byLabel {
		if label.key == key {
			return label.byValue
		}
	}
	label := labelOccupants{key, map[string][]occupant{}}
	for o := range x.all {
		label.add(o)
	}
	x.byLabel = append(x.byLabel, label)
	return label.byValue
}

// usersOf counts the pods of the newest snapshot that use a volume claim.
func (x *podIndexes) usersOf(claim string) int {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byClaim == nil {
		x.byClaim = map[string][]occupant{}
		for o := range x.all {
			x.fileByClaims(o)
		}
	}
	users := slices.DeleteFunc(x.byClaim[claim], x.hasLeft) // One claim may be asked about for pod after pod.
	x.byClaim[claim] = users
	return len(x.nodesAmong(slices.Values(users), anyPod))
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
