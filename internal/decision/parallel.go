package decision

import (
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// inParallel does work for each index. A goroutine for each would cost more than most of the work does.
func inParallel(workers, count int, work func(index int) error) error {
	var group errgroup.Group
	var taken atomic.Int64
	for range min(workers, count) {
		group.Go(func() (err error) {
			for index := int(taken.Add(1)) - 1; index < count && err == nil; index = int(taken.Add(1)) - 1 {
				err = work(index)
			}
			return err
		})
	}
	return group.Wait()
}
