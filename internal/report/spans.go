package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// rangeWords is empty for a single run.
func (d *Document) rangeWords() string {
	r := d.Range
	if r == nil {
		return ""
	}
	parts := []string{countSpan(r.Nodes, "new node")}
	if r.HourlyCost != nil {
		parts = append(parts, span(*r.HourlyCost, money)+" an hour")
	}
	if d.Finished.History.End != timeline.AfterOneLoop {
		parts = append(parts, span(r.Seconds, seconds))
	}
	parts = append(parts, countSpan(r.StuckPods, "stuck pod"))
	return fmt.Sprintf("Over %d runs: %s. This is the median run (--seed %d).", r.Runs, strings.Join(parts, ", "), d.Finished.History.Seed)
}

func countSpan(extremes [2]int, noun string) string {
	if extremes[0] == extremes[1] {
		return words.Count(extremes[0], noun)
	}
	return span(extremes, strconv.Itoa) + " " + noun + "s"
}

func span[T comparable](extremes [2]T, format func(T) string) string {
	if extremes[0] == extremes[1] {
		return format(extremes[0])
	}
	return format(extremes[0]) + " to " + format(extremes[1])
}

// duration is "4m10s", "4m" or "2h".
func duration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func seconds(s float64) string { return duration(time.Duration(s * float64(time.Second))) }
