package parallel_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/parallel"
)

func TestEachReturnsTheLowestFailure(t *testing.T) {
	failFrom := func(first int) func(int) error {
		return func(index int) error {
			if index < first {
				return nil
			}
			return fmt.Errorf("index %d", index)
		}
	}
	assert.NoError(t, parallel.Each(t.Context(), 4, 0, failFrom(0)))
	assert.NoError(t, parallel.Each(t.Context(), 4, 9, failFrom(9)))
	require.EqualError(t, parallel.Each(t.Context(), 4, 1, failFrom(0)), "index 0")
	assert.EqualError(t, parallel.Each(t.Context(), 4, 9, failFrom(3)), "index 3")
}

func TestEachDoesNoWorkOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for count := range 3 {
		err := parallel.Each(ctx, 2, count, func(index int) error { return fmt.Errorf("index %d", index) })
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestChunksCoverEachIndexOnce(t *testing.T) {
	const length = 3
	for count := range 3*length + 2 {
		visits := make([]int, count)
		parallel.Chunks(count, length, func(from, to int) {
			assert.Zero(t, from%length)
			assert.Equal(t, min(from+length, count), to)
			for index := from; index < to; index++ {
				visits[index]++
			}
		})
		assert.Equal(t, slices.Repeat([]int{1}, count), visits)
	}
}

func TestFilterKeepsTheOrderAcrossChunks(t *testing.T) {
	numbers := make([]int, 20_000)
	for i := range numbers {
		numbers[i] = i
	}
	assert.Equal(t, []int{0, 6000, 12_000, 18_000}, parallel.Filter(numbers, func(n int) bool { return n%6000 == 0 }))
}

func TestBeside(t *testing.T) {
	small := false
	parallel.Beside(false, func() { small = true })
	assert.True(t, small, "small work is done at once")

	large := false
	goOn := make(chan struct{})
	wait := parallel.Beside(true, func() {
		<-goOn
		large = true
	})
	close(goOn)
	wait()
	assert.True(t, large)
}
