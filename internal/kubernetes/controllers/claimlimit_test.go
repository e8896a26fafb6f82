package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/run"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestTooManyImpliedClaimsAreRefused(t *testing.T) {
	var volumes strings.Builder
	for i := range 40 {
		fmt.Fprintf(&volumes, "{name: disk-%d, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}},", i)
	}
	_, err := run.Prepare(t.Context(), in.Store(t, in.Deployment("shards", "200000", "1", "volumes: ["+volumes.String()+"]")), nil)
	assert.ErrorContains(t, err, "Deployment default/shards: its pods take the input past the limit of 150000 claims")
}
