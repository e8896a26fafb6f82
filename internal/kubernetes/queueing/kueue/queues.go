package kueue

import (
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is what every kind starts with.
type Object struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
}

// Unread is a field that has no bearing on the answer. It is listed so that it does not count as unknown.
type Unread = any

// ResourceFlavor is a kind of node, as far as quota goes.
type ResourceFlavor struct {
	Object `json:",inline"`
	Spec   struct {
		NodeLabels   map[string]string `json:"nodeLabels"`
		NodeTaints   []v1.Taint        `json:"nodeTaints"`
		Tolerations  []v1.Toleration   `json:"tolerations"`
		TopologyName string            `json:"topologyName"`
	} `json:"spec"`
}

// ClusterQueue owns quota, and says who may use it and in which order.
type ClusterQueue struct {
	Object `json:",inline"`
	Spec   ClusterQueueSpec `json:"spec"`
	Status Unread           `json:"status"`
}

// ClusterQueueSpec is read by its v1beta2 fields.
type ClusterQueueSpec struct {
	ResourceGroups          []ResourceGroup       `json:"resourceGroups"`
	CohortName              string                `json:"cohortName"`
	QueueingStrategy        string                `json:"queueingStrategy"`
	NamespaceSelector       *metav1.LabelSelector `json:"namespaceSelector"`
	FlavorFungibility       FlavorFungibility     `json:"flavorFungibility"`
	Preemption              Preemption            `json:"preemption"`
	StopPolicy              string                `json:"stopPolicy"`
	AdmissionChecksStrategy struct {
		AdmissionChecks []CheckRule `json:"admissionChecks"`
	} `json:"admissionChecksStrategy"`
	FairSharing    Unread `json:"fairSharing"`
	AdmissionScope Unread `json:"admissionScope"`

	// Only v1beta1 has these.
	Cohort          string   `json:"cohort"`
	AdmissionChecks []string `json:"admissionChecks"`
}

// ResourceGroup lists resources that must all come from one flavor.
type ResourceGroup struct {
	CoveredResources []v1.ResourceName `json:"coveredResources"`
	Flavors          []FlavorQuotas    `json:"flavors"`
}

// FlavorQuotas is the quota of one flavor.
type FlavorQuotas struct {
	Name      string          `json:"name"`
	Resources []ResourceQuota `json:"resources"`
}

// ResourceQuota is the quota of one resource of one flavor.
type ResourceQuota struct {
	Name           v1.ResourceName    `json:"name"`
	NominalQuota   *resource.Quantity `json:"nominalQuota"`
	BorrowingLimit *resource.Quantity `json:"borrowingLimit"`
	LendingLimit   *resource.Quantity `json:"lendingLimit"`
}

// FlavorFungibility says when the search for a flavor goes on past one that would do.
type FlavorFungibility struct {
	WhenCanBorrow  string `json:"whenCanBorrow"`
	WhenCanPreempt string `json:"whenCanPreempt"`
	Preference     string `json:"preference"`
}

// Preemption says whom a queue's Workloads may evict.
type Preemption struct {
	WithinClusterQueue  string `json:"withinClusterQueue"`
	ReclaimWithinCohort string `json:"reclaimWithinCohort"`
	BorrowWithinCohort  struct {
		Policy               string `json:"policy"`
		MaxPriorityThreshold *int32 `json:"maxPriorityThreshold"`
	} `json:"borrowWithinCohort"`
}

// CheckRule applies an admission check to some flavors, or to all if it lists none.
type CheckRule struct {
	Name      string   `json:"name"`
	OnFlavors []string `json:"onFlavors"`
}

// Cohort lets the queues and Cohorts below it share quota.
type Cohort struct {
	Object `json:",inline"`
	Spec   struct {
		ParentName     string          `json:"parentName"`
		ResourceGroups []ResourceGroup `json:"resourceGroups"`
		FairSharing    Unread          `json:"fairSharing"`
	} `json:"spec"`
	Status Unread `json:"status"`
}

// LocalQueue is a namespace's way into a ClusterQueue.
type LocalQueue struct {
	Object `json:",inline"`
	Spec   struct {
		ClusterQueue string `json:"clusterQueue"`
		StopPolicy   string `json:"stopPolicy"`
		FairSharing  Unread `json:"fairSharing"`
	} `json:"spec"`
	Status Unread `json:"status"`
}

// Stops reports whether a stop policy keeps new Workloads out.
func Stops(policy string) bool { return policy == Hold || policy == HoldAndDrain }
