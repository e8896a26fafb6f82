package timeline_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	in "github.com/scaleupsim/scaleupsim/internal/testinput"
)

func TestAPodThatIsBoundBeforeAnyLoopCausesNoWarning(t *testing.T) {
	const delay = "annotations: {cluster-autoscaler.kubernetes.io/pod-scale-up-delay: soon}"
	outcome := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 5"), in.Node("other", "none", "", "", ""), in.Pod("web", "1", delay, ""))
	assert.Equal(t, []string{"default/web"}, outcome.PodsFitExistingNodes)
	for _, warning := range outcome.Warnings {
		assert.NotContains(t, warning, "pod-scale-up-delay")
	}
}

func TestANewNodeDoesNotInheritThePodsOfAMissingOne(t *testing.T) {
	outcome := in.Run(t, in.Args("--until-stable"), in.Group("g", "4", "maxSize: 5"), in.Pod("stray", "3", "", "nodeName: g-new-1"), in.Pod("web", "3", "", ""))
	assert.Equal(t, map[string]int{"g": 1}, outcome.FinalSizes)
}
