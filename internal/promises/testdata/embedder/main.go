// Command embedder stands for a fork: it has its own node groups and its own Reasons.
package main

import (
	"context"
	"fmt"
	"log"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

type cloudGroup struct{}

func (cloudGroup) Id() string               { return "general" }
func (cloudGroup) MinSize() int             { return 0 }
func (cloudGroup) MaxSize() int             { return 10 }
func (cloudGroup) TargetSize() (int, error) { return 0, nil }

type forksReasons interface{ Reasons() []string }

func pod(name, cpu string) *v1.Pod {
	requests := v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)}
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec:       v1.PodSpec{Containers: []v1.Container{{Resources: v1.ResourceRequirements{Requests: requests}}}},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	size := v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourcePods: resource.MustParse("110")}
	template := &simulator.Template{Node: &v1.Node{Status: v1.NodeStatus{Capacity: size, Allocatable: size}}}
	pods := []*v1.Pod{pod("web-0", "3"), pod("web-1", "3"), pod("huge", "64")}
	scheduler := must(simulator.NewScheduler(ctx, simulator.SchedulerOptions{}))

	result := must(orchestrator.Simulate(ctx, orchestrator.Input{
		Cluster:        simulator.Cluster{Pods: pods},
		NodeGroups:     []orchestrator.NodeGroup{cloudGroup{}},
		NodeGroupInfos: map[string]orchestrator.NodeGroupInfo{"general": {Template: template}},
	}, orchestrator.Options{Scheduler: scheduler}))
	up := result.ScaleUps[0]
	stuck := result.PodsRemainUnschedulable[0]
	var why forksReasons = stuck.RejectedNodeGroups["general"]
	fmt.Printf("%s %d -> %d\n%s: %v\n", up.NodeGroup, up.CurrentSize, up.NewSize, stuck.Pods[0], why.Reasons())

	snapshot := must(scheduler.NewSnapshot(ctx, simulator.Cluster{}, simulator.Fast))
	estimate := must(snapshot.Estimate(ctx, template, equivalence.BuildPodGroups(pods[:2]), simulator.UpTo(10)))
	fmt.Println("the estimator alone:", estimate.NodeCount, "nodes")
}
