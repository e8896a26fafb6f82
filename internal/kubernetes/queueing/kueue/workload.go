package kueue

import (
	"encoding/json"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Workload is what waits in a queue on a Job's behalf.
type Workload struct {
	Object `json:",inline"`
	Spec   WorkloadSpec   `json:"spec"`
	Status WorkloadStatus `json:"status,omitzero"`
}

// WorkloadSpec is what a Workload asks for.
type WorkloadSpec struct {
	QueueName        string            `json:"queueName"`
	Priority         int32             `json:"priority"`
	PriorityClassRef *PriorityClassRef `json:"priorityClassRef,omitempty"`
	Active           *bool             `json:"active,omitempty"`
	PodSets          []PodSet          `json:"podSets"`

	PriorityClassName           Unread `json:"priorityClassName,omitempty"`
	PriorityClassSource         Unread `json:"priorityClassSource,omitempty"`
	MaximumExecutionTimeSeconds Unread `json:"maximumExecutionTimeSeconds,omitempty"`
	PreemptionGates             Unread `json:"preemptionGates,omitempty"`
}

// PriorityClassRef names the class that gave a Workload its priority.
type PriorityClassRef struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// PodSet is a number of like pods.
type PodSet struct {
	Name            string              `json:"name"`
	Count           int32               `json:"count"`
	MinCount        int32               `json:"minCount,omitempty"`
	Template        *v1.PodTemplateSpec `json:"template"`
	TopologyRequest Unread              `json:"topologyRequest,omitempty"`
}

// WorkloadStatus is what a Workload has been given.
type WorkloadStatus struct {
	Admission       *Admission         `json:"admission,omitempty"`
	Conditions      []metav1.Condition `json:"conditions,omitempty"`
	AdmissionChecks []CheckState       `json:"admissionChecks,omitempty"`
	ReclaimablePods []struct {
		Name  string `json:"name"`
		Count int32  `json:"count"`
	} `json:"reclaimablePods,omitempty"`

	RequeueState          Unread `json:"requeueState,omitempty"`
	ResourceRequests      Unread `json:"resourceRequests,omitempty"`
	SchedulingStats       Unread `json:"schedulingStats,omitempty"`
	NominatedClusterNames Unread `json:"nominatedClusterNames,omitempty"`
	ClusterName           Unread `json:"clusterName,omitempty"`
	UnhealthyNodes        Unread `json:"unhealthyNodes,omitempty"`
	PreemptionGates       Unread `json:"preemptionGates,omitempty"`
	PastSeconds           Unread `json:"accumulatedPastExecutionTimeSeconds,omitempty"`
	PastSecondsV1beta1    Unread `json:"accumulatedPastExexcutionTimeSeconds,omitempty"` // Kueue's own spelling.
}

// Admission is the quota that a Workload holds.
type Admission struct {
	ClusterQueue      string             `json:"clusterQueue"`
	PodSetAssignments []PodSetAssignment `json:"podSetAssignments"`
}

// PodSetAssignment is the quota that one pod set holds, in total.
type PodSetAssignment struct {
	Name          string                     `json:"name"`
	Flavors       map[v1.ResourceName]string `json:"flavors,omitempty"`
	ResourceUsage v1.ResourceList            `json:"resourceUsage,omitempty"`
	Count         *int32                     `json:"count,omitempty"`

	TopologyAssignment     Unread `json:"topologyAssignment,omitempty"`
	DelayedTopologyRequest Unread `json:"delayedTopologyRequest,omitempty"`
}

// The conditions of a Workload.
const (
	QuotaReserved = "QuotaReserved"
	Admitted      = "Admitted"
	Evicted       = "Evicted"
	Finished      = "Finished"
)

// Is reports whether a condition is true.
func (w *Workload) Is(condition string) bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, condition)
}

// Deactivated reports whether someone has taken the Workload out of its queue.
func (w *Workload) Deactivated() bool { return w.Spec.Active != nil && !*w.Spec.Active }

// HoldsQuota reports whether the Workload counts as usage.
func (w *Workload) HoldsQuota() bool {
	return w.Status.Admission != nil && w.Is(QuotaReserved) && !w.Is(Finished) && !w.Deactivated()
}

// MarshalJSON writes the pod template as Kubernetes does, whichever encoder asks.
func (w *Workload) MarshalJSON() ([]byte, error) {
	type plain Workload
	return json.Marshal((*plain)(w))
}

// WorkloadPriorityClass sets a Workload's place in its queue, and not its pods' priority.
type WorkloadPriorityClass struct {
	Object      `json:",inline"`
	Value       int32  `json:"value"`
	Description Unread `json:"description"`
}
