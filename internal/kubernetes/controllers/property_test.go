package controllers_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestRolloutsKeepTheirBounds binds pods in a random order, and counts from the cluster's pods after each step.
func TestRolloutsKeepTheirBounds(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		kind := []string{"Deployment", "StatefulSet", "DaemonSet"}[seed%3]
		replicas := 1 + random.IntN(12)
		surge := random.IntN(4)
		unavailable := random.IntN(4)
		switch {
		case kind == "StatefulSet", surge == 0:
			surge = 0
			unavailable = max(1, unavailable)
		case kind == "DaemonSet":
			unavailable = 0
		}
		spec := map[string]string{
			"Deployment":  fmt.Sprintf("strategy: {rollingUpdate: {maxSurge: %d, maxUnavailable: %d}}", surge, unavailable),
			"DaemonSet":   fmt.Sprintf("updateStrategy: {rollingUpdate: {maxSurge: %d, maxUnavailable: %d}}", surge, unavailable),
			"StatefulSet": fmt.Sprintf("updateStrategy: {rollingUpdate: {maxUnavailable: %d}}, podManagementPolicy: %s", unavailable, []string{"Parallel", "OrderedReady"}[seed%2]),
		}[kind]
		running := dump(kind, replicas)
		if kind == "StatefulSet" && seed%2 == 0 { // The policy is immutable.
			running = strings.Replace(running, "replicas: ", "podManagementPolicy: Parallel, replicas: ", 1)
		}
		c := start(t, running, applied(kind, second, spec))
		worst := 0
		for pending := 1; pending > 0; c.MarkReady(0) {
			c.step()
			pending = 0
			for i, pod := range c.Pods {
				if pod.Spec.NodeName == "" {
					pending++
					if random.IntN(2) == 0 {
						c.bind(i)
					}
				}
			}
			worst = max(worst, replicas-(len(c.Pods)-pending))
			require.LessOrEqual(t, len(c.Pods), replicas+surge, "seed %d", seed)
			require.LessOrEqual(t, worst, unavailable, "seed %d", seed)
		}
		require.Equal(t, fmt.Sprintf("Complete old=0 new=%d unavailable=%d", replicas, worst), c.rollout(), "seed %d", seed)
	}
}
