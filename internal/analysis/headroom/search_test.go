package headroom_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/analysis/headroom"
)

const bound = 150_000

// search looks for most, with the clues that guess gives, and counts its runs.
func search(t *testing.T, most, first int, guess func(tried int) int) (found, runs int) {
	found, err := headroom.Search{Fails: bound + 1, First: first, Try: func(replicas int) (headroom.Answer, error) {
		runs++
		return headroom.Answer{Holds: replicas <= most, Guess: guess(replicas)}, nil
	}}.Largest()
	require.NoError(t, err)
	return found, runs
}

func TestAGoodGuessTakesFewRuns(t *testing.T) {
	right := func(int) int { return 900 }
	none := func(int) int { return -1 }
	for name, c := range map[string]struct {
		most, first int
		guess       func(int) int
		runs        int
	}{
		"the room is as guessed":          {900, 901, right, 2},
		"a run shows how many are left":   {900, 5000, right, 3},
		"a doubt starts at the next":      {900, 901, none, 2},
		"the clue is one short":           {901, 5000, right, 4},
		"nothing stops it before the end": {bound, 2 * bound, none, 1},
	} {
		found, runs := search(t, c.most, c.first, c.guess)
		assert.Equal(t, c.most, found, name)
		assert.LessOrEqual(t, runs, c.runs, name)
	}
}

func TestABadGuessCostsOnlyRuns(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		most := random.IntN(1 << random.IntN(18))
		misleading := []func(int) int{
			func(int) int { return -1 },
			func(tried int) int { return tried - 1 },
			func(int) int { return random.IntN(bound) },
		}
		found, runs := search(t, most, random.IntN(bound), misleading[seed%3])
		require.Equal(t, most, found, "seed %d", seed)
		require.Less(t, runs, 50, "seed %d", seed)
	}
}

func TestAnErrorEndsTheSearch(t *testing.T) {
	broken := errors.New("broken")
	_, err := headroom.Search{Fails: 9, Try: func(int) (headroom.Answer, error) { return headroom.Answer{}, broken }}.Largest()
	assert.Equal(t, broken, err)
}
