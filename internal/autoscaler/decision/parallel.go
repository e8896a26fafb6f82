package decision

import (
	"cmp"
	"context"

	"k8s.io/client-go/util/workqueue"
)

// inParallel does work for each index, and returns the error of the lowest that failed.
func inParallel(ctx context.Context, workers, count int, work func(index int) error) error {
	errs := make([]error, count)
	workqueue.ParallelizeUntil(ctx, workers, count, func(index int) { errs[index] = work(index) })
	return cmp.Or(cmp.Or(errs...), ctx.Err())
}
