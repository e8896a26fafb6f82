package run_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// outageOfA takes out the node of the one replica of web.
func outageOfA(t *testing.T, gates verdict.Gates, documents ...string) run.Outage {
	replica := strings.ReplaceAll(in.Running("web", "3", "", "", "a1"), "name: main,", "name: main, image: web,") // Pod Security judges no pod without one.
	cluster := []string{in.Group("b", "4", "maxSize: 3"), in.Nodes("a", "a1"), in.Nodes("b", "b1"), replica}
	all, err := in.Prepare(t, slices.Concat(cluster, documents)...).CompareOutages(t.Context(), "pool", gates)
	require.NoError(t, err)
	return all.Outages[0]
}

func TestAnOutageIsOverWhenTheReplacementsAreReady(t *testing.T) {
	outage := outageOfA(t, verdict.Gates{}, in.Args("--pod-start-time=10m"))
	assert.True(t, outage.Recovers)
	assert.InDelta(t, 15*60, outage.Seconds, 0, "the toleration, and then the start")
}

func TestAnOutageWhoseReplacementIsRefusedDoesNotRecover(t *testing.T) {
	restricted := `{apiVersion: v1, kind: Namespace, metadata: {name: default, uid: ns, labels: {pod-security.kubernetes.io/enforce: restricted}}}`
	outage := outageOfA(t, verdict.Gates{}, restricted)
	assert.False(t, outage.Recovers)
	assert.Equal(t, 1, outage.StrandedPods)
	assert.Equal(t, []string{"default/web"}, outage.Workloads)
}

func TestAnOutageThatOnlyPassesALimitRecovers(t *testing.T) {
	outage := outageOfA(t, verdict.Gates{MaxNewNodes: new(0)}, in.Running("api", "3", "", "", "b1"))
	assert.Equal(t, verdict.Fail, outage.State)
	assert.True(t, outage.Recovers)
}
