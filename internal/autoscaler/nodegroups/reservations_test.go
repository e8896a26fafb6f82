package nodegroups_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
)

// busy is a pod that leaves one core and 4Gi of the node n1.
const busy = `{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop, uid: db},
  spec: {nodeName: n1, containers: [{name: a, image: a, resources: {requests: {cpu: 3, memory: 12Gi}}}]}}`

func TestAPlanThatReservesMore(t *testing.T) {
	const (
		little   = "--kube-reserved=cpu=100m"
		variable = "--kube-reserved=cpu=$CPU"
	)
	script := func(before, after string, pods ...string) []string {
		return append(pods, userData(before, after, ""), node("n1", webNode))
	}
	gke := func(reserved string) []string {
		return []string{gkeChange("", "kubelet_config: [{reserved_resources_config: [{"+reserved+"}]}]"), gkeNode("n1", "web", "r1-a"), busy}
	}
	checkVerdicts(t, map[string]verdictCase{
		"too much":                       {script(little, "--kube-reserved=cpu=1101m", busy), "Unknown with 1", "shop/db"},
		"all that is free":               {script(little, "--kube-reserved=cpu=1100m", busy), "Pass with 1", ""},
		"less":                           {script("--kube-reserved=cpu=2", little, busy), "Pass with 1", ""},
		"as much, in another script":     {script("--kube-reserved=cpu=2", "date; kubelet --kube-reserved=cpu=2", busy), "Pass with 1", ""},
		"too much for a pod of this run": {script(little, "--kube-reserved=cpu=2", workload(1, "3", "")), "Unknown with 1", "shop/web"},
		"an amount that is not told":     {script(little, variable, busy), "Unknown with 1", "shop/db"},
		"CPUs by number":                 {script("", "--reserved-cpus=0-1", busy), "Unknown with 1", "shop/db"},
		"and no pod":                     {script(little, variable), "Pass with 1", ""},
		"and no change":                  {script(variable, variable, busy), "Pass with 1", ""},
		"too much on GKE":                {gke("memory_reserved_mib: 8000"), "Unknown with 1", "memory"},
		"little above GKE's own":         {gke("memory_reserved_mib: 5000, cpu_reserved_millicore: 500"), "Pass with 1", ""},
	})
}

func TestASingleLoopCountsThePodsThatItPlaces(t *testing.T) {
	built, err := build(t, userData("", "--kube-reserved=cpu=2", ""), node("n1", webNode), workload(1, "3", ""))
	require.NoError(t, err)
	_, reasons := verdictOf(t, built)
	assert.Contains(t, reasons, "the pods on n1 may lack cpu")
}

func TestADiffThatReservesMore(t *testing.T) {
	side := func(kubelet string) []string {
		pool := eksctl("managedNodeGroups: [{name: web, instanceType: m5.xlarge, minSize: 1, maxSize: 5, kubeletExtraConfig: {" + kubelet + "}}]")
		return []string{pool, node("n1", webNode), busy}
	}
	for _, c := range []struct {
		before, after string
		want          verdict.State
	}{
		{"", "kubeReserved: {cpu: 1500m}", verdict.Unknown},
		{"", "kubeReserved: {cpu: 500m}", verdict.Pass},
		{"", "systemReserved: {memory: 5Gi}", verdict.Unknown},
		{"", "evictionHard: {memory.available: 30%}", verdict.Unknown},
		{"", "evictionHard: {memory.available: 5%}", verdict.Pass},
		{"kubeReserved: {cpu: 1500m}", "kubeReserved: {cpu: 1500m}", verdict.Pass},
		{"kubeReserved: {cpu: 1500m}", "", verdict.Pass},
	} {
		status := statusOfChange(t, side(c.before), side(c.after), verdict.Gates{})
		assert.Equal(t, c.want, status.State, fmt.Sprint(c, status.Reasons))
	}
}
