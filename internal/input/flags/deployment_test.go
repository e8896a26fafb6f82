package flags_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

func TestStatusName(t *testing.T) {
	for args, want := range map[string]string{
		"--v=4":                                flags.DefaultStatusName,
		"--status-config-map-name":             flags.DefaultStatusName,
		"--status-config-map-name=mine, --v=4": "mine",
		"--status-config-map-name, mine, --v":  "mine",
	} {
		var store objects.Store
		require.NoError(t, store.Read(t.Context(), manifest.FromBytes("in", []byte("{apiVersion: apps/v1, kind: Deployment, metadata: {name: ca}, "+
			"spec: {template: {spec: {containers: [{name: c, command: [cluster-autoscaler, "+args+"]}]}}}}"))))
		assert.Equal(t, want, flags.StatusName(&store), args)
	}
}
