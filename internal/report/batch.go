package report

import (
	"fmt"

	"github.com/scaleupsim/scaleupsim/internal/words"
)

// podsTookTurns means that Jobs' pods have finished, so that those of one node were not all there at once.
func (d *Document) podsTookTurns() bool { return d.Batch != nil && d.Batch.Seconds > 0 }

// batchWords is empty unless Jobs ran under --job-time.
func (d *Document) batchWords() string {
	b := d.Batch
	if b == nil || b.Finished+len(b.Unfinished) == 0 {
		return ""
	}
	unfinished := "Not finished: " + words.Some(b.Unfinished, 3) + "."
	if !d.podsTookTurns() {
		return unfinished
	}

	used := number(b.NodeHours) + " node-hours"
	if b.Cost != nil {
		used += ", costing " + money(*b.Cost)
	}
	if len(b.Unfinished) > 0 {
		return fmt.Sprintf("%s The last pod that finishes does so after %s; until then the cluster uses %s.", unfinished, seconds(b.Seconds), used)
	}
	last := "The Job"
	if b.Finished > 1 {
		last = fmt.Sprintf("The last of %d Jobs", b.Finished)
	}
	return fmt.Sprintf("%s ends after %s; until then the cluster uses %s.", last, seconds(b.Seconds), used)
}
