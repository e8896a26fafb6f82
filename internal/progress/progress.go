// Package progress carries word of what a long run is doing to whoever shows it. The work only writes to it, so no answer can depend on it.
package progress

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// Meter is safe for concurrent use. A nil one takes every call, and keeps nothing.
type Meter struct {
	mutex sync.Mutex
	phase phase
}

type phase struct {
	doing string
	bytes int64
	// step is the place in a series or a search.
	step string

	ticked    bool
	simulated time.Duration
	podsLeft  int
}

type contextKey struct{}

// With has the work under a context tell a meter.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, contextKey{}, m)
}

// Muted is for the parts of some work that only tells of the whole.
func Muted(ctx context.Context) context.Context { return With(ctx, nil) }

// Of is nil if nobody watches.
func Of(ctx context.Context) *Meter {
	m, _ := ctx.Value(contextKey{}).(*Meter)
	return m
}

func (m *Meter) update(change func(*phase)) {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	change(&m.phase)
}

// Begin starts a phase, such as "reading", and drops the figures of the last.
func (m *Meter) Begin(doing string) {
	m.update(func(p *phase) { *p = phase{doing: doing} })
}

// Read counts bytes of input.
func (m *Meter) Read(bytes int) {
	m.update(func(p *phase) { p.bytes += int64(bytes) })
}

// Tick says how far a run over time has come.
func (m *Meter) Tick(simulated time.Duration, podsLeft int) {
	m.update(func(p *phase) {
		p.ticked = true
		p.simulated = simulated
		p.podsLeft = podsLeft
	})
}

// Step says which part of a series or a search has begun.
func (m *Meter) Step(format string, args ...any) {
	m.update(func(p *phase) { p.step = fmt.Sprintf(format, args...) })
}

// Line is empty until a phase has begun.
func (m *Meter) Line(elapsed time.Duration) string {
	var now phase
	m.update(func(p *phase) { now = *p })
	if now.doing == "" {
		return ""
	}

	parts := []string{fmt.Sprintf("%s: %.0f s", now.doing, elapsed.Seconds())}
	if now.bytes > 0 {
		parts = append(parts, fmt.Sprintf("%d MB", now.bytes/1e6))
	}
	if now.step != "" {
		parts = append(parts, now.step)
	}
	if now.ticked {
		parts = append(parts, now.simulated.String()+" simulated", words.Count(now.podsLeft, "pod")+" left")
	}
	return strings.Join(parts, ", ")
}

// Each does a series side by side, and tells of it as in "run 7 of 20". The first error ends it.
func Each(ctx context.Context, noun string, count, workers int, do func(ctx context.Context, i int) error) error {
	meter := Of(ctx)
	group, ctx := errgroup.WithContext(Muted(ctx))
	group.SetLimit(workers)
	for i := range count {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i)
		})
		meter.Step("%s %d of %d", noun, i+1, count)
	}
	return group.Wait()
}
