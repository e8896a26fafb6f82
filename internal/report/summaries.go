package report

import (
	"cmp"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/analysis/explain"
	"github.com/scaleupsim/scaleupsim/internal/analysis/result"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// outcome is which of the result's six lists a pod is in.
type outcome string

const (
	unschedulable outcome = "RemainUnschedulable"
	deferred      outcome = "Deferred"
	triggered     outcome = "TriggeredScaleUp"
	awaiting      outcome = "AwaitEvaluation"
	fitting       outcome = "FitExistingNodes"
	ignored       outcome = "Ignored"
	// These are in no list, since such pods need no node.
	nominated outcome = "Nominated"
	running   outcome = "Running"
	finished  outcome = "Finished"
)

// outcomes are in the order in which a reader cares about them.
var outcomes = []outcome{unschedulable, deferred, triggered, awaiting, fitting, ignored}

func (o outcome) words() string {
	return map[outcome]string{
		unschedulable: "unschedulable", deferred: "deferred", triggered: "triggered a scale-up",
		awaiting: "awaiting evaluation", fitting: "fit already", ignored: "ignored", nominated: "nominated", running: "running", finished: "finished",
	}[o]
}

func (o outcome) stuck() bool { return o == unschedulable || o == deferred }

func (o outcome) style() style {
	return cmp.Or(map[outcome]style{unschedulable: red, deferred: yellow, awaiting: yellow, nominated: yellow, triggered: green}[o], bold)
}

// summary is the pods of one workload that ended alike, so a report never has a line for each replica.
type summary struct {
	workload string
	pods     []string
	// first is the pod that pods begins with.
	first   *v1.Pod
	outcome outcome
	// reason is set for deferred and ignored pods.
	reason            string
	rejected, skipped map[string]*scheduler.Rejection
	existingNodes     string
	fixes             []result.Fix
	fixesIncomplete   bool
}

// label names a lone pod in full, since that is what a person would look up.
func (c *summary) label() string {
	if len(c.pods) == 1 {
		return c.pods[0]
	}
	return c.workload
}

// summaries are ordered by outcome and reason, and then the largest first.
func (d *Document) summaries() []*summary {
	s := summariser{known: map[summaryKey][]*summary{}}
	// The result has only names. Its lists were made from these in order, so an index means the same pod in both.
	pods := d.Finished.History.Pods
	for i, e := range d.PodsRemainUnschedulable {
		s.add(e.Pods, pods.Unschedulable[i].Pods, summary{
			outcome: unschedulable, rejected: e.RejectedNodeGroups, skipped: e.SkippedNodeGroups, existingNodes: e.ExistingNodes,
			fixes: e.Fixes, fixesIncomplete: e.FixesIncomplete,
		})
	}
	for i, e := range d.PodsDeferred {
		s.add(e.Pods, pods.Deferred[i].Pods, summary{outcome: deferred, reason: string(e.Reason), fixes: e.Fixes, fixesIncomplete: e.FixesIncomplete})
	}
	s.add(d.PodsTriggeredScaleUp, pods.Triggered, summary{outcome: triggered})
	s.add(d.PodsAwaitEvaluation, pods.Awaiting, summary{outcome: awaiting})
	s.add(d.PodsFitExistingNodes, pods.Fit, summary{outcome: fitting})
	for i, e := range d.PodsIgnored {
		s.add(e.Pods, pods.Ignored[i].Pods, summary{outcome: ignored, reason: string(e.Reason)})
	}
	slices.SortStableFunc(s.all, func(a, b *summary) int {
		return cmp.Or(slices.Index(outcomes, a.outcome)-slices.Index(outcomes, b.outcome), cmp.Compare(a.reason, b.reason), len(b.pods)-len(a.pods))
	})
	return s.all
}

// summariser gathers the pods of one workload that ended alike.
type summariser struct {
	all   []*summary
	known map[summaryKey][]*summary
}

type summaryKey struct {
	outcome          outcome
	reason, replicas string
}

// add takes pods that all ended as the model says, and their names.
func (s *summariser) add(names []string, pods []*v1.Pod, model summary) {
	byWorkload := map[string]*summary{}
	for workload, run := range kube.Runs(pods) {
		if byWorkload[workload] == nil {
			byWorkload[workload] = s.summaryFor(workload, run[0], model)
		}
		byWorkload[workload].pods = append(byWorkload[workload].pods, names[:len(run)]...)
		names = names[len(run):]
	}
}

// summaryFor finds the one that the pod belongs to, or starts it.
func (s *summariser) summaryFor(workload string, pod *v1.Pod, model summary) *summary {
	key := summaryKey{model.outcome, model.reason, workload}
	if model.outcome.stuck() {
		key.replicas = explain.ReplicaKey(pod)
	}
	if at := slices.IndexFunc(s.known[key], model.endedLike); at >= 0 {
		return s.known[key][at]
	}
	model.workload = workload
	model.first = pod
	s.all = append(s.all, &model)
	s.known[key] = append(s.known[key], &model)
	return &model
}

func (c *summary) endedLike(other *summary) bool {
	return slices.Equal(c.fixes, other.fixes) && explain.SameReasons(c.rejected, other.rejected)
}

func (d *Document) counts() map[outcome]int {
	counts := map[outcome]int{triggered: len(d.PodsTriggeredScaleUp), awaiting: len(d.PodsAwaitEvaluation), fitting: len(d.PodsFitExistingNodes)}
	counts[unschedulable] = d.Finished.History.Unschedulable
	counts[deferred] = d.Finished.History.Deferred
	for _, entry := range d.PodsIgnored {
		counts[ignored] += len(entry.Pods)
	}
	return counts
}

// status is the zero value for an unknown group.
func (d *Document) status(group string) result.NodeGroupStatus {
	if at := slices.IndexFunc(d.NodeGroups, func(s result.NodeGroupStatus) bool { return s.Name == group }); at >= 0 {
		return d.NodeGroups[at]
	}
	return result.NodeGroupStatus{}
}

// growth counts the added nodes by group.
func (d *Document) growth() map[string]int {
	added := map[string]int{}
	for _, up := range d.ScaleUps {
		added[up.NodeGroup] += up.NewSize - up.CurrentSize
	}
	return added
}

// loops is the one loop of an ordinary run, or all those in which something grew.
func (d *Document) loops() []timeline.Loop {
	if len(d.Loops) > 0 {
		return d.Loops
	}
	return []timeline.Loop{{ScaleUps: d.ScaleUps, Options: d.Options}}
}

// LoopTitle is what to call an entry of Loops. One loop of a salvo has several.
func (d *Document) LoopTitle() string {
	if d.flags.SalvoScaleUp {
		return "Scale-up"
	}
	return "Loop"
}

func (d *Document) loopWord() string { return strings.ToLower(d.LoopTitle()) }
