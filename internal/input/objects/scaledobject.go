package objects

import (
	"cmp"
	"fmt"
	"strconv"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// PausedAnnotation pauses a ScaledObject. With "-replicas" after it, it also holds the target at that count.
const PausedAnnotation = "autoscaling.keda.sh/paused"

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
	if count, err := strconv.ParseUint(s.Annotations[PausedAnnotation+"-replicas"], 10, 31); err == nil {
		return int(count), int(count), true
	}
	return int(ptr.Deref(s.Spec.MinReplicaCount, 0)), int(ptr.Deref(s.Spec.MaxReplicaCount, 100)), s.Annotations[PausedAnnotation] != "true"
}

func (in *inspection) scaledObject(s *ScaledObject) {
	s.Spec.ScaleTargetRef.Kind = cmp.Or(s.Spec.ScaleTargetRef.Kind, "Deployment")
	if s.Spec.ScaleTargetRef.Name == "" {
		in.refuse("spec.scaleTargetRef", "needs a name")
	}
	in.notNegative(s.Spec.MinReplicaCount, "minReplicaCount")
	in.notNegative(s.Spec.MaxReplicaCount, "maxReplicaCount")
	if least, most, _ := s.Bounds(); least > most && !in.entry.Created { // A cluster without KEDA's webhook keeps such an object.
		in.refuse("spec.minReplicaCount", fmt.Sprintf("%d is above maxReplicaCount, %d", least, most))
	}
}
