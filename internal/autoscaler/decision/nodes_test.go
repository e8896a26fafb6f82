package decision_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func TestStartingAndUpcomingNodes(t *testing.T) {
	const startupTaint = "startup-taint.cluster-autoscaler.kubernetes.io/cni"
	web := pods("web", 1, "3")
	lacksGPU := func(node *v1.Node) { delete(node.Status.Allocatable, "nvidia.com/gpu") }

	checkLoops(t, map[string]loopCase{
		"the target size beyond the members is upcoming": {
			given:    given{group("g").nodes(1).upcoming(2), pods("web", 4, "3")},
			wantPods: counts{"web fits": 3, "web triggers": 1},
		},
		"a group in backoff has no upcoming nodes": {
			given:    given{group("g").upcoming(2).state(decision.StateBackoff), web},
			wantPods: counts{"web remains": 1},
		},
		"a young node that is not ready is starting": {
			given:    given{group("g").nodes(1, notReady, aged(14*time.Minute)), web},
			wantPods: counts{"web fits": 1},
		},
		"after 15 minutes it is unready": {
			given:    given{group("g").nodes(1, notReady, aged(16*time.Minute)), web},
			wantPods: counts{"web triggers": 1},
		},
		"--max-node-startup-time gives it longer": {
			given:    given{group("g").nodes(1, notReady, aged(16*time.Minute)), web},
			options:  decision.Options{MaxNodeStartupTime: new(20 * time.Minute)},
			wantPods: counts{"web fits": 1},
		},
		"a node with a start-up taint is starting": {
			given:    given{group("g").nodes(1, tainted(startupTaint), aged(5*time.Minute)), web},
			wantPods: counts{"web fits": 1},
		},
		"a node that lacks its GPU is replaced by one upcoming node": {
			given:    given{group("g").gpus("t4", "1").nodes(1, lacksGPU, aged(5*time.Minute)), pods("train", 1, "3").requests("nvidia.com/gpu", "1"), web},
			wantPods: counts{"train fits": 1, "web triggers": 1},
		},
	})
}

func TestTheHealthOfTheCluster(t *testing.T) {
	cluster := func(ready, unready int) given {
		return given{otherNodes(ready).nodes(unready, notReady), group("g"), pods("web", 1, "3")}
	}
	healthy := counts{"web triggers": 1}
	unhealthy := counts{"web deferred: ClusterUnhealthy": 1}

	checkLoops(t, map[string]loopCase{
		"3 unready nodes are tolerated, even if they are all": {given: cluster(0, 3), wantPods: healthy},
		"45% are tolerated":              {given: cluster(11, 9), wantPods: healthy},
		"more than both are not":         {given: cluster(4, 4), wantPods: unhealthy, wantNodes: counts{}, wantResult: decision.ScaleUpNotTried},
		"--ok-total-unready-count":       {given: cluster(0, 1), options: decision.Options{OKUnreadyCount: new(0)}, wantPods: unhealthy},
		"--max-total-unready-percentage": {given: cluster(4, 4), options: decision.Options{MaxUnreadyPercentage: new(50.0)}, wantPods: healthy},
		"starting nodes are not unready": {
			given:    given{otherNodes(4, notReady, aged(time.Minute)), group("g"), pods("web", 1, "3")},
			wantPods: healthy,
		},
		"--scale-up-from-zero=false stops without a ready node": {
			given:    cluster(0, 1),
			options:  decision.Options{DisableScaleUpFromZero: true},
			wantPods: counts{"web deferred: NoReadyNodes": 1},
		},
		"--scale-up-from-zero=false goes on with one": {
			given:    cluster(1, 0),
			options:  decision.Options{DisableScaleUpFromZero: true},
			wantPods: healthy,
		},
	})
}

func TestTheHealthOfAGroup(t *testing.T) {
	cases := map[string]struct {
		ready, unready int
		want           decision.NodeGroupState
	}{
		"3 unready members": {unready: 3, want: decision.StateReady},
		"4 of 9":            {ready: 5, unready: 4, want: decision.StateReady},
		"4 of 8":            {ready: 4, unready: 4, want: decision.StateUnhealthy},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			record := given{otherNodes(20), group("g").nodes(c.ready).nodes(c.unready, notReady)}.decide(t, decision.Options{})
			assert.Equal(t, c.want, record.Group("g").State)
		})
	}
}
