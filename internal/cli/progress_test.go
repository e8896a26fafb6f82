package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheProgressLineComesLateAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		streams := Streams{Err: &terminal, progress: startProgress(&terminal)}
		wait := func(duration time.Duration) {
			time.Sleep(duration)
			synctest.Wait()
		}

		streams.progress.meter.Begin("reading")
		wait(firstDrawing / 2)
		streams.progress.meter.Begin("simulating")
		streams.progress.meter.Step("run 7 of 20")
		wait(firstDrawing / 2)
		streams.say("warning: w")
		wait(nextDrawing)
		streams.progress.stop()
		wait(time.Minute)

		drawing := clearLine + "simulating: 1 s, run 7 of 20" + clearLine
		assert.Equal(t, drawing+"warning: w\n"+drawing, terminal.String())
	})
}
