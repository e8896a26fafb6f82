package scheduler

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// tag is something by which pods can be looked up: a label that they have, or an affinity term.
type tag struct {
	key, value string
	term       *existingTerm
}

// requiredTags lists the labels that every pod which a selector matches must have.
func requiredTags(selector labels.Selector) (tags []tag) {
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if value, exact := selector.RequiresExactMatch(requirement.Key()); exact {
			tags = append(tags, tag{key: requirement.Key(), value: value})
		}
	}
	return tags
}

func (c *class) tags(yield func(tag) bool) {
	for key, value := range c.pod.Labels {
		if !yield(tag{key: key, value: value}) {
			return
		}
	}
	for _, term := range c.terms {
		if !yield(tag{term: term}) {
			return
		}
	}
}

// tagIndex lists positions under tags, each list in ascending order.
type tagIndex map[tag][]int32

// rarest is the tag with the shortest list. There must be one.
func (x tagIndex) rarest(tags []tag) tag {
	return slices.MinFunc(tags, func(a, b tag) int { return len(x[a]) - len(x[b]) })
}

// add files something that selects by labels under one that it requires, or else under the zero tag.
func (x tagIndex) add(position int, required []tag) {
	var under tag
	if len(required) > 0 {
		under = x.rarest(required)
	}
	x[under] = append(x[under], int32(position))
}

// selecting yields, in no order, all that was added and may select these labels.
func (x tagIndex) selecting(labels map[string]string) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, position := range x[tag{}] {
			if !yield(position) {
				return
			}
		}
		for key, value := range labels {
			for _, position := range x[tag{key: key, value: value}] {
				if !yield(position) {
					return
				}
			}
		}
	}
}

// candidates lists, from a position on, what was added and may select these labels.
func (x tagIndex) candidates(labels map[string]string, position int) []int32 {
	found := slices.Clone(x.from(tag{}, position))
	for key, value := range labels {
		found = append(found, x.from(tag{key: key, value: value}, position)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x tagIndex) from(t tag, position int) []int32 {
	at, _ := slices.BinarySearch(x[t], int32(position))
	return x[t][at:]
}

// addedPods indexes what was added to a snapshot, so that many small workloads do not each read all of it.
type addedPods struct {
	// first is the placement at which it starts.
	first int
	seen  progress
	runs  tagIndex
	// onTemplates has the tags of the pods that new nodes start with.
	onTemplates map[tag]bool
}

func newAddedPods(seen progress) *addedPods {
	return &addedPods{first: seen.placements, seen: seen, runs: tagIndex{}, onTemplates: map[tag]bool{}}
}

func (a *addedPods) catchUp(s *Snapshot) {
	for ; a.seen.placements < len(s.placements); a.seen.placements++ {
		if at := a.seen.placements; at == a.first || s.placements[at].class != s.placements[at-1].class {
			for t := range s.placements[at].class.tags {
				a.runs[t] = append(a.runs[t], int32(at))
			}
		}
	}
}

// runsSince lists where runs of placements of one class start, from a position on: at least those whose pods have all the tags.
func (a *addedPods) runsSince(s *Snapshot, position int, tags []tag) []int32 {
	a.catchUp(s)
	return a.runs.from(a.runs.rarest(tags), position)
}

// mayBeOnTemplates is false if no new node starts with a pod that has all the tags.
func (a *addedPods) mayBeOnTemplates(s *Snapshot, tags []tag) bool {
	var last *baseNode
	for _, n := range s.nodes[a.seen.nodes:] {
		if n.baseNode == last {
			continue
		}
		last = n.baseNode
		for _, class := range n.podClasses {
			for t := range class.tags {
				a.onTemplates[t] = true
			}
		}
	}
	a.seen.nodes = len(s.nodes)
	return !slices.ContainsFunc(tags, func(t tag) bool { return !a.onTemplates[t] })
}
