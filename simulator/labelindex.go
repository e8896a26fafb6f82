package simulator

import (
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

// addedPods indexes what was added to a snapshot, so that many small workloads do not each read all of it.
type addedPods struct {
	seen progress
	// runs lists, under each tag, where the runs of placements that have it start.
	runs map[tag][]int32
	// onTemplates has the tags of the pods that new nodes start with.
	onTemplates map[tag]bool
}

func newAddedPods(b *base) *addedPods {
	return &addedPods{seen: progress{nodes: len(b.existing)}, runs: map[tag][]int32{}, onTemplates: map[tag]bool{}}
}

// runsSince lists where runs of placements of one class start, from a position on: at least those whose pods have all the tags.
func (a *addedPods) runsSince(s *Snapshot, position int, tags []tag) []int32 {
	for ; a.seen.placements < len(s.placements); a.seen.placements++ {
		if at := a.seen.placements; at == 0 || s.placements[at].class != s.placements[at-1].class {
			for t := range s.placements[at].class.tags {
				a.runs[t] = append(a.runs[t], int32(at))
			}
		}
	}
	rarest := slices.MinFunc(tags, func(x, y tag) int { return len(a.runs[x]) - len(a.runs[y]) })
	return tailFrom(a.runs[rarest], position)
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
