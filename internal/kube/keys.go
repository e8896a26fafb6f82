package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

// Keys is Key of each pod, and never nil. It cuts them from a shared buffer, which spares an allocation for each.
func Keys(pods []*v1.Pod) []string {
	const chunkLength = 8192 // Reading the names mostly waits for memory.
	keys := make([]string, len(pods))
	parallel.Chunks(len(pods), chunkLength, func(from, to int) { writeKeys(keys[from:to], pods[from:to]) })
	return keys
}

func writeKeys(keys []string, pods []*v1.Pod) {
	var text strings.Builder
	last := pods[len(pods)-1]
	text.Grow(len(pods) * (len(last.Namespace) + 1 + len(last.Name))) // A guess, since the exact size would take another pass over the pods.
	for i, pod := range pods {
		start := text.Len()
		text.WriteString(pod.Namespace)
		text.WriteByte('/')
		text.WriteString(pod.Name)
		keys[i] = text.String()[start:]
	}
}

// KeysOfBoth lists the keys that are in either map, in order.
func KeysOfBoth[M ~map[K]V, K cmp.Ordered, V any](a, b M) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
