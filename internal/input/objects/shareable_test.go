package objects_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
)

// A capture leaves out a kind that has no list of fields.
func TestEachKindSaysWhatMayLeave(t *testing.T) {
	writtenAnew := []string{"Autoscaler.scaleupsim", "CloudFile.scaleupsim"}
	assert.Subset(t, slices.AppendSeq(writtenAnew, maps.Keys(shareable.Kinds())), objects.TypedKinds())
}

func TestAPodKeepsOnlyTheSchedulersOwnWords(t *testing.T) {
	const count = "0/9 nodes are available"
	for reasons, want := range map[string]string{
		": 5 Insufficient nvidia.com/gpu, 4 Too many pods. preemption: 0/9 nodes": ": 5 Insufficient nvidia.com/gpu, 4 Too many pods",
		": 9 node(s) had untolerated taint {example.com/gpu: }.":                  ": 9 node(s) had untolerated taint {example.com/gpu: }",
		": pod has unbound immediate PersistentVolumeClaims. no new claims":       ": pod has unbound immediate PersistentVolumeClaims",
		": 2 extender https://a:SECRET@b refused, 7 node(s) were unschedulable.":  ": 7 node(s) were unschedulable",
		": 9 Insufficient rights for SECRET.":                                     "",
		" SECRET":                                                                 "",
	} {
		pod := &v1.Pod{Status: v1.PodStatus{Conditions: []v1.PodCondition{
			{Type: v1.PodScheduled, Status: v1.ConditionFalse, Reason: v1.PodReasonUnschedulable, Message: count + reasons},
		}}}
		objects.SlimPod(pod)
		require.Len(t, pod.Status.Conditions, 1)
		assert.Equal(t, count+want, pod.Status.Conditions[0].Message)
	}
}
