package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/fixtures"
	"github.com/scaleupsim/scaleupsim/internal/cli"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

// shown is how one state looks in each place.
var shown = map[orchestrator.State]struct {
	exit           int
	class, comment string
}{orchestrator.Pass: {0, "good", "Passes"}, orchestrator.Fail: {1, "bad", "Fails"}, orchestrator.Unknown: {2, "warn", "Unknown"}}

// gatedCommands puts every example and every known case under --fail-on pending.
func gatedCommands(t *testing.T) map[string][]string {
	commands := map[string][]string{}
	for _, name := range fixtures.ExampleNames() {
		commands["example "+name] = []string{"--example", name, "--fail-on", "pending"}
	}
	for name, c := range knownCases(t) {
		refusesInput := c.Exit[1] == 2 && !strings.HasPrefix(name, "gate-")
		otherCommand := c.Args[0] != "diff" && !strings.HasPrefix(c.Args[0], "-")
		if !refusesInput && !otherCommand && !slices.Contains(c.Args, "--allow-incomplete") {
			commands[name] = slices.Concat(c.Args, []string{"--fail-on", "pending"})
		}
	}
	return commands
}

func TestEveryFormatShowsTheSameVerdict(t *testing.T) {
	t.Chdir("testdata/cases")
	var seen sync.Map
	t.Cleanup(func() {
		for state := range shown {
			_, wasSeen := seen.Load(state)
			assert.True(t, wasSeen, state)
		}
	})
	for name, args := range gatedCommands(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var result struct{ Status orchestrator.Status }
			text, exit := printAs(t, args, "json")
			require.NoError(t, json.Unmarshal([]byte(text), &result))
			state := result.Status.State
			seen.Store(state, true)
			require.Contains(t, shown, state)
			assert.Equal(t, shown[state].exit, exit)
			assert.Equal(t, state == orchestrator.Pass, len(result.Status.Reasons) == 0)
			for _, reason := range result.Status.Reasons {
				assert.NotEmpty(t, reason.Subjects, reason.Message)
			}

			for format, want := range map[string]string{
				"table":    fmt.Sprintf(`\A%s: `, state),
				"markdown": fmt.Sprintf(`\A\*\*%s: `, shown[state].comment),
				"html":     fmt.Sprintf(`id="status" class="card %s">\n<h1>%s: `, shown[state].class, state),
			} {
				text, own := printAs(t, args, format)
				assert.Equal(t, exit, own, format)
				assert.True(t, regexp.MustCompile(want).MatchString(text), "%s lacks %s", format, want)
			}
		})
	}
}

func printAs(t *testing.T, args []string, format string) (text string, exit int) {
	var out strings.Builder
	exit = cli.Run(t.Context(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: io.Discard}, slices.Concat(args, []string{"-o", format}))
	return out.String(), exit
}
