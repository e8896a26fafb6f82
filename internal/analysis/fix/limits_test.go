package fix_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/mirror"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// The nodes that batch needs would pass the limit of DaemonSet pods.
func TestATrialPastALimitLeavesWorkForOtherWorkloads(t *testing.T) {
	documents := []string{
		in.Args("--until-stable, --max-nodes-per-scaleup=0"),
		in.Group("large", "4", "maxSize: 1"),
		in.Group("small", "4", "maxSize: 1"),
		in.Deployment("batch", "5000", "3", "nodeSelector: {pool: large}"),
		in.Deployment("web", "2", "3", "nodeSelector: {pool: small}"),
	}
	for i := range 70 {
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent-%d},
		  spec: {selector: {matchLabels: {app: agent}}, template: {metadata: {labels: {app: agent}}, spec: %s}}}`, i, in.PodSpec("1m", "")))
	}

	offers := offersIn(mirror.As[*orchestrator.Result](in.Run(t, documents...).Result))
	require.Len(t, offers, 1)
	assert.Equal(t, "raise the maxSize of small from 1 to 2", offers[0].fix.Change)
}
