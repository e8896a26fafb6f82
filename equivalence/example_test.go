package equivalence_test

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

func ExampleBuildPodGroups() {
	pods := []*v1.Pod{newPod("web-0", "500m"), newPod("db-0", "4"), newPod("web-1", "0.5")}
	for _, group := range equivalence.BuildPodGroups(pods) {
		fmt.Println(len(group.Pods), "like", group.Pods[0].Name)
	}
	// Output:
	// 2 like web-0
	// 1 like db-0
}

func ExamplePodGroup_Clone() {
	group := equivalence.BuildPodGroups([]*v1.Pod{newPod("db-0", "4")})[0]

	whatIf := group.Clone()
	whatIf.Schedulable = true
	whatIf.SchedulableGroups = append(whatIf.SchedulableGroups, "at-its-maximum")

	fmt.Println(group.Schedulable, group.SchedulableGroups)
	// Output: false []
}
