package simulator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"github.com/scaleupsim/scaleupsim/simulator"
)

func TestTheThreeCallsOfAFork(t *testing.T) {
	cpu := func(cores string) v1.ResourceList { return v1.ResourceList{v1.ResourceCPU: resource.MustParse(cores)} }
	pod := func(cores string) *v1.Pod {
		return &v1.Pod{Spec: v1.PodSpec{Containers: []v1.Container{{Resources: v1.ResourceRequirements{Requests: cpu(cores)}}}}}
	}
	small := pod("3")
	large := pod("8")
	node := &v1.Node{Status: v1.NodeStatus{Allocatable: cpu("4")}}
	node.Name = "a"
	node.Status.Allocatable[v1.ResourcePods] = resource.MustParse("110")
	template := framework.NewNodeInfo()
	template.SetNode(node)
	nodes := cache.NewSnapshot(nil, []*v1.Node{node})
	scheduler, err := simulator.NewScheduler(t.Context(), simulator.SchedulerOptions{})
	require.NoError(t, err)

	unschedulable, left, err := scheduler.UnschedulableInHost(t.Context(), nodes, []*v1.Pod{small, large})
	require.NoError(t, err)
	assert.Equal(t, []*v1.Pod{large}, unschedulable)
	assert.Equal(t, []*v1.Pod{small}, left)

	rows, err := scheduler.CheckInHost(t.Context(), nodes, []fwk.NodeInfo{template}, []*v1.Pod{small, large})
	require.NoError(t, err)
	assert.Nil(t, rows[0][0])
	assert.Equal(t, []string{"Insufficient cpu"}, rows[1][0].Reasons())

	request := simulator.HostRequest{Nodes: nodes, Template: template, Groups: [][]*v1.Pod{{small, pod("3")}}, MayAddNode: simulator.UpTo(5)}
	count, _, err := scheduler.EstimateInHost(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, 2, count)
}
