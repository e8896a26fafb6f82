package cli

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/progress"
	"github.com/scaleupsim/scaleupsim/internal/report"
)

const (
	clearLine = "\r\x1b[K"
	// A line that wraps could not be cleared.
	widestLine = 79

	firstDrawing = time.Second
	nextDrawing  = 200 * time.Millisecond
)

// progressLine shows a command's meter on a terminal. A nil one shows nothing.
type progressLine struct {
	meter    progress.Meter
	terminal io.Writer
	started  time.Time

	mutex          sync.Mutex
	timer          *time.Timer
	shown, stopped bool
}

func startProgress(terminal io.Writer) *progressLine {
	p := &progressLine{terminal: terminal, started: time.Now()}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer = time.AfterFunc(firstDrawing, p.draw)
	return p
}

func (p *progressLine) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.stopped {
		return
	}
	if line := []rune(report.Plain(p.meter.Line(time.Since(p.started)))); len(line) > 0 {
		_, _ = io.WriteString(p.terminal, clearLine+string(line[:min(len(line), widestLine)]))
		p.shown = true
	}
	p.timer.Reset(nextDrawing)
}

// makeWayFor takes the line away while something else is written.
func (p *progressLine) makeWayFor(write func()) {
	if p == nil {
		write()
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shown {
		_, _ = io.WriteString(p.terminal, clearLine)
		p.shown = false
	}
	write()
}

// stop takes it away for good, and may be called again.
func (p *progressLine) stop() {
	if p == nil {
		return
	}
	p.makeWayFor(func() {
		p.stopped = true
		p.timer.Stop()
	})
}

// counting returns sources that tell the meter what is read from them.
func counting(ctx context.Context, sources ...manifest.Source) []manifest.Source {
	counted := make([]manifest.Source, len(sources))
	for i, source := range sources {
		counted[i] = source
		counted[i].Open = func() (io.ReadCloser, error) {
			file, err := source.Open()
			return countingReader{file, progress.Of(ctx)}, err
		}
	}
	return counted
}

type countingReader struct {
	io.ReadCloser
	meter *progress.Meter
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.meter.Read(n)
	return n, err
}
