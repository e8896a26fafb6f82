package headroom_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/headroom"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestTheFreeRoomIsGuessedFromWhatAPodAsks(t *testing.T) {
	const apart = `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
	  [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}`
	for name, c := range map[string]struct {
		spec    string
		mayGrow bool
		want    int
	}{
		"by its requests":            {"", false, 7},
		"and on the nodes to come":   {"", true, 19},
		"one to a node":              {apart, true, 4},
		"only where it may be bound": {"nodeSelector: {kubernetes.io/hostname: n1}", true, 3},
	} {
		outcome := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 5"), in.Nodes("g", "n1", "n2"), in.Deployment("web", "1", "1", c.spec))
		workloads := outcome.Finished.Prepared.Source.Workloads
		web, err := workloads.Target("deployment", "", "web")
		require.NoError(t, err)
		assert.Equal(t, c.want, headroom.FreeRoom(outcome.Finished.History, workloads.PodOf(web), func(string) bool { return c.mayGrow }), name)
	}
}

func TestARunWithTooManyShowsHowManyHold(t *testing.T) {
	history := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 2"), in.Deployment("web", "50", "1", "")).Finished.History
	assert.Equal(t, 8, headroom.Placed(history, "default/web", 50))
}
