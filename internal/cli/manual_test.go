package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/cli"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n\\$ simulate ([^\n]*)\n(.*?)```")

// In a console block, a line of "…" stands for any lines that are left out.
func TestTheManualShowsWhatIsPrinted(t *testing.T) {
	t.Chdir("../..")
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, block := range consoleBlock.FindAllStringSubmatch(string(text), -1) {
			var out, errs strings.Builder
			args := strings.Fields(block[1])
			status := cli.Run(t.Context(), cli.Streams{In: strings.NewReader(""), Out: &out, Err: &errs}, args)
			assert.Equal(t, impliedStatus(args, block[2]), status, "%s: the exit status of simulate %s\n%s", page, block[1], &errs)

			pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(block[2]), "…\n", "(?s:.*)") + "$"
			assert.True(t, regexp.MustCompile(pattern).MatchString(out.String()), "%s: simulate %s prints:\n%s%s", page, block[1], &out, &errs)
		}
	}
}

// impliedStatus applies the rules of docs/verdict.md and docs/explain.md to the output that the manual shows.
func impliedStatus(args []string, shown string) int {
	gated := slices.Contains(args, "--fail-on") // The manual's blocks use no other gate.
	switch {
	case gated && strings.HasPrefix(strings.TrimPrefix(shown, "**"), "Fail"):
		return 1
	case gated && strings.HasPrefix(shown, "Unknown"):
		return 2
	case !gated && args[0] == "diff" && strings.Contains(shown, "The change makes a difference"):
		return 1
	}
	return 0
}
