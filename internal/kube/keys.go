package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
)

// Keys is Key of each pod, and never nil. It cuts them from a shared buffer, which spares an allocation for each.
func Keys(pods []*v1.Pod) []string {
	var text strings.Builder
	if len(pods) > 0 { // A guess, since the exact size would take another pass over the pods.
		last := pods[len(pods)-1]
		text.Grow(len(pods) * (len(last.Namespace) + 1 + len(last.Name)))
	}
	keys := make([]string, len(pods))
	for i, pod := range pods {
		start := text.Len()
		text.WriteString(pod.Namespace)
		text.WriteByte('/')
		text.WriteString(pod.Name)
		keys[i] = text.String()[start:]
	}
	return keys
}

// KeysOfBoth lists the keys that are in either map, in order.
func KeysOfBoth[M ~map[K]V, K cmp.Ordered, V any](a, b M) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
