package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// The table shows this many ticks, and the last.
const mostTicks = 8

// problemLines are the problems and the pods that are not created, each with its facts.
func problemLines(problems []timeline.Problem, refused []controllers.NotCreated) (lines []string) {
	for _, problem := range problems {
		lines = append(lines, problem.String()+": "+problem.Detail)
	}
	for _, notCreated := range refused {
		lines = append(lines, notCreated.String()+": "+notCreated.Detail)
	}
	return lines
}

func (t *table) problems() {
	lines := problemLines(t.Problems, t.NotCreated)
	if len(lines) > 0 {
		t.heading(red, "Problems")
	}
	for _, line := range first(lines, mostWorkloads) {
		t.linef(plain, "  %s", line)
	}
	if more := len(lines) - mostWorkloads; more > 0 {
		t.linef(dim, "  and %s; -o json lists them all", words.Count(more, "more problem"))
	}
}

// rolloutRows has a heading, and then the unfinished ones first.
func rolloutRows(rollouts []controllers.Rollout) [][]string {
	rows := [][]string{{"Rollout", "State", "Old pods", "New pods", "Most unavailable"}}
	states := []controllers.RolloutState{controllers.RolloutStuck, controllers.RolloutInProgress, controllers.RolloutComplete}
	byState := func(a, b controllers.Rollout) int {
		return slices.Index(states, a.State) - slices.Index(states, b.State)
	}
	for _, r := range slices.SortedStableFunc(slices.Values(rollouts), byState) {
		rows = append(rows, []string{r.Workload, string(r.State), strconv.Itoa(r.OldPods), strconv.Itoa(r.NewPods), strconv.Itoa(r.MostUnavailable)})
	}
	return rows
}

func (t *table) rollouts() {
	if len(t.Rollouts) == 0 {
		return
	}
	t.titledColumns(first(rolloutRows(t.Rollouts), 1+mostWorkloads))
	if more := len(t.Rollouts) - mostWorkloads; more > 0 {
		t.linef(dim, "and %s; -o json lists them all", words.Count(more, "more rollout"))
	}
}

// timeNotes are about what happened on the way.
func (d *Document) timeNotes() (notes []string) {
	if len(d.Preempted) > 0 {
		victim := d.Preempted[0]
		notes = append(notes, fmt.Sprintf("The scheduler preempts %s, such as %s for %s.", words.Count(len(d.Preempted), "pod"), victim.Pod, victim.By))
	}
	if empty := d.Finished.History.EmptyNodes; empty > 0 && d.Settled == nil {
		notes = append(notes, fmt.Sprintf("Left empty: %s, which the autoscaler may remove later.", words.Count(empty, "new node")))
	}
	return notes
}

func (t *table) timeline() {
	if len(t.ticks()) < 2 {
		return
	}
	rows := append([][]string{{"TIME", "NODES", "PENDING", "WHAT HAPPENS"}}, tickRows(t.Timeline)...)
	if t.Settled != nil {
		rows = append(rows, tickRows(t.Settled.Timeline)...)
	}
	t.titledColumns(rows)
}

func tickRows(ticks []timeline.Tick) (rows [][]string) {
	for i, tick := range ticks {
		if left := len(ticks) - 1 - i; i < mostTicks || left == 0 {
			rows = append(rows, tickRow(tick))
		} else if i == mostTicks {
			rows = append(rows, []string{"...", "", "", words.Count(left, "more tick") + "; -o json lists them all"})
		}
	}
	return rows
}

func tickRow(tick timeline.Tick) []string {
	return []string{seconds(tick.Seconds), strconv.Itoa(tick.Nodes), strconv.Itoa(tick.PendingPods), describeTick(tick)}
}

func describeTick(tick timeline.Tick) string {
	var parts []string
	nodes := func(what string, byGroup map[string]int) {
		var counts []string
		for _, group := range slices.Sorted(maps.Keys(byGroup)) {
			counts = append(counts, fmt.Sprintf("%d of %s", byGroup[group], cmp.Or(group, "no group")))
		}
		if len(counts) > 0 {
			parts = append(parts, what+" "+words.Some(counts, mostNodeGroups))
		}
	}
	nodes("arrived:", tick.Arrived)
	nodes("out of stock:", tick.Failed)
	nodes("removed:", tick.Removed)
	var pods []string
	for i, count := range []int{tick.PodsDeleted, tick.PodsCreated, tick.PodsPreempted, tick.PodsBound} {
		if count > 0 {
			pods = append(pods, strconv.Itoa(count)+" "+[]string{"deleted", "created", "preempted", "bound"}[i])
		}
	}
	if len(pods) > 0 {
		parts = append(parts, "pods: "+strings.Join(pods, ", "))
	}
	nodes("requested:", tick.Requested)
	return strings.Join(parts, "; ")
}
