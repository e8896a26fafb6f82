package objects

import (
	"cmp"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// AutoscalingGroup is the API group of the autoscaler's own kinds.
	AutoscalingGroup = "autoscaling.x-k8s.io"
	// ActiveCapacity is the default provisioning strategy of a CapacityBuffer, and the only one that the autoscaler serves.
	ActiveCapacity = "buffer.x-k8s.io/active-capacity"
)

// CapacityQuota limits the total capacity of the nodes that it selects. Its status is accepted and dropped.
type CapacityQuota struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Selector *metav1.LabelSelector `json:"selector"`
		Limits   struct {
			Resources v1.ResourceList `json:"resources"`
		} `json:"limits"`
	} `json:"spec"`
	Status any `json:"status"`
}

// CapacityBuffer asks for spare room, in the shape of some pods.
type CapacityBuffer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ProvisioningStrategy *string                  `json:"provisioningStrategy"`
		PodTemplateRef       *v1.LocalObjectReference `json:"podTemplateRef"`
		ScalableRef          *ScalableRef             `json:"scalableRef"`
		Replicas             *int32                   `json:"replicas"`
		Percentage           *int32                   `json:"percentage"`
		Limits               v1.ResourceList          `json:"limits"`
	} `json:"spec"`
	Status struct {
		ProvisioningStrategy  *string                  `json:"provisioningStrategy"`
		PodTemplateRef        *v1.LocalObjectReference `json:"podTemplateRef"`
		PodTemplateGeneration any                      `json:"podTemplateGeneration"`
		Replicas              *int32                   `json:"replicas"`
		Conditions            []metav1.Condition       `json:"conditions"`
	} `json:"status"`
}

// ScalableRef names the workload whose pods a CapacityBuffer copies.
type ScalableRef struct {
	APIGroup string `json:"apiGroup"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
}

// beforeV1 is for a kind that has no v1 yet.
func (k *kind) beforeV1() *kind {
	k.versions = k.versions[1:]
	return k
}

func (in *inspection) capacityQuota(quota *CapacityQuota) {
	limits := quota.Spec.Limits.Resources
	path := specPath.Child("limits", "resources")
	quota.Status = nil
	if limits == nil {
		in.refuse(path.String(), "missing")
	}
	in.checkAmounts(limits, path)
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		if limit := limits[name]; limit.CmpInt64(limit.Value()) != 0 {
			in.refuse(path.Child(string(name)).String(), limit.String()+" must be a whole number that fits in 64 bits")
		}
	}
}

func (in *inspection) capacityBuffer(buffer *CapacityBuffer) {
	spec := &buffer.Spec
	status := &buffer.Status
	spec.ProvisioningStrategy = cmp.Or(spec.ProvisioningStrategy, new(ActiveCapacity))
	status.PodTemplateGeneration = nil
	for i := range status.Conditions {
		status.Conditions[i].Message = "" // It can quote a webhook or a server.
	}
	in.notNegative(spec.Replicas, "replicas")
	in.notNegative(spec.Percentage, "percentage")
	in.checkAmounts(spec.Limits, specPath.Child("limits"))
	template := spec.PodTemplateRef
	scalable := spec.ScalableRef
	switch {
	case template != nil && scalable != nil:
		in.refuse("spec.scalableRef", "cannot be given together with podTemplateRef")
	case template != nil && template.Name == "":
		in.refuse("spec.podTemplateRef.name", "missing")
	case template != nil && spec.Replicas == nil && spec.Limits == nil:
		in.refuse("spec.replicas", "missing: with a podTemplateRef, give replicas or limits")
	case scalable != nil && (scalable.Kind == "" || scalable.Name == ""):
		in.refuse("spec.scalableRef", "needs a kind and a name")
	}
}
