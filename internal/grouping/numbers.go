package grouping

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// Fingerprinting mostly waits for memory, so long lists are cut into chunks of this many pods, taken in parallel.
const chunkLength = 2048

// Numbering gives each group a number, from 1 on, which it keeps from call to call. The zero value is ready.
type Numbering struct {
	byKey map[string]int32
}

// run is some pods in a row with one key. Replicas tend to come that way.
type run struct {
	key    string
	length int
}

// Of returns the number of each pod's group.
func (n *Numbering) Of(pods []*v1.Pod, key Key) []int32 {
	runs := make([][]run, len(pods)/chunkLength+1)
	parallel.Chunks(len(pods), chunkLength, func(from, to int) { runs[from/chunkLength] = findRuns(pods[from:to], key) })

	if n.byKey == nil {
		n.byKey = map[string]int32{}
	}
	numbers := make([]int32, 0, len(pods))
	for _, r := range slices.Concat(runs...) {
		number := n.byKey[r.key]
		if number == 0 {
			number = int32(len(n.byKey) + 1)
			n.byKey[r.key] = number
		}
		for range r.length {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Split takes each pod's number. Groups, and the pods in each, keep the order of the input.
func (n *Numbering) Split(pods []*v1.Pod, numbers []int32) [][]*v1.Pod {
	sizes := make([]int, len(n.byKey)+1)
	for _, number := range numbers {
		sizes[number]++
	}

	var groups [][]*v1.Pod
	places := make([]int, len(sizes)) // In groups, counted from 1.
	room := make([]*v1.Pod, len(pods))
	for i, number := range numbers {
		if places[number] == 0 {
			groups = append(groups, room[:0:sizes[number]])
			room = room[sizes[number]:]
			places[number] = len(groups)
		}
		group := &groups[places[number]-1]
		*group = append(*group, pods[i])
	}
	return groups
}

// Groups is Of and Split for pods that are grouped once.
func Groups(pods []*v1.Pod, key Key) [][]*v1.Pod {
	var numbering Numbering
	return numbering.Split(pods, numbering.Of(pods, key))
}

func findRuns(pods []*v1.Pod, key Key) []run {
	var runs []run
	var buf []byte
	for i, pod := range pods {
		if i == 0 || !kube.AreReplicas(pod, pods[i-1]) {
			buf = key(buf[:0], pod)
		}
		if len(runs) == 0 || runs[len(runs)-1].key != string(buf) {
			runs = append(runs, run{key: string(buf)})
		}
		runs[len(runs)-1].length++
	}
	return runs
}
