package controllers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRolledPodsKeepWhatWebhooksChanged(t *testing.T) {
	const (
		kind      = "Deployment"
		defaults  = 2 // The tolerations that every pod gets.
		placement = "nodeSelector: {pool: a}, tolerations: [{key: gpu, operator: Exists}, {key: node.kubernetes.io/not-ready, operator: Exists}]"
	)
	cpu := func(container, amount string) string { return strings.Replace(container, "cpu: 1", "cpu: "+amount, 1) }
	own := served(kind, first, "")
	changed := withSpec(placement, pod(kind, "a", cpu(first, "3"), 0))
	for name, c := range map[string]struct{ dump, change, want, warning string }{
		"by the workload":    {own + changed, applied(kind, second, ""), "3 map[pool:a] 1", "keep the requests of main, the node selector pool, the toleration gpu,"},
		"by its ReplicaSet":  {replicaSet("a", first, "") + changed, applied(kind, second, ""), "3 map[pool:a] 1", "keep the requests of main,"},
		"the change wins":    {own + changed, withSpec("nodeSelector: {pool: b}", applied(kind, cpu(second, "2"), "")), "2 map[pool:b] 1", "keep the toleration gpu,"},
		"the change removes": {withSpec(placement, own+pod(kind, "a", first, 0)), applied(kind, second, ""), "1 map[] 0", ""},
		"pods alone":         {changed, applied(kind, second, ""), "1 map[] 0", ""},
		"an earlier revision": {
			strings.Replace(served("StatefulSet", first, ""), "spec: {", "status: {updateRevision: b}, spec: {", 1) + pod("StatefulSet", "a", cpu(first, "3"), 0),
			applied("StatefulSet", first, ""), "1 map[] 0", ""},
		"written by hand": {own + strings.Replace(changed, "uid: p, ", "", 1), applied(kind, second, ""), "1 map[] 0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := start(t, nodes(1)+c.dump, c.change)
			cluster.step()
			spec := cluster.pod("web-0").Spec
			assert.Equal(t, c.want, fmt.Sprintf("%s %v %d", spec.Containers[0].Resources.Requests.Cpu(), spec.NodeSelector, len(spec.Tolerations)-defaults))
			assert.Contains(t, cluster.warnings, c.warning)
			assert.Equal(t, c.warning == "", cluster.warnings == "", cluster.warnings)
		})
	}
}
