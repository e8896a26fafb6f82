package kueue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

func TestWhetherAWorkloadHoldsQuota(t *testing.T) {
	const admission = "admission: {clusterQueue: team}"
	const reserved = "{type: QuotaReserved, status: 'True'}"
	cases := map[string]struct {
		spec, status string
		want         bool
	}{
		"pending":              {"", "", false},
		"reserved":             {"", admission + ", conditions: [" + reserved + "]", true},
		"no longer reserved":   {"", admission + ", conditions: [{type: QuotaReserved, status: 'False'}]", false},
		"without an admission": {"", "conditions: [" + reserved + "]", false},
		"finished":             {"", admission + ", conditions: [" + reserved + ", {type: Finished, status: 'True'}]", false},
		"deactivated":          {"active: false", admission + ", conditions: [" + reserved + "]", false},
	}
	for name, c := range cases {
		var workload kueue.Workload
		require.NoError(t, yaml.UnmarshalStrict([]byte("{spec: {"+c.spec+"}, status: {"+c.status+"}}"), &workload), name)
		assert.Equal(t, c.want, workload.HoldsQuota(), name)
	}
}

func TestWhichPoliciesStopAQueue(t *testing.T) {
	for policy, want := range map[string]bool{"": false, "None": false, "Hold": true, "HoldAndDrain": true} {
		assert.Equal(t, want, kueue.Stops(policy), policy)
	}
}
