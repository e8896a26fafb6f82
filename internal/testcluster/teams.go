package testcluster

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// Teams is like Random, but most workloads want a node group of their own, so that a run until stable takes many loops.
func Teams(seed uint64) (orchestrator.Input, orchestrator.Options) {
	g := newGenerator(seed)
	g.density /= 2
	teams := 3 + g.IntN(4)
	for team := range teams {
		id := fmt.Sprint("group", team)
		g.addNodeGroup(id)
		g.input.NodeGroupInfos[id].Template.Node.Labels["team"] = id
	}
	for _, node := range g.input.Cluster.Nodes {
		node.Labels["team"] = fmt.Sprint("group", g.IntN(teams))
	}
	for range g.IntN(3) {
		g.addDaemonSet()
	}
	for workload := range teams + g.IntN(4) {
		first := len(g.input.Cluster.Pods)
		g.addWorkload()
		if g.chance(0.8) {
			for _, pod := range g.input.Cluster.Pods[first:] {
				pod.Spec.NodeSelector = map[string]string{"team": fmt.Sprint("group", workload%teams)}
			}
		}
	}
	if pods := g.input.Cluster.Pods; g.chance(0.5) {
		g.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}
	options := g.options()
	if g.chance(0.3) { // Some pods come of age between two loops.
		options.NewPodScaleUpDelay = 35 * time.Second
		g.input.Now = time.Unix(1000, 0)
		for _, pod := range g.input.Cluster.Pods {
			pod.CreationTimestamp = metav1.Unix(pick(g, int64(0), 0, 0, 0, 980, 1000), 0)
		}
	}
	options.UntilStable = true
	options.NodeBootTime = pick(g, 0, 0, 25*time.Second)
	options.AutoscalerVersion = pick(g, "", "", "1.32")
	return g.input, options
}
