package progress_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/scaleupsim/scaleupsim/internal/progress"
)

func TestTheLineSaysWhatGoesOn(t *testing.T) {
	for want, work := range map[string]func(*progress.Meter){
		"": func(*progress.Meter) {},
		"reading: 3 s, 12 MB": func(m *progress.Meter) {
			m.Begin("reading")
			m.Read(5e6)
			m.Read(7e6)
		},
		"simulating: 3 s, 2m10s simulated, 40 pods left": func(m *progress.Meter) {
			m.Read(5e6)
			m.Begin("simulating")
			m.Tick(130*time.Second, 40)
		},
	} {
		meter := &progress.Meter{}
		work(meter)
		work(nil)
		assert.Equal(t, want, meter.Line(3*time.Second))
	}
}

func TestASeriesRunsSideBySideAndIsCountedAsAWhole(t *testing.T) {
	meter := &progress.Meter{}
	meter.Begin("simulating")
	var together sync.WaitGroup
	together.Add(3)
	err := progress.Each(progress.With(t.Context(), meter), "run", 3, 3, func(ctx context.Context, _ int) error {
		progress.Of(ctx).Tick(time.Minute, 1)
		together.Done()
		together.Wait()
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, "simulating: 0 s, run 3 of 3", meter.Line(0))
}

func TestAnErrorEndsASeries(t *testing.T) {
	broken := errors.New("broken")
	begun := 0
	err := progress.Each(t.Context(), "run", 20, 1, func(context.Context, int) error {
		begun++
		return broken
	})
	assert.Equal(t, broken, err)
	assert.Equal(t, 1, begun)
}
