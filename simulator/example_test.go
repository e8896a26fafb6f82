package simulator_test

import (
	"context"
	"fmt"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/simulator"
)

func ExampleSnapshot_Estimate() {
	ctx := context.Background()
	size := v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourcePods: resource.MustParse("110")}
	template := &simulator.Template{Node: &v1.Node{Status: v1.NodeStatus{Allocatable: size}}}
	var pods []*v1.Pod
	for _, cpu := range []string{"2", "2", "2", "8"} {
		requests := v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)}
		pods = append(pods, &v1.Pod{Spec: v1.PodSpec{Containers: []v1.Container{{Resources: v1.ResourceRequirements{Requests: requests}}}}})
	}

	scheduler, err := simulator.NewScheduler(ctx, simulator.SchedulerOptions{})
	if err != nil {
		panic(err)
	}
	snapshot, err := scheduler.NewSnapshot(ctx, simulator.Cluster{}, simulator.Fast)
	if err != nil {
		panic(err)
	}
	groups := scheduler.BuildPodGroups(pods)

	objections, err := snapshot.Objections(ctx, groups[1].Pods[0], []*simulator.Template{template})
	if err != nil {
		panic(err)
	}
	fmt.Println("the large pod:", objections[0][0].Reasons())

	estimate, err := snapshot.Estimate(ctx, template, groups, simulator.UpTo(10))
	if err != nil {
		panic(err)
	}
	fmt.Println("the others:", estimate.NodeCount, "nodes", estimate.Groups[0].Nodes)
	// Output:
	// the large pod: [Insufficient cpu]
	// the others: 2 nodes [0 0 1]
}
