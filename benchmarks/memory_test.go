package benchmarks_test

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

// reportPeakMemory watches what the process holds, until the function that it returns is called.
func reportPeakMemory(b *testing.B) (stop func()) {
	debug.FreeOSMemory()
	var peak uint64
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		ticks := time.Tick(10 * time.Millisecond)
		for {
			peak = max(peak, heldMemory())
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})

	return func() {
		close(done)
		watching.Wait()
		b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	}
}

func heldMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
