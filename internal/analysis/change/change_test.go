package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/analysis/change"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestEveryActionHasWordsOfItsOwn(t *testing.T) {
	seen := map[string]bool{"": true}
	for action := change.Tolerate; action <= change.RaiseTotal; action++ {
		text := change.Change{Action: action, NodeGroup: "g", Key: "k", Value: "v"}.String()
		assert.False(t, seen[text], "action %d: %q", action, text)
		assert.NotContains(t, text, "{")
		seen[text] = true
	}
	assert.Equal(t, "wait until the backoff of {key} ends", change.Change{Action: change.EndBackoff, NodeGroup: "{key}"}.String(), "a name stays text")
}

func TestLoweringTakesFromTheLargestRequestOfACopy(t *testing.T) {
	container := func(cpu string) v1.Container {
		return v1.Container{Resources: v1.ResourceRequirements{Requests: v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)}}}
	}
	pod := &v1.Pod{Spec: v1.PodSpec{Containers: []v1.Container{container("1"), container("6")}}}
	lowered := change.Pod(pod, []change.Change{{Action: change.LowerRequest, Key: "cpu", Value: "4"}})
	assert.Equal(t, "1", lowered.Spec.Containers[0].Resources.Requests.Cpu().String())
	assert.Equal(t, "3", lowered.Spec.Containers[1].Resources.Requests.Cpu().String())
	assert.Equal(t, "6", pod.Spec.Containers[1].Resources.Requests.Cpu().String())
}

func TestRaisingAGPUTotalLeavesTheCallersMap(t *testing.T) {
	options := decision.Options{MaxGPUs: map[string]int64{"t4": 1}}
	assert.Equal(t, int64(3), change.Options(options, []change.Change{{Action: change.RaiseTotal, Key: "t4", To: 3}}).MaxGPUs["t4"])
	assert.Equal(t, int64(1), options.MaxGPUs["t4"])
}
