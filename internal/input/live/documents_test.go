package live_test

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/live"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
)

// TestDocumentsListWhatIsRead rewrites them under UPDATE=1.
func TestDocumentsListWhatIsRead(t *testing.T) {
	const dumpLine = `(?m)^kubectl get nodes,\S+ -A -o json`
	t.Chdir("../../..")
	for _, part := range []struct{ path, pattern, want string }{
		{"README.md", dumpLine, live.KubectlGet()},
		{"docs/cluster.md", dumpLine, live.KubectlGet()},
		{"docs/cluster.md", "(?m)^for kind in [^`]*", optionalDump()},
		{"docs/clusterrole.yaml", `(?ms)^rules:.*`, roleRules()},
	} {
		text, err := os.ReadFile(part.path)
		require.NoError(t, err)
		pattern := regexp.MustCompile(part.pattern)
		if os.Getenv("UPDATE") != "" {
			text = pattern.ReplaceAllLiteral(text, []byte(part.want))
			require.NoError(t, os.WriteFile(part.path, text, 0o600))
		}
		assert.Equal(t, []string{part.want}, pattern.FindAllString(string(text), -1), "%s: run UPDATE=1 go test ./internal/input/live", part.path)
	}
}

// optionalDump names each kind with its group, since add-ons reuse names.
func optionalDump() string {
	var lines []string
	for _, group := range live.Groups {
		if !group.Optional() {
			continue
		}
		names := strings.Join(group.Resources, ",")
		if len(group.Resources) > 1 {
			names = "{" + names + "}"
		}
		lines = append(lines, names+"."+group.Name)
	}
	return "for kind in \\\n  " + strings.Join(lines, " \\\n  ") + "\ndo kubectl get \"$kind\" -A -o json; done > optional.json\n"
}

func roleRules() string {
	var rules strings.Builder
	rules.WriteString("rules:\n")
	for _, group := range live.Groups {
		fmt.Fprintf(&rules, "- apiGroups: [%s]\n  resources: [%s]\n  verbs: [list]\n", cmp.Or(group.Name, `""`), strings.Join(group.Resources, ", "))
	}
	fmt.Fprintf(&rules, "- apiGroups: [\"\"]\n  resources: [configmaps]\n  resourceNames: [%s, %s]\n  verbs: [list]\n", flags.DefaultStatusName, scenario.PrioritiesName)
	return rules.String()
}
