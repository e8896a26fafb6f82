// Package parallel spreads work over goroutines. Work of one piece stays on the caller's, since waking another can cost more than the work.
package parallel

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/client-go/util/workqueue"
)

// Each does work for each index, and returns the error of the lowest that failed.
func Each(ctx context.Context, workers, count int, work func(index int) error) error {
	if count == 1 && ctx.Err() == nil {
		return cmp.Or(work(0), ctx.Err())
	}
	errs := make([]error, count)
	workqueue.ParallelizeUntil(ctx, workers, count, func(index int) { errs[index] = work(index) })
	return cmp.Or(cmp.Or(errs...), ctx.Err())
}

// Chunks cuts the indexes below count into ranges of some length, and does work for all of them at once.
func Chunks(count, length int, work func(from, to int)) {
	var others sync.WaitGroup
	for from := length; from < count; from += length {
		others.Go(func() { work(from, min(from+length, count)) })
	}
	if count > 0 {
		work(0, min(length, count))
	}
	others.Wait()
}

// Filter keeps the order. It is for a test that mostly waits for memory.
func Filter[T any](list []T, keep func(T) bool) []T {
	const chunkLength = 8192
	kept := make([][]T, len(list)/chunkLength+1)
	Chunks(len(list), chunkLength, func(from, to int) {
		for _, item := range list[from:to] {
			if keep(item) {
				kept[from/chunkLength] = append(kept[from/chunkLength], item)
			}
		}
	})
	return slices.Concat(kept...)
}

// Beside starts work that is large, and does any other at once. The work is done when wait returns.
func Beside(isLarge bool, work func()) (wait func()) {
	if !isLarge {
		work()
		return func() {}
	}
	var done sync.WaitGroup
	done.Go(work)
	return done.Wait
}
