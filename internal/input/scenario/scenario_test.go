package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/flags"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func load(t *testing.T, commandLine []flags.Arg, documents ...string) (*scenario.Scenario, error) {
	s := &scenario.Scenario{}
	store := in.Store(t, documents...)
	if err := s.ReadSettings(t.Context(), store, commandLine); err != nil {
		return nil, err
	}
	s.Input.Cluster.Nodes = objects.All[*v1.Node](store)
	return s, s.ReadAutoscaling(store)
}

func TestTheCommandLineWinsOverTheInput(t *testing.T) {
	s, err := load(t, []flags.Arg{{Name: "max-nodes-total", Value: "7"}}, in.Args("--max-nodes-total=3, --seed=5"), in.Group("g", "4", "maxSize: 9"), in.Node("n1", "g", "", "", ""))
	require.NoError(t, err)
	assert.Equal(t, 7, s.Options.MaxNodesTotal)
	assert.Equal(t, int64(5), s.Options.Seed)
	assert.Equal(t, []string{"n1"}, s.Input.NodeGroupInfos["g"].Members)
}

func TestProblemsNameTheirPlace(t *testing.T) {
	for document, want := range map[string]string{
		in.Args("--expander=cheapest"):                                  `spec.args: .*unknown expander "cheapest"`,
		in.Args("--scheduler-config=absent.yaml"):                       "--scheduler-config: .*absent.yaml",
		in.Group("g", "4", "maxSize: 900000000, targetSize: 900000000"): "spec.targetSize: .*past the limit",
	} {
		_, err := load(t, nil, document)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
	}
}

func TestPrioritiesWithoutTheirExpanderGetAWarning(t *testing.T) {
	for args, warnings := range map[string]int{"": 1, "--expander=priority": 0} {
		s, err := load(t, nil, in.Args(args), in.Group("g", "4", "maxSize: 9"),
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: `+scenario.PrioritiesName+`}, data: {priorities: "1: [g]"}}`)
		require.NoError(t, err)
		assert.NotNil(t, s.Input.Priorities)
		assert.Len(t, s.Diagnostics.Warnings(), warnings)
	}
}
