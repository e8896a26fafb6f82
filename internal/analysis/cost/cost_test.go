package cost_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

var prices = cost.Prices{
	Nodes: []cost.NodePrice{
		{Name: "old", Group: "web", Price: &instances.Price{PerHour: 0.5}},
		{Name: "control-plane"},
	},
	Groups: []cost.GroupPrice{{ID: "web", Price: &instances.Price{PerHour: 0.19}}, {ID: "unpriced"}},
}

func billOf(web, unpriced int, gone ...string) cost.Bill {
	end := timeline.Ending{Sizes: map[string]int{"web": web, "unpriced": unpriced}, Gone: map[string]bool{}}
	for _, node := range gone {
		end.Gone[node] = true
	}
	return prices.At(&end)
}

func TestANodeOfTheInputKeepsItsOwnPrice(t *testing.T) {
	assert.Equal(t, cost.Cost{Nodes: 4, UnpricedNodes: 1, HourlyAtLeast: 0.88, MonthlyAtLeast: 642.4}, billOf(3, 0).Cost())
	assert.Equal(t, new(0.57), billOf(3, 0, "old", "control-plane").Cost().Hourly)
}

func TestADifferenceIsKnownIfTheSameNodesLackAPrice(t *testing.T) {
	assert.Equal(t, &cost.Rate{Hourly: -0.38, Monthly: -277.4}, billOf(1, 2).Minus(billOf(3, 2)))
	assert.Nil(t, billOf(1, 2).Minus(billOf(1, 1)))
}

func TestZeroHasNoSign(t *testing.T) {
	text, err := json.Marshal(cost.RateOf(-1e-12))
	require.NoError(t, err)
	assert.NotContains(t, string(text), "-")
}
