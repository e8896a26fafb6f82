package promises

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/scaleupsim/scaleupsim"

func TestGoModAllowsGoInstall(t *testing.T) {
	text, err := os.ReadFile(root + "/go.mod")
	require.NoError(t, err)
	assert.NotRegexp(t, `(?m)^\s*(replace|exclude)\b`, string(text))
	assert.NotRegexp(t, `cluster-autoscaler|sigs\.k8s\.io/kueue`, string(text))
}

func TestAnotherModuleImportsOurs(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/embedder")))
	ours, err := filepath.Abs(root)
	require.NoError(t, err)
	sums, err := os.ReadFile(root + "/go.sum")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o644))
	// It lists our requirements, as go mod tidy would, so that nothing has to be looked up.
	ourGoMod, err := os.ReadFile(root + "/go.mod")
	require.NoError(t, err)
	goMod := strings.Replace(string(ourGoMod), module, "example.com/embedder", 1) + fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, ours)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o644))

	// Built as this test was, it finds Kubernetes already compiled.
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	command := exec.CommandContext(t.Context(), "go", "run", fmt.Sprint("-race=", race), ".")
	command.Dir = dir
	command.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	command.Stderr = t.Output()
	output, err := command.Output()
	require.NoError(t, err)
	assert.Equal(t, "general 0 -> 2\ndefault/huge: [Insufficient cpu]\nthe estimator alone: 2 nodes\n", string(output))
}
