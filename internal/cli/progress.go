package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// progress is a line on a terminal's standard error, for work that passes a second.
type progress struct {
	bytes   atomic.Int64
	done    chan struct{}
	showing sync.WaitGroup
}

func (s Streams) startProgress(doing string) *progress {
	p := &progress{done: make(chan struct{})}
	if isTerminal(s.Err) {
		p.showing.Go(func() { p.show(s.Err, doing) })
	}
	return p
}

func (p *progress) show(terminal io.Writer, doing string) {
	const clearLine = "\r\x1b[K"
	started := time.Now()
	shown := false
	for wait := time.Second; ; wait = 200 * time.Millisecond {
		select {
		case <-p.done:
			if shown {
				_, _ = io.WriteString(terminal, clearLine)
			}
			return
		case <-time.After(wait):
		}
		line := fmt.Sprintf("%s: %.0f s", doing, time.Since(started).Seconds())
		if read := p.bytes.Load(); read > 0 {
			line += fmt.Sprintf(", %d MB", read/1e6)
		}
		_, _ = io.WriteString(terminal, clearLine+line)
		shown = true
	}
}

func (p *progress) stop() {
	close(p.done)
	p.showing.Wait()
}

// counting returns sources that add what is read from them to the line.
func (p *progress) counting(sources []manifest.Source) []manifest.Source {
	counted := make([]manifest.Source, len(sources))
	for i, source := range sources {
		counted[i] = manifest.Source{Name: source.Name, Folder: source.Folder, Open: func() (io.ReadCloser, error) {
			file, err := source.Open()
			return countingReader{file, &p.bytes}, err
		}}
	}
	return counted
}

type countingReader struct {
	io.ReadCloser
	bytes *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.bytes.Add(int64(n))
	return n, err
}
