package flags_test

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
)

func TestNodes(t *testing.T) {
	settings, _, err := flags.Parse([]flags.Arg{{Name: "nodes", Value: "1:5:https://example.com/a"}})
	require.NoError(t, err)
	assert.Equal(t, []flags.GroupBounds{{ID: "https://example.com/a", Min: 1, Max: 5}}, settings.Nodes)
	for _, bad := range []string{"5:1:a", "1:5", "1:5:", "-1:5:a", "a:b:c", "0:99999999999:a"} {
		_, _, err := flags.Parse([]flags.Arg{{Name: "nodes", Value: bad}})
		assert.ErrorContains(t, err, "want MIN:MAX:ID", bad)
	}
}

// FuzzScan holds arguments to what a capture relies on: written out again, they read the same.
func FuzzScan(f *testing.F) {
	f.Add("--expander\nprice,random\n--v=4\n--balance-similar-node-groups\n--nodes=1:2:a\n--gpu-total=a:0:4\n--cores-total 0:8")
	f.Fuzz(func(t *testing.T, text string) {
		args, _, _ := flags.Scan(strings.Split(text, "\n"))
		var words []string
		for _, arg := range args {
			if arg.Value != strings.TrimSpace(arg.Value) {
				return
			}
			words = append(words, arg.String())
		}
		again, _, err := flags.Scan(words)
		require.NoError(t, err)
		assert.Equal(t, args, again)
	})
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/flags.md")
	require.NoError(t, err)
	flags.New().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			assert.Regexp(t, "\\| `--"+flag.Name+"[ `]", string(page))
		}
	})
}
