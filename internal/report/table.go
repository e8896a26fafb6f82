package report

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scaleupsim/scaleupsim/orchestrator"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// The table shows this many workloads in a section, and this many node groups on a line.
const (
	mostWorkloads  = 20
	mostNodeGroups = 4
)

var deferralWords = map[orchestrator.DeferReason]string{
	orchestrator.DeferredCapped:           "a cluster-wide limit cut the nodes that would hold them",
	orchestrator.DeferredNodeLimit:        "a size limit allowed no more nodes",
	orchestrator.DeferredConstraint:       "their spread, affinity or claims keep them off more nodes of this group",
	orchestrator.DeferredAllOrNothing:     "no node group can hold every pod",
	orchestrator.DeferredClusterUnhealthy: "too many nodes are unready",
	orchestrator.DeferredNoReadyNodes:     "no node is ready, and --scale-up-from-zero is off",
}

var ignoreWords = map[orchestrator.IgnoreReason]string{
	orchestrator.IgnoredExpendable:      "priority below --expendable-pods-priority-cutoff",
	orchestrator.IgnoredDaemonSet:       "a DaemonSet's pods never cause a scale-up",
	orchestrator.IgnoredSchedulingGated: "held by a scheduling gate",
	orchestrator.IgnoredBeingDeleted:    "being deleted",
	orchestrator.IgnoredTooYoung:        "younger than the scale-up delay",
	orchestrator.IgnoredOtherScheduler:  "scheduler not in --allowed-scheduler-names",
}

type table struct {
	terminal
	*Document
	workloads workloadIndex
}

// Table writes what an operator reads during an incident: the verdict, what grows, then pods by workload.
func Table(w io.Writer, document *Document, colour bool) error {
	t := &table{terminal: terminal{colour: colour}, Document: document, workloads: document.workloadIndex()}
	t.verdict()
	t.growth()
	t.unschedulable()
	for reason, pods := range byReason(t.PodsDeferred, func(d orchestrator.DeferredPods) (orchestrator.DeferReason, []string) { return d.Reason, d.Pods }) {
		t.pods(yellow, fmt.Sprintf("Deferred (%s): %s", reason, deferralWords[reason]), pods)
	}
	t.pods(green, "Triggered the scale-up", t.PodsTriggeredScaleUp)
	t.pods(yellow, "Await evaluation: they fit another group, in a later loop (see --until-stable)", t.PodsAwaitEvaluation)
	t.pods(bold, "Fit existing or upcoming nodes", t.PodsFitExistingNodes)
	for _, ignored := range t.PodsIgnored {
		t.pods(bold, fmt.Sprintf("Ignored (%s): %s", ignored.Reason, ignoreWords[ignored.Reason]), ignored.Pods)
	}
	if t.Timings != nil {
		t.heading(dim, "Loaded in %.3f s, simulated in %.3f s.", t.Timings.LoadSeconds, t.Timings.SimulateSeconds)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

// byReason yields the reasons in order, each with all its pods.
func byReason[E any, R ~string](entries []E, split func(E) (R, []string)) iter.Seq2[R, []string] {
	pods := map[R][]string{}
	for _, entry := range entries {
		reason, names := split(entry)
		pods[reason] = append(pods[reason], names...)
	}
	return func(yield func(R, []string) bool) {
		for _, reason := range slices.Sorted(maps.Keys(pods)) {
			if !yield(reason, pods[reason]) {
				return
			}
		}
	}
}

func (t *table) verdict() {
	stuck, deferred, ignored, nodes := 0, 0, 0, 0
	for _, entry := range t.PodsRemainUnschedulable {
		stuck += len(entry.Pods)
	}
	for _, entry := range t.PodsDeferred {
		deferred += len(entry.Pods)
	}
	for _, entry := range t.PodsIgnored {
		ignored += len(entry.Pods)
	}
	for _, up := range t.ScaleUps {
		nodes += up.NewSize - up.CurrentSize
	}
	words := map[orchestrator.Verdict]string{
		orchestrator.ScaleUpSuccessful:             "adds " + count(nodes, "node"),
		orchestrator.ScaleUpNoOptionsAvailable:     "no node group can help",
		orchestrator.ScaleUpNotNeeded:              "no pod needs a new node",
		orchestrator.ScaleUpNotTried:               "the cluster is not healthy enough",
		orchestrator.ScaleUpLimitedByMaxNodesTotal: "the cluster is at --max-nodes-total",
	}[t.Verdict]
	if len(t.Loops) > 0 {
		words += " over " + count(len(t.Loops), "loop")
	}
	if t.HourlyCost != nil && nodes > 0 {
		words += fmt.Sprintf(", costing %.2f an hour", *t.HourlyCost)
	}
	mood := green
	if stuck > 0 {
		mood = red
	} else if deferred > 0 {
		mood = yellow
	}
	t.linef(mood, "%s: %s", t.Verdict, words)

	var parts []string
	counts := []int{len(t.PodsTriggeredScaleUp), len(t.PodsAwaitEvaluation), len(t.PodsFitExistingNodes), stuck, deferred, ignored}
	for i, outcome := range []string{"triggered it", "awaiting evaluation", "fit already", "unschedulable", "deferred", "ignored"} {
		if counts[i] > 0 {
			parts = append(parts, strconv.Itoa(counts[i])+" "+outcome)
		}
	}
	t.linef(plain, "%s", strings.TrimSuffix(count(t.PendingPods, "pending pod")+": "+strings.Join(parts, ", "), ": "))
}

func (t *table) growth() {
	if len(t.ScaleUps) == 0 {
		return
	}
	rows := [][]string{{"NODE GROUP", "ADDED", "SIZE", "MAX"}}
	for _, up := range t.ScaleUps {
		rows = append(rows, []string{
			up.NodeGroup, fmt.Sprintf("+%d", up.NewSize-up.CurrentSize), fmt.Sprintf("%d -> %d", up.CurrentSize, up.NewSize), strconv.Itoa(up.MaxSize),
		})
	}
	t.WriteString("\n")
	t.columns(0, bold, rows)
	var tied []string
	for _, option := range t.Options {
		if option.Tied {
			tied = append(tied, option.NodeGroup)
		}
	}
	if len(tied) > 0 {
		t.linef(yellow, "It was a tie between %s: the autoscaler picks at random, and --seed does here.", some(tied, mostNodeGroups))
	}
}

func (t *table) pods(s style, title string, pods []string) {
	if len(pods) == 0 {
		return
	}
	t.heading(s, "%s", title)
	groups := t.workloads.group(pods)
	var rows [][]string
	for _, group := range groups[:min(len(groups), mostWorkloads)] {
		rows = append(rows, []string{group.label(), count(len(group.pods), "pod")})
	}
	t.columns(2, plain, rows)
	t.more(len(groups))
}

func (t *table) more(workloads int) {
	if workloads > mostWorkloads {
		t.linef(dim, "  and %s; -o json lists every pod", count(workloads-mostWorkloads, "more workload"))
	}
}

// unschedulable has a block for each workload and set of reasons, so a StatefulSet's pods share one.
func (t *table) unschedulable() {
	if len(t.PodsRemainUnschedulable) == 0 {
		return
	}
	type block struct {
		workloadPods
		reasons [][]string
	}
	var blocks []*block
	byKey := map[string]*block{}
	for _, entry := range t.PodsRemainUnschedulable {
		reasons := t.reasons(entry)
		for _, group := range t.workloads.group(entry.Pods) {
			key := fmt.Sprintf("%q %q", group.name, reasons)
			if byKey[key] == nil {
				byKey[key] = &block{workloadPods{name: group.name}, reasons}
				blocks = append(blocks, byKey[key])
			}
			byKey[key].pods = append(byKey[key].pods, group.pods...)
		}
	}
	slices.SortStableFunc(blocks, func(a, b *block) int { return len(b.pods) - len(a.pods) })
	t.heading(red, "Remain unschedulable")
	for _, b := range blocks[:min(len(blocks), mostWorkloads)] {
		t.linef(bold, "  %s  %s", b.label(), count(len(b.pods), "pod"))
		t.columns(4, plain, b.reasons)
	}
	t.more(len(blocks))
}

// reasons has a row for each distinct reason, the skipped groups first: they are the nearest to a fix.
func (t *table) reasons(entry orchestrator.UnschedulablePods) [][]string {
	var rows [][]string
	add := func(prefix string, rejections map[string]*simulator.Rejection) {
		var texts []string
		groups := map[string][]string{}
		for _, group := range t.NodeGroups {
			if rejection := rejections[group.Name]; rejection != nil {
				text := prefix + cmp.Or(strings.Join(rejection.Messages, ", "), "not among the nodes that the pod names")
				if groups[text] == nil {
					texts = append(texts, text)
				}
				groups[text] = append(groups[text], group.Name)
			}
		}
		for _, text := range texts {
			rows = append(rows, []string{some(groups[text], mostNodeGroups), text})
		}
	}
	add("skipped: ", entry.SkippedNodeGroups)
	add("", entry.RejectedNodeGroups)
	switch {
	case len(rows) > 0:
		return rows
	case len(t.NodeGroups) == 0:
		return [][]string{{"there are no node groups"}}
	}
	return [][]string{{"the cluster is at --max-nodes-total"}}
}
