package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string][2]string{
		"plain":          {"plain", "`plain`"},
		"a\x1b[31m\tb\n": {`a\x1b[31m\tb\n`, "`a\\x1b[31m\\tb\\n`"},
		"a|`b`":          {"a|`b`", "`` a\\|`b` ``"},
	} {
		assert.Equal(t, want, [2]string{Plain(text), codeCell(text)})
	}
}

func TestColumnsLineUpPastAShortRow(t *testing.T) {
	var out terminal
	out.columns(1, plain, [][]string{{"a", "größer", "x"}, {"b"}, {"cc", "d", "y"}})
	assert.Equal(t, " a   größer  x\n b\n cc  d       y\n", out.String())
}

func TestTheHeadlineAndSummary(t *testing.T) {
	group := in.Group("g", "4", "maxSize: 2, pricePerHour: 0.25")
	for deployment, want := range map[string]string{
		in.Deployment("web", "0", "1", ""): "Pass: no pod is pending\nScaleUpNotNeeded: no pod needs a new node\n0 pending pods\n",
		in.Deployment("web", "3", "4", ""): "Fail: no node for 1 pod of default/web (deferred)\nScaleUpSuccessful: adds 2 nodes, costing 0.50 an hour\n3 pending pods: 2 triggered it, 1 deferred\n",
		in.Deployment("web", "1", "5", ""): "Fail: no node for 1 pod of default/web\nScaleUpNoOptionsAvailable: no node group can help\n1 pending pod: 1 unschedulable\n",
	} {
		var text strings.Builder
		require.NoError(t, NewDocument(in.Run(t, group, deployment)).Table(&text, false))
		assert.Equal(t, want, text.String()[:len(want)])
	}
}

func TestADiffCountsByWorkload(t *testing.T) {
	document := func(cpu string) *Document {
		return NewDocument(in.Run(t, in.Group("g", "4", "maxSize: 9"), in.Deployment("web", "2", cpu, "")))
	}
	for cpu, want := range map[string]string{
		"2": "No difference",
		"3": "The change makes a difference: 1 more new node",
		"5": "The change makes a difference: 1 fewer new node, 2 more unschedulable pods",
	} {
		assert.Equal(t, want, NewDiff(document("2"), document(cpu)).headline())
	}
}

func TestFindingASubject(t *testing.T) {
	d := NewDocument(in.Run(t, in.Group("g", "4", "maxSize: 9"), in.Deployment("web", "2", "1", ""), in.Pod("x", "1", "namespace: a", ""), in.Pod("x", "1", "namespace: b", "")))
	for query, want := range map[string]string{"web": "default/web", "deploy/web": "default/web", "pod/web-1": "default/web-1", "b/x": "b/x"} {
		subject, err := d.Find(query, "")
		require.NoError(t, err)
		assert.Equal(t, want, subject.name)
	}
	for query, want := range map[string]string{"x": "several namespaces", "absent": "no pod, workload"} {
		_, err := d.Find(query, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestPodsThatDifferAreExplainedApart(t *testing.T) {
	d := NewDocument(in.Run(t, in.Group("g", "64", "maxSize: 9"), in.Pod("job-0", "1", "", ""), in.Pod("job-1", "20", "", ""), in.Pod("job-2", "20", "", ""),
		in.Pod("job-3", "20", "", "nodeSelector: {pool: g}")))
	subject, err := d.Find("job", "")
	require.NoError(t, err)
	explanation, err := d.Explain(t.Context(), subject)
	require.NoError(t, err)
	var got []string
	for _, pods := range explanation.Outcomes {
		got = append(got, fmt.Sprint(pods.Pods, " ", pods.Requests["cpu"]))
	}
	assert.ElementsMatch(t, []string{"[default/job-1 default/job-2] 20", "[default/job-0] 1", "[default/job-3] 20"}, got)
}

func TestSeparatorsLeaveNamesAlone(t *testing.T) {
	const typed = "app-1000, 1000Mi, --seed 1000, (--seed 1000), port 8080, 2026-01-01, 0.12345, 999"
	assert.Equal(t, typed, figures(typed))
	assert.Equal(t, "1,000 pods, +1,234,567.1234 (9,964.50), -1,000.", figures("1000 pods, +1234567.1234 (9964.50), -1000."))
}

func TestTheFirstLineIsGreenOnlyIfAllIsWell(t *testing.T) {
	a := in.Group("a", "4", "maxSize: 1")
	b := in.Group("b", "4", "maxSize: 1")
	for want, pods := range map[remark][]string{
		{green, "Pass: every pending pod gets a node"}:                                                          {in.Pod("x", "1", "", "")},
		{red, "Fail: no node for 1 pod of default/big"}:                                                         {in.Pod("x", "1", "", ""), in.Pod("big", "5", "", "")},
		{green, "Pass: every pending pod gets a node, but for 1 pod that the autoscaler is not meant to serve"}: {in.Pod("x", "1", "", "schedulingGates: [{name: g}]")},
		{yellow, "Unknown: one loop does not tell whether all pods of default/z get a node; add --until-stable"}: {
			in.Pod("x", "1", "", "nodeSelector: {pool: a}"), in.Pod("z", "1", "", "nodeSelector: {pool: b}"),
		},
	} {
		assert.Equal(t, want, NewDocument(in.Run(t, append(pods, a, b)...)).statusLines()[0])
	}
}

func tableOf(t *testing.T, documents ...string) string {
	var text strings.Builder
	require.NoError(t, NewDocument(in.Run(t, documents...)).Table(&text, false))
	return text.String()
}

func TestARunSaysWhatWasPendingAtFirstAndAtTheEnd(t *testing.T) {
	table := tableOf(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 2"), in.Deployment("web", "3", "4", ""))
	assert.Contains(t, table, "\nPods pending at first: 3. At the end: 1 unschedulable. Placed in the whole run: 2 (2 on new nodes)\n")
}

func TestAllPodsRunWhenTheLastOneDoes(t *testing.T) {
	// The slow group is asked first, and the quick one's node, which is for the other pod, has room for both.
	table := tableOf(t, in.Args("--until-stable, --expander=least-waste"), in.Group("slow", "1", "maxSize: 1, bootTime: 5m"), in.Group("quick", "8", "maxSize: 1, bootTime: 1m"),
		in.Pod("small", "1", "", ""), in.Pod("large", "4", "", ""))
	assert.Regexp(t, `\APass: all pods run after 1m10s\n`, table)
	assert.Regexp(t, `\n5m +2 +0 +arrived: 1 of slow`, table)
}

func TestNotBalancedIsSaidOnceAndOnlyWhereItMatters(t *testing.T) {
	groups := []string{in.Args("--balance-similar-node-groups"), in.Group("a", "4", "maxSize: 9"), in.Group("b", "4", "maxSize: 9"), in.Group("c", "4", "maxSize: 9")}
	for name, c := range map[string]struct {
		pods  string
		notes int
	}{
		"others could have shared": {in.Deployment("web", "3", "4", ""), 1},
		"one node is not shared":   {in.Deployment("web", "1", "4", ""), 0},
		"the pods fit no other":    {in.Deployment("web", "3", "4", "nodeSelector: {pool: a}"), 0},
	} {
		assert.Equal(t, c.notes, strings.Count(tableOf(t, append(groups, c.pods)...), "Not balanced"), name)
	}
}
