package controllers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func withSpec(spec, objects string) string {
	return strings.ReplaceAll(objects, "containers:", spec+", containers:")
}

func TestManifestOverPodsAlone(t *testing.T) {
	const term = "{podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}}"
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		for name, want := range map[string]struct {
			running, manifest string
			rolls             bool
		}{
			"another selector":    {"nodeSelector: {index: '1'}", "nodeSelector: {index: '0'}", true},
			"anti-affinity":       {"priority: 0", "affinity: " + term, true},
			"spread":              {"priority: 0", "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]", true},
			"another toleration":  {"tolerations: [{key: a, operator: Exists}]", "tolerations: [{key: b, operator: Exists}]", true},
			"priority class":      {"priority: 0", "priorityClassName: system-node-critical", true},
			"same anti-affinity":  {"affinity: " + term, "affinity: " + term, false},
			"admission adds more": {"tolerations: [{key: a, operator: Exists}, {key: b, operator: Exists}]", "tolerations: [{key: a, operator: Exists}]", false},
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				c := start(t, nodes(1)+withSpec(want.running, pod(kind, "a", first, 0)), withSpec(want.manifest, applied(kind, first, "")))
				assert.Equal(t, want.rolls, c.run() != "")
				assert.Equal(t, want.rolls, !strings.Contains(c.warnings, "is taken as unchanged"), c.warnings)
			})
		}
	}
}

func TestPodsWrittenByHandMayLeaveOutPlacement(t *testing.T) {
	running := strings.Replace(pod("StatefulSet", "a", first, 0), "uid: p, ", "", 1)
	c := start(t, nodes(1)+running+withSpec("nodeSelector: {index: '0'}", applied("StatefulSet", first, "")))
	assert.Empty(t, c.run())
	assert.Empty(t, c.warnings)
}

func TestDumpEditedInPlace(t *testing.T) {
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		runCases(t, map[string]runCase{kind: {dump: nodes(1) + served(kind, huge, "") + pod(kind, "a", first, 0), warning: "put it in a later file"}})
	}
}

func TestDaemonSetThatMatchesNoNode(t *testing.T) {
	const kind = "DaemonSet"
	runCases(t, map[string]runCase{"typo": {
		dump: dump(kind, 2), change: withSpec("nodeSelector: {indx: '0'}", applied(kind, first, "")),
		steps: "-web-a-0 -web-a-1", rollout: "Complete old=0 new=0 unavailable=0", warning: "matches no node",
	}})
}
