package fingerprint

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlySelectedLabelsSetPodsApart(t *testing.T) {
	type labels = map[string]string
	const (
		antiAffinity = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: web}}}]}}"
		affinity     = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}]}}"
		hardSpread   = "topologySpreadConstraints: [{whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [revision]}]"
		softSpread   = "topologySpreadConstraints: [{whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]"
	)
	web := labels{"app": "web"}
	db := labels{"app": "db"}

	cases := map[string]struct {
		spec     string
		a, b     labels
		wantSame bool
	}{
		"no selector":                         {"", web, db, true},
		"a value that anti-affinity names":    {antiAffinity, web, db, false},
		"a value that an expression names":    {affinity, web, db, false},
		"two values that nothing names":       {antiAffinity, db, labels{"app": "cache"}, true},
		"having a selected key at all":        {antiAffinity, db, nil, false},
		"a key that nothing selects":          {antiAffinity, web, labels{"app": "web", "index": "1"}, true},
		"a value that hard spread names":      {hardSpread, web, db, false},
		"any two values under matchLabelKeys": {hardSpread, labels{"revision": "1"}, labels{"revision": "2"}, false},
		"soft spread filters no node":         {softSpread, web, db, true},
	}
	for name, c := range cases {
		selected := Selected{}
		selected.Add(&parsePod(t, "spec: {"+c.spec+"}").Spec)
		same := bytes.Equal(selected.Labels(nil, c.a), selected.Labels(nil, c.b))
		assert.Equal(t, c.wantSame, same, name)
	}
}
