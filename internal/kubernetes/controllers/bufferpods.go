package controllers

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// bufferStatus is what a buffer asks for at one moment.
type bufferStatus struct {
	pod      *v1.Pod
	replicas int
	refused  NotCreated
}

// BufferPods returns the pods that the autoscaler imagines for the CapacityBuffers, as of the last Step.
// They never exist, so they get no claims of their own.
func (m *Manager) BufferPods() (pods []*v1.Pod, err error) {
	m.follow()
	for b, status := range m.bufferStatuses() {
		if len(m.pods)+len(m.idle)+len(pods)+status.replicas > objects.MaxPods {
			return nil, b.entry.Problemf("spec", "%d more pods take the input past the limit of %d", status.replicas, objects.MaxPods)
		}
		model := unboundCopy(status.pod)
		model.OwnerReferences = []metav1.OwnerReference{{Kind: kube.BufferKind, Name: b.podPrefix(), UID: b.UID, Controller: new(true)}}
		for i := range status.replicas {
			pod := new(*model)
			suffix := "-" + strconv.Itoa(i+1)
			pod.Name = b.podPrefix() + suffix
			pod.UID = b.UID + types.UID(suffix)
			pods = append(pods, pod)
		}
	}
	return pods, nil
}

// podPrefix also names the pods' workload, since a buffer is often called like the Deployment that it serves.
func (b *buffer) podPrefix() string { return "capacity-buffer-" + b.Name }

func (m *Manager) bufferStatuses() iter.Seq2[*buffer, bufferStatus] {
	return func(yield func(*buffer, bufferStatus) bool) {
		left := map[string]apiserver.Quotas{}
		for _, b := range m.workloads.buffers {
			if left[b.Namespace] == nil {
				left[b.Namespace] = m.chargedQuotas(b.Namespace).Clone()
			}
			if !yield(b, m.statusOf(b, left[b.Namespace])) {
				return
			}
		}
	}
}

// statusOf takes the buffer's share out of the quotas.
func (m *Manager) statusOf(b *buffer, quotas apiserver.Quotas) bufferStatus {
	options := m.workloads.bufferOptions
	if b.byStatus {
		return bufferStatus{pod: b.model, replicas: int(max(0, *b.Status.Replicas))}
	}
	var running []*podState
	for _, target := range b.targets {
		if c := m.byKey[target.objectKey]; c != nil { // A pod set may have taken over from its child.
			running = append(running, c.pods...)
		}
	}
	status := bufferStatus{pod: b.model}
	scale := cmp.Or(b.scale, new(len(running)))
	if len(running) > 0 {
		status.pod = slices.MaxFunc(running, func(a, b *podState) int {
			return cmp.Or(createdAt(a.pod).Compare(createdAt(b.pod)), a.sequence-b.sequence)
		}).pod
	}
	wanted := b.wanted(status.pod, *scale, options.SmallerCount)
	var denial apiserver.Denial
	if len(running) == 0 && !options.NoDryRun { // The API server checks a dry run against the quotas too.
		denial = cmp.Or(b.denial, m.chargedQuotas(b.Namespace).Denial(status.pod))
	}
	if !denial.Refuses() {
		status.replicas, denial = quotas.Reserve(status.pod, wanted)
	}
	if status.replicas < wanted {
		status.refused = notCreatedBy(denial, b.Namespace, b.podPrefix(), wanted-status.replicas)
	}
	return status
}

// wanted is how many pods the spec asks for.
func (b *buffer) wanted(pod *v1.Pod, scale int, smallerCount bool) int {
	var counts []int
	pick := slices.Max[[]int]
	rounding := 99
	if smallerCount {
		pick = slices.Min[[]int]
		rounding = 0
	}
	if b.Spec.Replicas != nil {
		counts = append(counts, int(*b.Spec.Replicas))
	}
	if b.Spec.Percentage != nil && b.Spec.ScalableRef != nil {
		counts = append(counts, (int(*b.Spec.Percentage)*scale+rounding)/100)
	}
	most, _ := podsWithin(b.Spec.Limits, pod)
	switch {
	case len(counts) == 0:
		return most
	case b.Spec.Limits == nil:
		return pick(counts)
	}
	return min(pick(counts), most)
}
