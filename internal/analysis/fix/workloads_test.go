package fix_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAFixServesEveryWorkloadOfItsEntry(t *testing.T) {
	t.Parallel()
	rollout := func(name string) string {
		old := `uid: ` + name + `, labels: {app: ` + name + `, pod-template-hash: old},
		  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: ` + name + `-old, uid: u, controller: true}]`
		return in.Pod(name+"-old-0", "2", old, "nodeName: n1") + "\n---\n" + in.Deployment(name, "1", "1900m", "")
	}
	inOrder := func(name string) string {
		return strings.Replace(in.Deployment(name, "2", "1", "nodeSelector: {disk: ssd}"), "Deployment", "StatefulSet", 1)
	}
	for want, documents := range map[string][]string{
		"set maxUnavailable: 1 on Deployment default/a, so that an old pod makes room first; set maxUnavailable: 1 on Deployment default/b": {
			in.Group("g", "4", "maxSize: 1"), in.Node("n1", "g", "", "", ""), rollout("a"), rollout("b"),
		},
		"remove disk from the pod's nodeSelector": {roomy, inOrder("a"), inOrder("b"), in.Args("--until-stable")},
	} {
		entries := in.Run(t, documents...).PodsRemainUnschedulable
		require.Len(t, entries, 1, want)
		var got []string
		for _, fix := range entries[0].Fixes {
			got = append(got, fix.Change)
		}
		assert.Contains(t, strings.Join(got, "\n"), want)
	}
}
