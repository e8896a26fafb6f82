package decision_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
)

func expanders(names ...string) decision.Options { return decision.Options{Expanders: names} }

func priorities(text string) inputChange {
	return func(input *decision.Input) {
		input.Priorities = &v1.ConfigMap{Data: map[string]string{"priorities": text}}
	}
}

func TestWhatEachExpanderKeeps(t *testing.T) {
	small := group("small")
	large := group("large").cpu("32")
	web := pods("web", 2, "4")
	byPriority := expanders("priority", "least-waste")

	checkLoops(t, map[string]loopCase{
		"least-waste is the default": {given: given{large, small, web}, wantNodes: counts{"small": 2}},
		"least-waste counts memory too": {
			given:     given{group("fat").memory("64Gi"), small, pods("web", 1, "4").requests(v1.ResourceMemory, "16Gi")},
			wantNodes: counts{"small": 1},
		},
		"least-nodes": {given: given{small, large, web}, options: expanders("least-nodes"), wantNodes: counts{"large": 1}},
		"most-pods": {
			given:     given{small, large, web, pods("db", 1, "8")},
			options:   expanders("most-pods"),
			wantNodes: counts{"large": 1},
		},
		"the next in the chain breaks a tie":      {given: given{small, large, web}, options: expanders("most-pods", "least-nodes"), wantNodes: counts{"large": 1}},
		"the next in the chain overrules nothing": {given: given{small, large, web}, options: expanders("least-waste", "least-nodes"), wantNodes: counts{"small": 2}},
		"the highest priority wins": {
			given:     given{small, large, web, priorities("{10: [small], 20: [large]}")},
			options:   byPriority,
			wantNodes: counts{"large": 1},
		},
		"a priority matches anywhere in the name": {
			given:     given{small, large, web, priorities("{10: [a.g]}")},
			options:   byPriority,
			wantNodes: counts{"large": 1},
		},
		"priorities that match nothing keep everything": {
			given:     given{small, large, web, priorities("{10: [spot]}")},
			options:   byPriority,
			wantNodes: counts{"small": 2},
		},
		"invalid priorities keep everything": {
			given:     given{small, large, web, priorities("{10: [large], 20: ['(']}")},
			options:   byPriority,
			wantNodes: counts{"small": 2},
		},
		"missing priorities keep everything": {given: given{small, large, web}, options: byPriority, wantNodes: counts{"small": 2}},
		"price takes the cheaper of two like nodes": {
			given:     given{group("dear").price(0.3), group("spot").price(0.1), web},
			options:   expanders("price"),
			wantNodes: counts{"spot": 2},
		},
		"price spares GPU nodes, even cheap ones": {
			given:     given{group("gpu").gpus("t4", "1").price(0.1), group("dear").price(0.3), web},
			options:   expanders("price"),
			wantNodes: counts{"dear": 2},
		},
	})
}

func TestAnOptionsScore(t *testing.T) {
	// The price of 500m and 500Mi is added to that of the nodes and that of the pods.
	const stabilizer = 0.5*0.033 + 500.0/1024*0.0045
	const priceRatio = (0.2 + stabilizer) / (3*0.033 + 4*0.0045 + stabilizer)

	cases := map[string]struct {
		expander    string
		clusterSize int
		want        float64
	}{
		"waste is the unused share of the capacity, in cpu plus memory": {expander: "least-waste", want: 0.25 + 0.75},
		"a cluster of 2 nodes prefers 1 core":                           {expander: "price", clusterSize: 2, want: 4 * priceRatio},
		"a cluster of 3 nodes prefers 2 cores":                          {expander: "price", clusterSize: 3, want: 2 * priceRatio},
		"a cluster of 20 nodes prefers 4 cores":                         {expander: "price", clusterSize: 20, want: priceRatio},
		"a cluster of 21 nodes prefers 8 cores":                         {expander: "price", clusterSize: 21, want: 2 * priceRatio},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			record := given{
				otherNodes(c.clusterSize),
				group("a").allocatable(v1.ResourceCPU, "3").price(0.2),
				group("b").price(1),
				pods("web", 1, "3").requests(v1.ResourceMemory, "4Gi"),
			}.decide(t, expanders(c.expander))
			require.Len(t, record.Options, 2)
			assert.InDelta(t, c.want, record.Options[0].Scores[c.expander], 1e-9)
		})
	}
}

func TestTheSeedBreaksALastTie(t *testing.T) {
	cluster := given{group("a"), group("b"), group("wasteful").cpu("8"), pods("web", 1, "4")}
	winners := map[string]bool{}
	for seed := range int64(20) {
		record := cluster.decide(t, decision.Options{Seed: seed})
		require.Len(t, record.ScaleUps, 1)
		require.Len(t, record.Options, 3)
		winners[record.ScaleUps[0].NodeGroup] = true

		assert.Equal(t, record.ScaleUps, cluster.decide(t, decision.Options{Seed: seed}).ScaleUps)
		assert.True(t, record.Options[0].Tied)
		assert.True(t, record.Options[1].Tied)
		assert.Equal(t, "least-waste", record.Options[2].EliminatedBy)
	}
	assert.Equal(t, map[string]bool{"a": true, "b": true}, winners)
}

func TestACustomExpander(t *testing.T) {
	cluster := given{group("small"), group("large").cpu("32"), pods("web", 2, "4")}
	keeping := func(id string) decision.Options {
		keep := func(_ context.Context, offers []decision.Offer) (kept []decision.Offer, _ error) {
			for _, offer := range offers {
				if offer.NodeGroup.Id() == id {
					kept = append(kept, offer)
				}
			}
			return kept, nil
		}
		return decision.Options{CustomExpanders: map[string]decision.Expander{"least-waste": keep}}
	}

	checkLoops(t, map[string]loopCase{
		"wins over a built-in one of its name": {given: cluster, options: keeping("large"), wantNodes: counts{"large": 1}},
		"may refuse every offer":               {given: cluster, options: keeping("none"), wantPods: counts{"web remains": 2}, wantResult: decision.ScaleUpNoOptionsAvailable},
	})
}

func TestABadChainIsRefused(t *testing.T) {
	for want, options := range map[string]decision.Options{
		`unknown expander "cheapest"`:    expanders("cheapest"),
		`"random" is in the chain twice`: expanders("random", "random"),
	} {
		_, err := decision.Read(t.Context(), decision.Input{}, withScheduler(t, options))
		assert.ErrorContains(t, err, want)
	}
}
