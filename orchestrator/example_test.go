package orchestrator_test

import (
	"context"
	"fmt"
	"log"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

func pendingPod(name, cpu string) *v1.Pod {
	requests := v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)}
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec:       v1.PodSpec{Containers: []v1.Container{{Resources: v1.ResourceRequirements{Requests: requests}}}},
	}
}

func newNode(cpu string) *simulator.Template {
	size := v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu), v1.ResourceMemory: resource.MustParse("16Gi"), v1.ResourcePods: resource.MustParse("110")}
	return &simulator.Template{Node: &v1.Node{Status: v1.NodeStatus{Capacity: size, Allocatable: size}}}
}

// smallAndLarge has two empty groups, of 2 and 8 cores.
func smallAndLarge(pods ...*v1.Pod) orchestrator.Input {
	return orchestrator.Input{
		Cluster:        simulator.Cluster{Pods: pods},
		NodeGroups:     []orchestrator.NodeGroup{orchestrator.NewNodeGroup("small", 0, 10, 0), orchestrator.NewNodeGroup("large", 0, 10, 0)},
		NodeGroupInfos: map[string]orchestrator.NodeGroupInfo{"small": {Template: newNode("2")}, "large": {Template: newNode("8")}},
	}
}

func ExampleSimulate() {
	input := smallAndLarge(pendingPod("web-0", "2"), pendingPod("web-1", "2"), pendingPod("db", "5"), pendingPod("huge", "64"))

	result, err := orchestrator.Simulate(context.Background(), input, orchestrator.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, up := range result.ScaleUps {
		fmt.Println(up.NodeGroup, "grows to", up.NewSize, "for", result.PodsTriggeredScaleUp)
	}
	fmt.Println("a later loop:", result.PodsAwaitEvaluation)
	for _, stuck := range result.PodsRemainUnschedulable {
		fmt.Println("stuck:", stuck.Pods, stuck.RejectedNodeGroups["large"].Reasons())
	}
	// Output:
	// small grows to 2 for [default/web-0 default/web-1]
	// a later loop: [default/db]
	// stuck: [default/huge] [Insufficient cpu]
}

func ExampleExpander() {
	largestNode := func(_ context.Context, offers []orchestrator.Offer) ([]orchestrator.Offer, error) {
		best := offers[0]
		for _, offer := range offers {
			if offer.Template.Node.Status.Capacity.Cpu().Cmp(*best.Template.Node.Status.Capacity.Cpu()) > 0 {
				best = offer
			}
		}
		return []orchestrator.Offer{best}, nil
	}
	options := orchestrator.Options{
		Expanders:       []string{"largest-node", "least-waste"},
		CustomExpanders: map[string]orchestrator.Expander{"largest-node": largestNode},
	}
	result, err := orchestrator.Simulate(context.Background(), smallAndLarge(pendingPod("web", "1")), options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.ScaleUps[0].NodeGroup)
	// Output: large
}
