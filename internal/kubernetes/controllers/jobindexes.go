package controllers

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
)

// indexLabel has the name of the annotation.
const indexLabel = batchv1.JobCompletionIndexAnnotation

const noIndex = -1

func isIndexed(job *batchv1.Job) bool {
	return ptr.Deref(job.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// completionsOf takes a work queue to have no end.
func completionsOf(job *batchv1.Job) int { return int(ptr.Deref(job.Spec.Completions, math.MaxInt32)) }

// failedIndexesOf counts those in its status.
func failedIndexesOf(job *batchv1.Job) int {
	return parseIndexes(ptr.Deref(job.Status.FailedIndexes, "")).countBelow(completionsOf(job))
}

func indexOf(pod *v1.Pod) int {
	index, err := strconv.ParseUint(pod.Labels[indexLabel], 10, 31)
	if err != nil {
		return noIndex
	}
	return int(index)
}

type interval struct{ first, last int }

// indexes are in rising order.
type indexes []interval

// parseIndexes reads a text such as 1,3-5. Like Kubernetes, it passes over what it cannot read.
func parseIndexes(text string) indexes {
	var list indexes
	for part := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, errFirst := strconv.ParseUint(from, 10, 31)
		last, errLast := strconv.ParseUint(cmp.Or(to, from), 10, 31)
		if errFirst == nil && errLast == nil {
			list = append(list, interval{int(first), int(last)})
		}
	}
	slices.SortFunc(list, func(a, b interval) int { return a.first - b.first })
	return list
}

func (list indexes) countBelow(end int) int {
	count := 0
	for _, in := range list {
		count += max(0, min(in.last, end-1)-in.first+1)
	}
	return count
}

// firstOutside is the first index, from the given one on, that is not listed.
func (list indexes) firstOutside(index int) int {
	for _, in := range list {
		if in.first <= index && index <= in.last {
			index = in.last + 1
		}
	}
	return index
}

// namesIndex reports whether its affinity or spread has the indexLabel, in a selector or as a key to match.
func (w *workload) namesIndex() bool {
	spec := &w.template.Spec
	return bytes.Contains(fingerprint.List(fingerprint.Message(nil, spec.Affinity), spec.TopologySpreadConstraints), []byte(indexLabel))
}
