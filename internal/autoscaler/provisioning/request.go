// Package provisioning serves ProvisioningRequests as the Cluster Autoscaler
// does: one at a time, all or nothing, before the ordinary scale-up.
package provisioning

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

// Group is the API group of ProvisioningRequests.
const Group = "autoscaling.x-k8s.io"

// The classes that the autoscaler serves.
const (
	CheckCapacity = "check-capacity." + Group
	AtomicScaleUp = "best-effort-atomic-scale-up." + Group
)

// ClassAnnotation goes with kube.ConsumeAnnotation on a pod that runs on what a request has provided.
const ClassAnnotation = Group + "/provisioning-class-name"

// Serves reports whether the autoscaler knows a class.
func Serves(class string) bool { return class == CheckCapacity || class == AtomicScaleUp }

// Request asks for room for all of some pods at once.
type Request struct {
	// Name is namespace/name.
	Name, Class string
	// NoRetry makes a check of capacity fail for good.
	NoRetry bool
	// Provisioned ones were answered before the input was taken, and only keep their booking.
	Provisioned bool
	Pods        []*v1.Pod
	// Starts means that the pods are real, and become pending once there is room for them.
	Starts bool
}

// The autoscaler's reasons.
const (
	CapacityIsFound       = "CapacityIsFound"
	CapacityIsProvisioned = "CapacityIsProvisioned"
	CapacityIsNotFound    = "CapacityIsNotFound"
)

// Answer is what became of a request: an entry of the result's provisioningRequests.
type Answer struct {
	Request     string             `json:"request"`
	Class       string             `json:"class"`
	Provisioned bool               `json:"provisioned"`
	Failed      bool               `json:"failed,omitzero"`
	Reason      string             `json:"reason"`
	Detail      string             `json:"detail"`
	Pods        int                `json:"pods"`
	ScaleUps    []decision.ScaleUp `json:"scaleUps"`

	// Options and Outcomes are those of the decision on this request alone.
	Options  []decision.Option  `json:"-"`
	Outcomes *decision.Outcomes `json:"-"`
	// Started are the real pods that are pending now that the request has succeeded.
	Started []*v1.Pod `json:"-"`
}
