package finding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestMembersThatDifferInTheirDaemonSetPods(t *testing.T) {
	agent := func(node, cpu string) string {
		owned := "uid: agent-" + node + ", labels: {app: agent}, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: agent, controller: true}]"
		return in.Pod("agent-"+node, cpu, owned, "nodeName: "+node)
	}
	second := func(node, cpu string) string { return strings.ReplaceAll(agent(node, cpu), "agent-", "second-") }
	daemonSet := func(cpu, spec string) string {
		return `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent, uid: agent}, spec: {selector: {matchLabels: {app: agent}},
		  template: {metadata: {labels: {app: agent}}, spec: ` + in.PodSpec(cpu, spec) + `}}}`
	}
	web := func(replicas, cpu string) string { return in.Deployment("web", replicas, cpu, "") }
	for name, c := range map[string]struct {
		maxSize    string
		documents  []string
		want, says string
	}{
		"another member has a large one": {"9", []string{agent("n2", "2"), web("1", "3")}, "Unknown", "a copy of n2 would not hold default/web (n2 has a pod of default/agent)"},
		"by a label of its own":          {"9", []string{daemonSet("2", "nodeSelector: {disk: ssd}"), agent("n2", "2"), web("1", "3")}, "Unknown", "would not hold default/web"},
		"or a larger one":                {"9", []string{agent("n1", "1"), agent("n2", "2"), web("1", "3")}, "Unknown", "ask for other amounts"},
		"only the copied member has it":  {"9", []string{agent("n1", "2"), web("1", "3")}, "Unknown", "a copy of n2 would hold default/web"},
		"both have it":                   {"9", []string{agent("n1", "2"), agent("n2", "2"), web("1", "3")}, "Fail", ""},
		"it surges on another member":    {"9", []string{agent("n1", "1"), agent("n2", "1"), second("n2", "1"), web("1", "3")}, "Unknown", "one of them has a further pod of default/agent"},
		"or on the copied one":           {"9", []string{agent("n1", "1"), second("n1", "1"), agent("n2", "1"), web("1", "3")}, "Unknown", "a copy of n2 would hold"},
		"it leaves room":                 {"9", []string{agent("n2", "1"), web("1", "3")}, "Pass", ""},
		"no new node is needed":          {"9", []string{agent("n2", "2"), web("1", "1")}, "Pass", ""},
		"it takes more nodes":            {"9", []string{agent("n2", "2"), web("5", "2")}, "Pass", ""},
		"more than the maximum":          {"4", []string{agent("n2", "2"), web("5", "2")}, "Unknown", "would leave pods without a node"},
	} {
		t.Run(name, func(t *testing.T) {
			status := in.Run(t, append(c.documents,
				in.Group("g", "4", "maxSize: "+c.maxSize), in.Args("--until-stable"),
				in.Node("n1", "g", "", "", ""), in.Node("n2", "g, disk: ssd", "", "", ""), in.Running("db", "2", "", "", "n1", "n2"),
			)...).Status
			assert.EqualValues(t, c.want, status.State, status.Reasons)
			assert.Contains(t, fmt.Sprint(status.Reasons), c.says)
		})
	}
}

func TestAnExpendablePodIsNotCopiedWithItsMember(t *testing.T) {
	const owned = "uid: agent, ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: agent, controller: true}]"
	status := in.Run(t,
		in.Group("g", "4", "maxSize: 9"), in.Node("n1", "g", "", "", ""), in.Node("n2", "g", "", "", ""), in.Running("db", "2", "", "", "n1", "n2"),
		in.Pod("agent", "2", owned, "priority: -100, nodeName: n2"), in.Deployment("web", "1", "3", ""),
	).Status
	assert.EqualValues(t, "Pass", status.State, status.Reasons)
}
