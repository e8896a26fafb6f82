package cli_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/cli"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// knownCase is a command line, run in testdata/cases, with its right answer. The README there says where the answers come from.
type knownCase struct {
	About string
	Args  []string
	Exit  bounds
	// Says and Never are regular expressions over all that the command prints, in any letter case.
	Says, Never []string

	Added                                 map[string]int
	FinalSizes                            map[string]bounds
	Nodes, FinalNodes, StuckPods, OldPods *bounds
	SettledSizes                          map[string]bounds
	SettledNodes, Unneeded                *bounds
	// NodeReasons are empty for an unneeded node.
	NodeReasons map[string]choices
	// JSON has other values by their dotted paths: a text, or bounds.
	JSON map[string]json.RawMessage
}

// choices is written as a text, or as all that are right.
type choices []string

func (c *choices) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]string)(c))
}

// bounds is written as a number, or as the least and the most.
type bounds [2]float64

func (b *bounds) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = []byte("[" + string(text) + "," + string(text) + "]")
	}
	return json.Unmarshal(text, (*[2]float64)(b))
}

func (b *bounds) check(t *testing.T, name string, got int) {
	if b != nil {
		assert.True(t, b.hold(float64(got)), "%s: got %d, want %v", name, got, *b)
	}
}

func (b *bounds) hold(value float64) bool { return b[0] <= value && value <= b[1] }

// knownCases reads the lists in the current folder.
func knownCases(t *testing.T) map[string]knownCase {
	cases := map[string]knownCase{}
	lists, err := filepath.Glob("*.cases.json")
	require.NoError(t, err)
	require.NotEmpty(t, lists)
	for _, list := range lists {
		file, err := os.ReadFile(list)
		require.NoError(t, err)
		decoder := json.NewDecoder(bytes.NewReader(file))
		decoder.DisallowUnknownFields()
		require.NoError(t, decoder.Decode(&cases))
	}
	return cases
}

func TestKnownCases(t *testing.T) {
	t.Chdir("testdata/cases")
	for name, c := range knownCases(t) {
		t.Run(name, c.check)
	}
}

func (c knownCase) run(t *testing.T, more ...string) (out, all string) {
	var stdout, stderr strings.Builder
	exit := cli.Run(t.Context(), cli.Streams{In: strings.NewReader(""), Out: &stdout, Err: &stderr}, append(c.Args, more...))
	require.True(t, c.Exit.hold(float64(exit)), "exit %d, want %v: %s", exit, c.Exit, &stderr)
	return stdout.String(), stdout.String() + stderr.String()
}

func (c knownCase) check(t *testing.T) {
	_, text := c.run(t)
	for _, arg := range c.Args {
		if _, err := os.Stat(arg); err == nil { // A file's name must not pass for an answer.
			text = strings.ReplaceAll(text, arg, "FILE")
		}
	}
	for _, words := range c.Says {
		assert.Regexp(t, "(?i)"+words, text)
	}
	for _, words := range c.Never {
		assert.NotRegexp(t, "(?i)"+words, text)
	}

	hasTables := c.Added != nil || len(c.FinalSizes)+len(c.SettledSizes)+len(c.NodeReasons) > 0
	hasFigures := hasTables || cmp.Or(c.Nodes, c.FinalNodes, c.StuckPods, c.OldPods, c.SettledNodes, c.Unneeded) != nil
	if !hasFigures && len(c.JSON) == 0 {
		return
	}
	fast, _ := c.run(t, "-o", "json")
	reference, _ := c.run(t, "-o", "json", "--engine", "reference")
	assert.Equal(t, reference, fast)
	c.checkPaths(t, fast)

	if hasFigures { // A comparison is no Result, and has only paths.
		var result orchestrator.Result
		require.NoError(t, json.Unmarshal([]byte(fast), &result))
		c.checkFigures(t, &result)
		c.checkScaleDown(t, fast, &result)
	}
}

func (c knownCase) checkScaleDown(t *testing.T, text string, result *orchestrator.Result) {
	settled := ptr.Deref(result.Settled, orchestrator.Settled{})
	nodes := 0
	for _, size := range settled.Sizes {
		nodes += size
	}
	c.SettledNodes.check(t, "settledNodes", nodes)
	for group, want := range c.SettledSizes {
		want.check(t, group, settled.Sizes[group])
	}

	var explanation struct {
		Nodes []struct {
			Node, Reason string
			Unneeded     bool
		}
	}
	require.NoError(t, json.Unmarshal([]byte(text), &explanation))
	unneeded := 0
	reasons := map[string]string{}
	for _, node := range explanation.Nodes {
		reasons[node.Node] = node.Reason
		if node.Unneeded {
			unneeded++
		}
	}
	c.Unneeded.check(t, "unneeded", unneeded)
	for node, want := range c.NodeReasons {
		require.Contains(t, reasons, node)
		assert.Contains(t, want, reasons[node], node)
	}
}

func (c knownCase) checkPaths(t *testing.T, text string) {
	var whole any
	require.NoError(t, json.Unmarshal([]byte(text), &whole))
	for path, want := range c.JSON {
		got := whole
		for step := range strings.SplitSeq(path, ".") {
			if index, err := strconv.Atoi(step); err == nil {
				got = got.([]any)[index]
			} else {
				got = got.(map[string]any)[step]
			}
		}

		if number, is := got.(float64); is {
			var limits bounds
			require.NoError(t, json.Unmarshal(want, &limits))
			assert.True(t, limits.hold(number), "%s: got %v, want %s", path, got, want)
		} else {
			var right choices
			require.NoError(t, json.Unmarshal(want, &right))
			assert.Contains(t, right, got, path)
		}
	}
}

func (c knownCase) checkFigures(t *testing.T, result *orchestrator.Result) {
	added := map[string]int{}
	nodes := 0
	finalNodes := 0
	stuck := 0
	old := 0
	for _, up := range result.ScaleUps {
		added[up.NodeGroup] = up.NewSize - up.CurrentSize
		nodes += added[up.NodeGroup]
	}
	for _, size := range result.FinalSizes {
		finalNodes += size
	}
	for _, entry := range result.PodsRemainUnschedulable {
		stuck += len(entry.Pods)
	}
	for _, entry := range result.PodsDeferred {
		stuck += len(entry.Pods)
	}
	for _, rollout := range result.Rollouts {
		old += rollout.OldPods
	}
	if c.Added != nil {
		assert.Equal(t, c.Added, added)
	}
	for group, want := range c.FinalSizes {
		want.check(t, group, result.FinalSizes[group])
	}
	c.Nodes.check(t, "nodes", nodes)
	c.FinalNodes.check(t, "finalNodes", finalNodes)
	c.StuckPods.check(t, "stuckPods", stuck)
	c.OldPods.check(t, "oldPods", old)
}
