package result_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAnUnknownCostIsNeverZero(t *testing.T) {
	for _, c := range []struct {
		grows, idle string
		want        *float64
	}{
		{"pricePerHour: 0.19", "", new(0.57)},
		{"", "pricePerHour: 1", nil},
		{"", "", nil},
	} {
		outcome := in.Run(t, in.Group("grows", "4", "maxSize: 9, "+c.grows), in.Group("idle", "1", "maxSize: 9, "+c.idle), in.Deployment("web", "3", "4", ""))
		assert.Equal(t, c.want, outcome.HourlyCost)
	}
}

func TestDetailsAndFixesLeaveTheHistoryAsItWas(t *testing.T) {
	explained := in.Run(t, in.Group("g", "4", "maxSize: 9"), in.Pod("web", "6", "", ""))
	require.NotEmpty(t, explained.PodsRemainUnschedulable[0].RejectedNodeGroups["g"].Detail)
	require.NotEmpty(t, explained.PodsRemainUnschedulable[0].Fixes)

	plain, err := result.New(t.Context(), explained.Finished.History, verdict.Status{}, result.Extras{})
	require.NoError(t, err)
	assert.Empty(t, plain.PodsRemainUnschedulable[0].RejectedNodeGroups["g"].Detail)
	assert.Empty(t, plain.PodsRemainUnschedulable[0].Fixes)
}
