package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	JSON                                  struct {
		State       orchestrator.State `json:"status.state"`
		PendingPods *bounds
	}
}

// bounds is written as a number, or as the least and the most.
type bounds [2]int

func (b *bounds) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = []byte("[" + string(text) + "," + string(text) + "]")
	}
	return json.Unmarshal(text, (*[2]int)(b))
}

func (b *bounds) check(t *testing.T, name string, got int) {
	if b != nil {
		assert.True(t, b[0] <= got && got <= b[1], "%s: got %d, want %v", name, got, *b)
	}
}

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
	require.True(t, c.Exit[0] <= exit && exit <= c.Exit[1], "exit %d, want %v: %s", exit, c.Exit, &stderr)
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
	if c.Added != nil || c.FinalSizes != nil || c.Nodes != nil || c.FinalNodes != nil || c.StuckPods != nil || c.OldPods != nil || c.JSON.State != "" || c.JSON.PendingPods != nil {
		fast, _ := c.run(t, "-o", "json")
		reference, _ := c.run(t, "-o", "json", "--engine", "reference")
		assert.Equal(t, reference, fast)
		var result orchestrator.Result
		require.NoError(t, json.Unmarshal([]byte(fast), &result))
		c.checkFigures(t, &result)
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
	if c.JSON.State != "" {
		assert.Equal(t, c.JSON.State, result.Status.State)
	}
	c.JSON.PendingPods.check(t, "pendingPods", result.PendingPods)
	c.Nodes.check(t, "nodes", nodes)
	c.FinalNodes.check(t, "finalNodes", finalNodes)
	c.StuckPods.check(t, "stuckPods", stuck)
	c.OldPods.check(t, "oldPods", old)
}
