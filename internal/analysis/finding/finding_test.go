package finding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func withStatus(object, status string) string {
	return strings.TrimSuffix(object, "}") + ", status: {" + status + "}}"
}

func turnedAway(cpu, spec, message string) string {
	return withStatus(in.Pod("web", cpu, "", spec), `conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "`+message+`"}]`)
}

func TestFindings(t *testing.T) {
	const (
		accelerated = ", cloud.google.com/gke-accelerator: t4"
		gpu         = "allocatable: {nvidia.com/gpu: 1}"
		taint       = "taints: [{key: debug, effect: NoSchedule}]"
		failure     = `conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]`
	)
	var (
		node      = in.Node("n1", "g", "", "", "")
		full      = func(name string) string { return in.Pod("on-"+name, "4", "", "nodeName: "+name) }
		pending   = in.Pod("web", "3", "", "")
		nominated = withStatus(pending, "nominatedNodeName: n1")
		twoFull   = func(first, second string, more ...string) []string {
			return append(more, first, second, full("n1"), full("n2"))
		}
		tainted = in.Node("n2", "g", "", taint, "")
		smaller = in.Node("n2", "g", "", "", "allocatable: {cpu: 3}")
	)
	for name, c := range map[string]struct {
		documents []string
		// want is the kind, workloads and nodes of each finding.
		want, detail string
	}{
		"nominated":           {[]string{node, nominated}, "Nominated [default/web] [n1]", "still there"},
		"nominated in vain":   {[]string{nominated}, "NominatedNodeGone [default/web] [n1]", "gone"},
		"nominated and bound": {[]string{node, withStatus(full("n1"), "nominatedNodeName: n1")}, "", ""},

		"no CSINode":           {[]string{node, turnedAway("1", "", "0/1 nodes are available: 1 node(s) exceed max volume count.")}, "SchedulerDisagrees [default/web] [n1]", "add csinodes"},
		"no other pods":        {[]string{node, turnedAway("1", "", "0/1 nodes are available: 1 Insufficient cpu.")}, "SchedulerDisagrees [default/web] [n1]", "lack Pods"},
		"until stable":         {[]string{node, turnedAway("1", "", ""), in.Args("--until-stable")}, "SchedulerDisagrees [default/web] [n1]", ""},
		"another scheduler":    {[]string{node, turnedAway("1", "schedulerName: volcano", "")}, "SchedulerDisagrees [default/web] [n1]", "volcano"},
		"the scheduler agrees": {[]string{node, full("n1"), turnedAway("1", "", "")}, "", ""},
		"a new node takes it":  {[]string{node, full("n1"), turnedAway("1", "", ""), in.Args("--until-stable")}, "", ""},

		"ReplicaFailure": {[]string{withStatus(in.Deployment("web", "1", "1", ""), failure)}, "ReplicaFailure [default/web] []", "FailedCreate"},

		"GPU outside every group": {[]string{in.Node("n1", "other"+accelerated, "", "", "")}, "UngroupedGPUNode [] [n1]", "fails every scale-up"},
		"its GPU is there":        {[]string{in.Node("n1", "other"+accelerated, "", "", gpu)}, "", ""},
		"GPU on its way":          {[]string{in.Node("n1", "g"+accelerated, "", "", "")}, "GPUMissing [] [n1]", "on its way"},
		"GPU without a label":     {[]string{in.Node("n2", "g", "", "", gpu), node}, "GPUMissing [] [n1]", "does not wait"},

		"a member's taint": {twoFull(node, tainted, pending), "MembersDiffer [default/web] [n1 n2]", "n2 would not hold default/web (n2 has the taint debug"},
		"a member's label": {
			twoFull(node, in.Node("n2", "g, disk: ssd", "", "", ""), in.Pod("web", "1", "", "nodeSelector: {disk: ssd}")),
			"MembersDiffer [default/web] [n1 n2]", "n2 would hold default/web (n2 has the label disk=ssd)",
		},
		"workloads that schedule alike": {
			twoFull(node, tainted, in.Deployment("api", "1", "3", ""), in.Deployment("web", "1", "3", "")),
			"MembersDiffer [default/api default/web] [n1 n2]", "",
		},
		"a member's size":           {twoFull(node, smaller, in.Deployment("web", "4", "2", "")), "MembersDiffer [] [n1 n2]", "4 nodes and not 2"},
		"a size that is no matter":  {twoFull(node, smaller, pending), "", ""},
		"a taint that is tolerated": {twoFull(node, tainted, in.Pod("web", "3", "", "tolerations: [{operator: Exists}]")), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got, details []string
			for _, f := range in.Run(t, append(c.documents, in.Group("g", "4", "maxSize: 9"))...).Findings {
				got = append(got, fmt.Sprint(f.Kind, " ", f.Workloads, f.Nodes))
				details = append(details, f.Detail)
			}
			assert.Equal(t, c.want, strings.Join(got, "\n"))
			assert.Contains(t, strings.Join(details, "\n"), c.detail)
		})
	}
}
