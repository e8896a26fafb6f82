package controllers

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/admission"
)

// indexLabel has the name of the annotation.
const indexLabel = batchv1.JobCompletionIndexAnnotation

// syncJob gives an Indexed Job's new pods the lowest indexes that are left. It does so only
// where that can matter, since pods with labels of their own are each simulated alone.
func (m *Manager) syncJob(c *controller, job *batchv1.Job) {
	if len(c.pods) >= c.replicas {
		return
	}
	if ptr.Deref(job.Spec.CompletionMode, "") != batchv1.IndexedCompletion || !m.workloads.selectByIndex {
		m.resize(c, false, c.replicas)
		return
	}
	running := map[string]bool{}
	for _, p := range c.pods {
		running[p.pod.Labels[indexLabel]] = true
	}
	model := m.modelOf(c, false)
	for index := uncompleted(job, 0); model != nil && len(c.pods) < c.replicas; index = uncompleted(job, index+1) {
		if text := strconv.Itoa(index); !running[text] && !m.create(c, admission.WithLabels(model, labels.Set{indexLabel: text}), "") {
			c.notCreated.Pods += c.replicas - len(c.pods) - 1
			return
		}
	}
}

// uncompleted is the first index, from the given one on, that the status does not list in a text such as 1,3-5.
func uncompleted(job *batchv1.Job, index int) int {
	for interval := range strings.SplitSeq(job.Status.CompletedIndexes, ",") {
		from, to, _ := strings.Cut(interval, "-")
		first, errFirst := strconv.ParseUint(from, 10, 31)
		last, errLast := strconv.ParseUint(cmp.Or(to, from), 10, 31)
		if errFirst == nil && errLast == nil && int(first) <= index && index <= int(last) {
			index = int(last) + 1
		}
	}
	return index
}

// namesIndex reports whether its affinity or spread has the indexLabel, in a selector or as a key to match.
func (w *workload) namesIndex() bool {
	spec := &w.template.Spec
	return bytes.Contains(fingerprint.List(fingerprint.Message(nil, spec.Affinity), spec.TopologySpreadConstraints), []byte(indexLabel))
}
