package run_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

// Each input gets one answer in the release before a change, and another in the release that has it.
func TestWhatEachReleaseChanged(t *testing.T) {
	const (
		notReady = `conditions: [{type: Ready, status: "False"}]`
		cordoned = "unschedulable: true"
		setUp    = "initContainers: [{name: init, resources: {requests: {cpu: 3, memory: 12Gi}}}]"
		balance  = "--balance-similar-node-groups, "
	)
	group := in.Group("g", "4", "maxSize: 9")
	pending := in.Deployment("web", "2", "3", "")
	labelled := func(name, cpu, labels string) string {
		return strings.Replace(in.Group(name, cpu, "maxSize: 9"), "labels: {pool: "+name, "labels: {"+labels, 1)
	}
	for name, c := range map[string]struct {
		before, from, args, was, is string
		input                       []string
	}{
		"a zone id keeps groups apart": {
			before: "1.31", from: "1.32", args: balance + "--cloud-provider=aws, '--expander=least-nodes'", was: "+2 stuck 0", is: "a+1 b+1 stuck 0",
			input: []string{labelled("a", "4", "topology.k8s.aws/zone-id: x"), labelled("b", "4", "topology.k8s.aws/zone-id: z"), pending},
		},
		"waste counts init containers": {
			before: "1.32", from: "1.33", args: "--expander=least-waste", was: "a+1 stuck 0", is: "b+1 stuck 0",
			input: []string{
				strings.Replace(in.Group("a", "8", "maxSize: 9"), "16Gi", "2Gi", 1), strings.Replace(in.Group("b", "3", "maxSize: 9"), "16Gi", "3Gi", 1),
				strings.Replace(in.Pod("p", "0", "", "initContainers: [{name: init, resources: {requests: {cpu: 3}}}]"), "cpu: 0", "cpu: 0, memory: 2Gi", 1),
			},
		},
		"packing sizes a pod by its init container": {
			before: "1.32", from: "1.33", was: "g+3 stuck 0", is: "g+2 stuck 0",
			input: []string{group, in.Deployment("late", "2", "100m", setUp), in.Deployment("plain", "2", "1", "")},
		},
		"the minimum waits for a loop without a scale-up": {
			before: "1.33", from: "1.34", args: "--enforce-node-group-min-size", was: "g+2 stuck 0", is: "g+2 tiny+1 stuck 0",
			input: []string{group, in.Group("tiny", "1", "minSize: 1, maxSize: 9"), pending},
		},
		"a cordoned node counts toward the most nodes": {
			before: "1.34", from: "1.35", args: "--max-nodes-total=2", was: "g+2 stuck 0", is: "g+1 stuck 1",
			input: []string{group, in.Node("old", "other", "", cordoned, ""), pending},
		},
		"an unready node of no group counts toward the cores": {
			before: "1.34", from: "1.35", args: "'--cores-total=0:8'", was: "g+2 stuck 0", is: "g+1 stuck 1",
			input: []string{group, in.Node("old", "other", "", cordoned, notReady), pending},
		},
		"a total of zero is a limit": {
			before: "1.34", from: "1.35", args: "'--cores-total=0:0'", was: "g+2 stuck 0", is: "stuck 2", input: []string{group, pending},
		},
		"a pod is nominated to a node that is there": {
			before: "1.35", from: "1.36", was: "stuck 0", is: "stuck 0",
			input: []string{
				group, in.Node("old", "g", "", "", ""), in.Pod("victim", "3", "", "nodeName: old"),
				strings.Replace(in.Pod("p", "3", "", ""), "spec:", "status: {nominatedNodeName: old}, spec:", 1),
			},
		},
		"hostname spread goes back to an older node": {
			before: "1.32", from: "1.33", was: "g+3 stuck 0", is: "g+2 stuck 0",
			input: []string{group, in.Deployment("web", "4", "1", `topologySpreadConstraints: [
			  {maxSkew: 1, minDomains: 2, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]`)},
		},
		"the totals are checked after balancing": {
			before: "1.35", from: "1.36", args: balance + "--balancing-label=kind, '--cores-total=0:8'", was: "a+1 b+1 stuck 0", is: "a+1 stuck 1",
			input: []string{labelled("a", "4", "kind: x"), labelled("b", "5", "kind: x"), pending},
		},
		"Scaleway's node awaits its GPU by the older label": {
			before: "1.32", from: "1.33", args: "--cloud-provider=scaleway", was: "stuck 0", is: "g+1 stuck 0",
			input: []string{
				group, in.Pod("p", "3", "", ""), in.Pod("filler", "3", "", "nodeName: new"),
				strings.Replace(in.Node("new", "g", `creationTimestamp: "2026-01-01T00:00:00Z"`, "", ""), "pool: g", "pool: g, k8s.scaleway.com/gpu: L4", 1),
			},
		},
		"a pod is nominated to a node that is gone": {
			before: "1.35", from: "1.36", was: "g+1 stuck 0", is: "stuck 0",
			input: []string{group, strings.Replace(in.Pod("p", "3", "", ""), "spec:", "status: {nominatedNodeName: gone}, spec:", 1)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for version, want := range map[string]string{c.before: c.was, c.from: c.is} {
				got := growthOf(in.Run(t, append(c.input, in.Args("--autoscaler-version="+version+", "+c.args))...))
				assert.True(t, strings.HasSuffix(got, want) && strings.Count(got, "+") == strings.Count(want, "+"), "%s: got %s, want %s", version, got, want)
			}
		})
	}
}
