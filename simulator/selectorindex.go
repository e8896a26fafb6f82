package simulator

import (
	"maps"
	"slices"
)

// selectorIndex finds, among things that select by labels, those that may select some object.
type selectorIndex struct {
	// Each position is under one label that it requires, or else in unfiled. The lists are in ascending order.
	byLabel map[string]map[string][]int32
	keys    []string
	unfiled []int32
}

func (x *selectorIndex) add(position int, required []tag) {
	if len(required) == 0 {
		x.unfiled = append(x.unfiled, int32(position))
		return
	}
	rarest := slices.MinFunc(required, func(a, b tag) int { return len(x.byLabel[a.key][a.value]) - len(x.byLabel[b.key][b.value]) })
	byValue := x.byLabel[rarest.key]
	if byValue == nil {
		byValue = map[string][]int32{}
		x.byLabel[rarest.key], x.keys = byValue, append(x.keys, rarest.key)
	}
	byValue[rarest.value] = append(byValue[rarest.value], int32(position))
}

func newSelectorIndex() *selectorIndex {
	return &selectorIndex{byLabel: map[string]map[string][]int32{}}
}

// candidates lists, from a position on, what may select these labels. The list is read-only.
func (x *selectorIndex) candidates(labels map[string]string, position int) []int32 {
	found, keys := tailFrom(x.unfiled, position), x.keys
	if len(keys) > len(labels) {
		keys = slices.Collect(maps.Keys(labels))
	}
	for _, key := range keys {
		value, has := labels[key]
		if more := tailFrom(x.byLabel[key][value], position); has && len(found) == 0 {
			found = more
		} else if has && len(more) > 0 {
			found = slices.Concat(found, more)
			slices.Sort(found)
		}
	}
	return found
}

// tailFrom cuts an ascending list.
func tailFrom(list []int32, position int) []int32 {
	at, _ := slices.BinarySearch(list, int32(position))
	return list[at:]
}
