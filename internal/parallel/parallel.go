// Package parallel spreads independent pieces of work over a few goroutines.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for 0 to n-1, on up to workers goroutines; zero means one for
// each CPU. It stops at an error, and no goroutine outlives the call.
func Each(ctx context.Context, workers, n int, do func(i int) error) error {
	workers = max(1, min(n, cmp.Or(workers, runtime.GOMAXPROCS(0))))
	var next atomic.Int64
	errs := make([]error, workers)
	work := func(worker int) {
		for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			if errs[worker] = do(i); errs[worker] != nil {
				next.Store(int64(n))
				return
			}
		}
	}
	var running sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { work(worker) })
	}
	work(0)
	running.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
