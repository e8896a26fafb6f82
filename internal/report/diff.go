package report

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/analysis/cost"
	"github.com/scaleupsim/scaleupsim/internal/analysis/finding"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/analysis/verdict"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
	"github.com/scaleupsim/scaleupsim/internal/run"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Diff is what a change does to the result. Its lists hold only what differs.
type Diff struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Status judges what the change makes worse.
	Status  verdict.Status `json:"status"`
	Changed bool           `json:"changed"`
	// LastingCost is after minus before, once scale-down has settled on both sides. It is nil if that, or a price, is unknown.
	LastingCost *cost.Rate `json:"lastingCost,omitempty"`
	// LastingCostRange is the least and the most of that over several runs, each set against the other side's of the same seed.
	LastingCostRange *[2]cost.Rate `json:"lastingCostRange,omitempty"`
	// Peak is after minus before at the first rest, with the nodes that only pass through.
	Peak       Peak           `json:"peak"`
	Before     Side           `json:"before"`
	After      Side           `json:"after"`
	NodeGroups []GroupDiff    `json:"nodeGroups"`
	Workloads  []WorkloadDiff `json:"workloads"`
	Jobs       []JobDiff      `json:"jobs"`
	// Rollouts, NotCreated and Problems are those that there are after the change, and were not so before it.
	Rollouts   []controllers.Rollout    `json:"rollouts"`
	NotCreated []controllers.NotCreated `json:"notCreated"`
	Problems   []timeline.Problem       `json:"problems"`
	// Solved are the problems and the refusals of a quota that the change ends, in words.
	Solved     []string `json:"solved"`
	Warnings   []string `json:"warnings"`
	Incomplete []string `json:"incomplete"`
	// Findings do not count as a difference.
	Findings []finding.Finding `json:"findings,omitempty"`

	before, after *Document
	names         shortNames
	// newlyStuck are the summaries of the workloads that have more stuck pods than before, or that the verdict blames on the change.
	newlyStuck []*summary
	// stuckBefore counts pods by workload.
	stuckBefore map[string]int
	// newlyStuckPods counts those pods, which the totals hide when others are placed instead.
	newlyStuckPods int
}

// Peak is what a change adds before scale-down takes any of it away.
type Peak struct {
	Nodes int        `json:"nodes"`
	Cost  *cost.Rate `json:"cost,omitempty"`
}

// Side sums up one of the two results.
type Side struct {
	Verdict    decision.ScaleUpResult `json:"result"`
	Added      Added                  `json:"added"`
	HourlyCost *float64               `json:"hourlyCost,omitempty"`
	// ClusterCost is that of all nodes at the end, and PriceSources has the lists that it rests on.
	ClusterCost  cost.Cost       `json:"clusterCost"`
	PriceSources []string        `json:"priceSources,omitempty"`
	Pods         map[outcome]int `json:"pods"`
	Preempted    int             `json:"preempted"`
	// Seconds is how long the cluster took to come to rest.
	Seconds float64       `json:"seconds"`
	Range   *result.Range `json:"range,omitempty"`
	// Settled and ScaleDownUnknown are as in a result.
	Settled          *result.Settled `json:"settled,omitempty"`
	ScaleDownUnknown []string        `json:"scaleDownUnknown,omitempty"`
}

// GroupDiff is a node group that grows differently, or ends at another size.
type GroupDiff struct {
	NodeGroup string    `json:"nodeGroup"`
	Before    GroupSize `json:"before"`
	After     GroupSize `json:"after"`
}

// GroupSize is zero for a group that is not there.
type GroupSize struct {
	Added int `json:"added"`
	Size  int `json:"size"`
	// Settled is the Size again if scale-down is not simulated.
	Settled int `json:"settled"`
}

// WorkloadDiff counts a workload's pending pods by outcome. Replicas that only trade places are no difference.
type WorkloadDiff struct {
	Workload string          `json:"workload"`
	Before   map[outcome]int `json:"before"`
	After    map[outcome]int `json:"after"`
	// Fixes are for the pods that are stuck after the change.
	Fixes []result.Fix `json:"fixes"`
}

// JobDiff is a queued Job whose state, queue, flavors or size differ. It is absent from a side that lacks it.
type JobDiff struct {
	Job    string        `json:"job"`
	Before *queueing.Job `json:"before,omitempty"`
	After  *queueing.Job `json:"after,omitempty"`
}

// NewDiff compares two results. The later one has the status of the change.
func NewDiff(before, after *Document) *Diff {
	d := &Diff{APIVersion: after.APIVersion, Kind: "Diff", Status: after.Status, Before: before.side(), After: after.side(), Warnings: union(after.Warnings, before.Warnings), before: before, after: after}
	d.names = namesInBoth(before, after)
	d.LastingCost = run.LastingCost(before.Finished, after.Finished)
	d.LastingCostRange = run.LastingRange(before.Finished, after.Finished)
	d.Peak = Peak{Nodes: d.After.Added.Nodes - d.Before.Added.Nodes, Cost: d.peakCost()}
	was := before.groupSizes()
	is := after.groupSizes()
	for _, name := range kube.KeysOfBoth(was, is) {
		if was[name] != is[name] {
			d.NodeGroups = append(d.NodeGroups, GroupDiff{name, was[name], is[name]})
		}
	}
	d.compareWorkloads(before.summaries(), after.summaries())
	d.compareJobs(before.Jobs, after.Jobs)
	d.Rollouts = onlyIn(after.Rollouts, before.Rollouts)
	d.NotCreated = onlyIn(after.NotCreated, before.NotCreated)
	d.Problems = onlyIn(after.Problems, before.Problems)
	d.Solved = solved(before, after)
	d.Incomplete = verdict.Incomplete(d.Status)
	d.Findings = findingsAfter(before, after)
	d.Changed = verdict.Differs(d.Status) || len(d.NodeGroups)+len(d.Workloads)+len(d.Jobs)+len(d.Rollouts)+len(d.NotCreated)+len(d.Problems)+len(d.Solved) > 0 ||
		before.StillChanging != after.StillChanging || d.Before.Verdict != d.After.Verdict || len(d.costRows())+len(d.settledRows())+len(after.Finished.Prepared.Source.Replace) > 0 ||
		d.Before.Added != d.After.Added || d.Before.cost() != d.After.cost() || d.Before.Seconds != d.After.Seconds || d.Before.worst() != d.After.worst() || d.lastingCostVaries()
	return d
}

// solved leaves out what is still there with other pods or another detail.
func solved(before, after *Document) []string {
	problems := slices.DeleteFunc(slices.Clone(before.Problems), func(was timeline.Problem) bool {
		return slices.ContainsFunc(after.Problems, func(is timeline.Problem) bool { return is.Kind == was.Kind && is.Name == was.Name })
	})
	refused := slices.DeleteFunc(slices.Clone(before.NotCreated), func(was controllers.NotCreated) bool {
		return slices.ContainsFunc(after.NotCreated, func(is controllers.NotCreated) bool { return is.Workload == was.Workload })
	})
	return problemLines(problems, refused)
}

func onlyIn[T any](list, other []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(a T) bool {
		return slices.ContainsFunc(other, func(b T) bool { return reflect.DeepEqual(a, b) })
	})
}

func (d *Document) side() Side {
	side := Side{Verdict: d.Verdict, Added: d.Added, HourlyCost: d.HourlyCost, Pods: map[outcome]int{}}
	side.Preempted = len(d.Preempted)
	side.Seconds = d.Finished.History.Elapsed.Seconds()
	side.Range = d.Range
	side.Settled = d.Settled
	side.ScaleDownUnknown = d.ScaleDownUnknown
	total := d.Finished.Cost()
	side.ClusterCost = total.After
	side.PriceSources = total.Sources
	counts := d.counts()
	for _, o := range outcomes {
		side.Pods[o] = counts[o]
	}
	return side
}

// cost is negative if it is unknown. Adding nothing costs nothing, with or without prices.
func (s Side) cost() float64 {
	switch {
	case s.HourlyCost != nil:
		return *s.HourlyCost
	case s.Added.Nodes == 0:
		return 0
	}
	return -1
}

// worstFigures are the most of any run. They are zero for a single run, and so is an unknown cost.
type worstFigures struct{ nodes, cost, stuckPods float64 }

func (s Side) worst() (w worstFigures) {
	if r := s.Range; r != nil {
		w = worstFigures{float64(r.Nodes[1]), ptr.Deref(r.HourlyCost, [2]float64{})[1], float64(r.StuckPods[1])}
	}
	return w
}

func (d *Document) groupSizes() map[string]GroupSize {
	sizes := map[string]GroupSize{}
	added := d.growth()
	end := d.Finished.History.Final()
	for _, group := range d.Finished.History.Last.Groups {
		sizes[group.ID] = GroupSize{Added: added[group.ID], Size: group.NewSize, Settled: end.Sizes[group.ID]}
	}
	return sizes
}

// compareWorkloads puts first those that gain the most stuck pods.
func (d *Diff) compareWorkloads(before, after []*summary) {
	was := countOutcomes(before)
	is := countOutcomes(after)
	moreStuck := func(name string) int {
		return is[name][unschedulable] + is[name][deferred] - was[name][unschedulable] - was[name][deferred]
	}
	blamed := d.blamedWorkloads()
	d.stuckBefore = map[string]int{}
	fixes := map[string][]result.Fix{}
	for _, c := range after {
		fixes[c.workload] = append(fixes[c.workload], c.fixes...)
		if c.outcome.stuck() && (moreStuck(c.workload) > 0 || blamed[c.workload]) {
			d.newlyStuck = append(d.newlyStuck, c)
			d.stuckBefore[c.workload] = was[c.workload][unschedulable] + was[c.workload][deferred]
		}
	}
	for _, name := range kube.KeysOfBoth(was, is) {
		if !maps.Equal(was[name], is[name]) {
			d.Workloads = append(d.Workloads, WorkloadDiff{name, was[name], is[name], fixes[name]})
			d.newlyStuckPods += max(0, moreStuck(name))
		}
	}
	slices.SortStableFunc(d.Workloads, func(a, b WorkloadDiff) int { return max(0, moreStuck(b.Workload)) - max(0, moreStuck(a.Workload)) })
}

// blamedWorkloads are those that the change fails for, such as one whose new template is as stuck as its old.
func (d *Diff) blamedWorkloads() map[string]bool {
	blamed := map[string]bool{}
	for _, reason := range d.Status.Reasons {
		for _, subject := range reason.Subjects {
			if reason.State == verdict.Fail && reason.Kind != diag.LimitPassed.String() && subject == diag.Workload(subject.Name) {
				blamed[subject.Name] = true
			}
		}
	}
	return blamed
}

func countOutcomes(summaries []*summary) map[string]map[outcome]int {
	counts := map[string]map[outcome]int{}
	for _, c := range summaries {
		if counts[c.workload] == nil {
			counts[c.workload] = map[outcome]int{}
		}
		counts[c.workload][c.outcome] += len(c.pods)
	}
	return counts
}

func (d *Diff) compareJobs(before, after []queueing.Job) {
	byName := func(jobs []queueing.Job) map[string]*queueing.Job {
		index := map[string]*queueing.Job{}
		for i := range jobs {
			index[jobs[i].Name] = &jobs[i]
		}
		return index
	}
	was := byName(before)
	is := byName(after)
	for _, name := range kube.KeysOfBoth(was, is) {
		if jobWords(was[name]) != jobWords(is[name]) {
			d.Jobs = append(d.Jobs, JobDiff{name, was[name], is[name]})
		}
	}
}
