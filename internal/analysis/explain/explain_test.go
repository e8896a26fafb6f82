package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestTheFactsBehindEachReason(t *testing.T) {
	group := in.Group("g", "4", "maxSize: 9")
	term := `{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: pool, labelSelector: {matchLabels: {app: db}}}]}`
	database := in.Pod("db", "4", "labels: {app: db}", "nodeName: n1")
	for _, c := range []struct {
		cpu, spec string
		more      []string
		want      string
	}{
		{"6", "", nil, "cpu | needs 6 cpu; a new node has 4 free | [lower the pod's cpu request to 4]"},
		{"1, example.com/fpga: 1}, limits: {example.com/fpga: 1", "", nil,
			"fpga | needs 1 example.com/fpga; the declared template has none | [declare example.com/fpga: 1 in the template of g, if its nodes have that]"},
		{"1", "nodeSelector: {pool: h}", nil, "label | its nodeSelector needs pool=h; a new node has pool=g | [remove pool from the pod's nodeSelector]"},
		{"1", "", []string{in.Node("n1", "g", "", "taints: [{key: k, value: v, effect: NoSchedule}]", "")},
			"taint | does not tolerate the taint k=v:NoSchedule | [add a toleration for k=v:NoSchedule]"},
		{"1", "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", nil, "volume | its claim data is not in the input | []"},
		{"1", "topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]", nil,
			"spread | it spreads over rack; the declared template has no such label | [set whenUnsatisfiable: ScheduleAnyway on the pod's spread over rack]"},
		{"1", "affinity: {podAntiAffinity: " + term + "}", []string{in.Node("n1", "g", "", "", ""), database},
			"pod affinity | its anti-affinity (app=db) keeps it from pod default/db, in pool=g | [make the pod's anti-affinity over pool preferred]"},
		{"1", "", []string{in.Args("--cores-total=0:3")}, "quota | 1 more node would take 4 cores, and --cores-total leaves 3 of 3 | []"},
	} {
		history := in.Run(t, append(c.more, group, in.Pod("web", c.cpu, "", c.spec))...).Finished.History
		require.Len(t, history.Pods.Unschedulable, 1, c.want)
		results, err := explain.New(history).AllFailures(t.Context(), history.Pods.Unschedulable[0].Pods[0])
		require.NoError(t, err)
		var got []string
		for _, o := range results[0].Obstacles {
			got = append(got, fmt.Sprint(o.Brief, " | ", o.Detail, " | ", o.Remedies))
		}
		assert.Equal(t, c.want, strings.Join(got, "\n"))
	}
}

func TestTheDetailFollowsTheReasonOfAGroupThatIsUnreadyAndInBackoff(t *testing.T) {
	documents := []string{in.Group("g", "4", "maxSize: 9, state: Backoff"), in.Pod("web", "1", "", "nodeSelector: {pool: g}")}
	for i := range 10 {
		if name := fmt.Sprint("n", i); i < 4 {
			documents = append(documents, in.Node(name, "g", "", "taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]", ""))
		} else {
			documents = append(documents, in.Node(name, "other", "", "", ""))
		}
	}
	skip := in.Run(t, documents...).PodsRemainUnschedulable[0].SkippedNodeGroups["g"]
	assert.Equal(t, []string{"not ready for scale-up"}, skip.Messages)
	assert.Equal(t, "4 of its 4 nodes are unready; its last scale-up failed, and the autoscaler waits before it tries again", skip.Detail)
}
