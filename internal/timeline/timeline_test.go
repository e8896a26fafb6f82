package timeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestLoopsGoOnOnlyUntilStable(t *testing.T) {
	for args, loops := range map[string]int{"": 1, "--until-stable": 2} {
		history := in.Run(t, in.Args(args), in.Group("a", "4", "maxSize: 9"), in.Group("b", "4", "maxSize: 9"),
			in.Pod("a", "1", "", "nodeSelector: {pool: a}"), in.Pod("b", "1", "", "nodeSelector: {pool: b}")).Finished.History
		assert.Len(t, history.Loops, loops)
		assert.Len(t, history.Pods.Triggered, loops)
		assert.Len(t, history.Pods.Awaiting, 2-loops)
	}
}

func TestAStartingNodeGetsItsDaemonSetPodsOnceItIsReady(t *testing.T) {
	agent := `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: {spec: ` + in.PodSpec("2", "") + `}}}`
	starting := in.Node("n1", "g", `creationTimestamp: "2026-01-01T00:00:00Z"`, "taints: [{key: startup-taint.cluster-autoscaler.kubernetes.io/x, effect: NoSchedule}]", "")
	outcome := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 9"), starting, agent, in.Deployment("web", "2", "2", ""))
	assert.Equal(t, map[string]int{"g": 2}, outcome.FinalSizes)
	assert.Empty(t, outcome.Problems)
}

func TestLoopsAreAtLeastASecondApart(t *testing.T) {
	outcome := in.Run(t, in.Args("--until-stable, --scan-interval=1ms"), in.Group("g", "4", "maxSize: 9"), in.Pod("p", "1", "", ""))
	assert.InDelta(t, 1, outcome.Timeline[1].Seconds, 0)
}
