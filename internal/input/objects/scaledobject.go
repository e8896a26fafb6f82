package objects

import (
	"cmp"
	"fmt"
	"strconv"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	pausedAnnotation          = "autoscaling.keda.sh/paused"
	pausedReplicasAnnotation  = "autoscaling.keda.sh/paused-replicas"
	forceActivationAnnotation = "autoscaling.keda.sh/force-activation"
)

// ScaledObject holds the bounds of KEDA's kind. Its other fields are dropped.
type ScaledObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ScaleTargetRef   autoscalingv1.CrossVersionObjectReference `json:"scaleTargetRef"`
		IdleReplicaCount *int32                                    `json:"idleReplicaCount"`
		MinReplicaCount  *int32                                    `json:"minReplicaCount"`
		MaxReplicaCount  *int32                                    `json:"maxReplicaCount"`
	} `json:"spec"`
}

// Bounds has KEDA's defaults. held is false if the object is paused wherever its target stands.
func (s *ScaledObject) Bounds() (least, most int, held bool) {
	if count, paused := s.pausedReplicas(); paused {
		return count, count, true
	}
	least = int(ptr.Deref(s.Spec.MinReplicaCount, 0))
	most = int(ptr.Deref(s.Spec.MaxReplicaCount, 100))
	if s.isOn(forceActivationAnnotation) {
		least = max(least, min(1, most))
	}
	return least, most, !s.isOn(pausedAnnotation)
}

// MayIdle reports whether a target at zero stays there, below the minimum, until a trigger is active.
func (s *ScaledObject) MayIdle() bool {
	_, paused := s.pausedReplicas()
	return s.Spec.IdleReplicaCount != nil && !paused && !s.isOn(forceActivationAnnotation)
}

func (s *ScaledObject) pausedReplicas() (count int, paused bool) {
	parsed, err := strconv.ParseUint(s.Annotations[pausedReplicasAnnotation], 10, 31)
	return int(parsed), err == nil
}

// isOn takes any value that is not false for true, as KEDA does.
func (s *ScaledObject) isOn(annotation string) bool {
	text, given := s.Annotations[annotation]
	on, err := strconv.ParseBool(text)
	return given && (on || err != nil)
}

func (in *inspection) scaledObject(s *ScaledObject) {
	s.Spec.ScaleTargetRef.Kind = cmp.Or(s.Spec.ScaleTargetRef.Kind, "Deployment")
	if s.Spec.ScaleTargetRef.Name == "" {
		in.refuse("spec.scaleTargetRef", "needs a name")
	}
	in.notNegative(s.Spec.MinReplicaCount, "minReplicaCount")
	in.notNegative(s.Spec.MaxReplicaCount, "maxReplicaCount")
	if least, most, _ := s.Bounds(); least > most && !in.entry.FromCluster { // A cluster without KEDA's webhook keeps such an object.
		in.refuse("spec.minReplicaCount", fmt.Sprintf("%d is above maxReplicaCount, %d", least, most))
	}
}
