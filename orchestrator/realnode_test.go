package orchestrator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/scaleupsim/scaleupsim/internal/testcluster"
	"github.com/scaleupsim/scaleupsim/orchestrator"
)

func TestARealNodeDoesNotStandInForATemplate(t *testing.T) {
	input, _ := testcluster.Random(1)
	for id, info := range input.NodeGroupInfos {
		input.NodeGroupInfos[id] = orchestrator.NodeGroupInfo{RealNode: info.Template}
	}
	result := simulate(t, input, orchestrator.Options{Details: true, Fixes: true})
	assert.Empty(t, result.ScaleUps)
	assert.NotEmpty(t, result.PodsRemainUnschedulable)
}
