package kube_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// zoneSpread is the hard constraint of a pod that selects Linux nodes, and also has a soft one.
func zoneSpread(t *testing.T, fields string) *kube.Spread {
	t.Helper()
	pod := parse[v1.Pod](t, `{metadata: {namespace: shop, labels: {app: web, revision: new}}, spec: {nodeSelector: {os: linux},
	  topologySpreadConstraints: [{topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}, {topologyKey: zone, whenUnsatisfiable: DoNotSchedule, `+fields+`}]}}`)
	spreads, err := kube.HardSpreads(pod)
	require.NoError(t, err)
	require.Len(t, spreads, 1)
	return &spreads[0]
}

func TestWhichNodesASpreadCovers(t *testing.T) {
	const windows = "metadata: {labels: {zone: a, os: windows}}"
	const tainted = "{metadata: {labels: {zone: a, os: linux}}, spec: {taints: [{key: reserved, effect: NoSchedule}]}}"
	cases := map[string]struct {
		policy, node string
		want         bool
	}{
		"the key of a soft constraint is not needed": {"", "metadata: {labels: {zone: a, os: linux}}", true},
		"its own key is":                      {"", "metadata: {labels: {os: linux}}", false},
		"the selector is honoured by default": {"", windows, false},
		"the selector may be ignored":         {"nodeAffinityPolicy: Ignore", windows, true},
		"taints are ignored by default":       {"", tainted, true},
		"taints may be honoured":              {"nodeTaintsPolicy: Honor", tainted, false},
	}
	for name, c := range cases {
		assert.Equal(t, c.want, zoneSpread(t, c.policy).Covers(parse[v1.Node](t, c.node)), name)
	}
}

func TestWhichPodsASpreadCounts(t *testing.T) {
	const byApp = "labelSelector: {matchLabels: {app: web}}"
	const oldReplica = "namespace: shop, labels: {app: web, revision: old}"
	cases := map[string]struct {
		fields, metadata string
		want             bool
	}{
		"a selected pod":                     {byApp, oldReplica, true},
		"other labels":                       {byApp, "namespace: shop, labels: {app: db}", false},
		"another namespace":                  {byApp, "namespace: blog, labels: {app: web}", false},
		"being deleted":                      {byApp, oldReplica + ", deletionTimestamp: '2026-01-01T00:00:00Z'", false},
		"an empty selector":                  {"labelSelector: {}", oldReplica, false},
		"another value under matchLabelKeys": {byApp + ", matchLabelKeys: [revision]", oldReplica, false},
		"a key that the pod itself lacks":    {byApp + ", matchLabelKeys: [tier]", oldReplica, true},
	}
	for name, c := range cases {
		assert.Equal(t, c.want, zoneSpread(t, c.fields).Counts(parse[v1.Pod](t, "metadata: {"+c.metadata+"}")), name)
	}
}
