package kueue

import (
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AdmissionCheck is something besides quota that must agree before a Workload starts.
type AdmissionCheck struct {
	Object `json:",inline"`
	Spec   struct {
		ControllerName string `json:"controllerName"`
		Parameters     struct {
			APIGroup string `json:"apiGroup"`
			Kind     string `json:"kind"`
			Name     string `json:"name"`
		} `json:"parameters"`
		RetryDelayMinutes Unread `json:"retryDelayMinutes"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// ProvisioningRequestConfig says what a provisioning check asks of the autoscaler.
type ProvisioningRequestConfig struct {
	Object `json:",inline"`
	Spec   struct {
		ProvisioningClassName string            `json:"provisioningClassName"`
		Parameters            map[string]string `json:"parameters"`
		ManagedResources      []v1.ResourceName `json:"managedResources"`
		RetryStrategy         Unread            `json:"retryStrategy"`
		PodSetUpdates         Unread            `json:"podSetUpdates"`
		PodSetMergePolicy     Unread            `json:"podSetMergePolicy"`
	} `json:"spec"`
}

// CheckState is what one admission check has said about a Workload.
type CheckState struct {
	Name          string         `json:"name"`
	State         string         `json:"state"`
	Message       string         `json:"message"`
	PodSetUpdates []PodSetUpdate `json:"podSetUpdates"`

	LastTransitionTime  Unread `json:"lastTransitionTime"`
	RequeueAfterSeconds Unread `json:"requeueAfterSeconds"`
	RetryCount          Unread `json:"retryCount"`
}

// The states of a check that has answered.
const (
	CheckReady    = "Ready"
	CheckRetry    = "Retry"
	CheckRejected = "Rejected"
)

// PodSetUpdate is something that admission adds to a pod template.
type PodSetUpdate struct {
	Name         string            `json:"name"`
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
	NodeSelector map[string]string `json:"nodeSelector"`
	Tolerations  []v1.Toleration   `json:"tolerations"`
}
