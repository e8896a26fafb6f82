// Package explain reads a decision's record, and finds the facts that the
// scheduler's and the autoscaler's messages leave out. It changes no outcome,
// and a remedy is only a guess until package fix has simulated it.
package explain

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/timeline"
)

// Explainer answers questions about a simulation. It is safe for concurrent use.
type Explainer struct {
	first, last *loop
	// stillPending found no node at the start of the last loop. It is nil if that is the first.
	stillPending map[*v1.Pod]bool
	// detailed has each distinct rejection once, by its words: a large result repeats most of them.
	detailed     map[[3]string]*scheduler.Rejection
	detailedLock sync.Mutex
}

// New explains a run by its first and its last loop, which may be the same.
func New(history *timeline.History) *Explainer {
	first := history.First
	last := history.Last
	e := &Explainer{last: newLoop(last, history), detailed: map[[3]string]*scheduler.Rejection{}}
	e.first = e.last
	if first == last {
		return e
	}
	e.first = newLoop(first, history)
	e.stillPending = make(map[*v1.Pod]bool, last.PodCount)
	for _, podGroup := range last.PodGroups {
		for _, pod := range podGroup.Pods {
			e.stillPending[pod] = true
		}
	}
	return e
}

// inLoop takes a pod that was placed as the first loop saw it. In the last, its own placement would be in its way.
func (e *Explainer) inLoop(pod *v1.Pod) *pendingPod {
	if e.stillPending[pod] {
		return e.last.pendingPod(pod)
	}
	return e.first.pendingPod(pod)
}

// NewNode is nil for a group without a template.
func (e *Explainer) NewNode(group string) *NewNode { return e.last.newNode(group) }

// Obstacles has, by node group, the facts behind an unschedulable pod's rejections or skips.
func (e *Explainer) Obstacles(pod *v1.Pod, rejections map[string]*scheduler.Rejection) map[string][]Obstacle {
	p := e.last.pendingPod(pod)
	found := map[string][]Obstacle{}
	for id, rejection := range rejections {
		found[id] = p.obstaclesIn(id, rejection)
		if rejection.Plugin != "" {
			found[id][0].Distance += p.hiddenShortages(rejection, e.NewNode(id))
		}
	}
	return found
}

// WithDetails returns a copy in which each rejection and skip has its Detail.
func (e *Explainer) WithDetails(entry decision.Unschedulable) decision.Unschedulable {
	p := e.last.pendingPod(entry.Pods[0])
	for _, rejections := range []*map[string]*scheduler.Rejection{&entry.Rejected, &entry.Skipped} {
		detailed := make(map[string]*scheduler.Rejection, len(*rejections))
		for id, shared := range *rejections {
			detailed[id] = e.withDetail(shared, Detail(p.obstaclesIn(id, shared)))
		}
		*rejections = detailed
	}
	return entry
}

func (e *Explainer) withDetail(rejection *scheduler.Rejection, detail string) *scheduler.Rejection {
	words := [...]string{rejection.Plugin, strings.Join(rejection.Messages, "\x00"), detail}
	e.detailedLock.Lock()
	defer e.detailedLock.Unlock()
	found := e.detailed[words]
	if found == nil {
		found = &scheduler.Rejection{Plugin: rejection.Plugin, Messages: rejection.Messages, Detail: detail}
		e.detailed[words] = found
	}
	return found
}

func (p *pendingPod) obstaclesIn(id string, rejection *scheduler.Rejection) []Obstacle {
	if rejection.Plugin != "" {
		return p.obstacles(rejection, p.loop.newNode(id))
	}
	if withdrawal := p.loop.withdrawal(id); withdrawal != nil {
		return withdrawal
	}
	return p.loop.skipReasons(id)
}

// FitResult is what stands between a pod and a new node of one group.
type FitResult struct {
	NodeGroup string `json:"nodeGroup"`
	// Fits means that the scheduler has no objection. The group may be skipped all the same.
	Fits      bool       `json:"fits"`
	Obstacles []Obstacle `json:"obstacles"`
}

// AllFailures asks every plugin about a pod on each group, and puts the nearest miss first.
func (e *Explainer) AllFailures(ctx context.Context, pod *v1.Pod) ([]FitResult, error) {
	p := e.inLoop(pod)
	var templates []*scheduler.Template
	for _, group := range p.loop.record.Groups {
		if group.Template != nil {
			templates = append(templates, group.Template)
		}
	}
	objections, err := p.loop.record.Snapshot.Objections(ctx, pod, templates)
	if err != nil {
		return nil, err
	}
	results := []FitResult{}
	for _, group := range p.loop.record.Groups {
		var own []*scheduler.Rejection
		if group.Template != nil {
			own = objections[0]
			objections = objections[1:]
		}
		results = append(results, p.fitResult(group, own))
	}
	slices.SortStableFunc(results, func(a, b FitResult) int { return cmp.Compare(Distance(a.Obstacles), Distance(b.Obstacles)) })
	return results, nil
}

// FirstFailures is quicker for many pods: it stops at the first plugin that objects, and keeps the groups' order.
// A nil pod gets no results.
func (e *Explainer) FirstFailures(ctx context.Context, pods []*v1.Pod) ([][]FitResult, error) {
	results := make([][]FitResult, len(pods))
	var workers errgroup.Group
	workers.SetLimit(e.last.record.Flags.Workers)
	for i, pod := range pods {
		if pod != nil {
			workers.Go(func() (err error) {
				results[i], err = e.inLoop(pod).firstFailures(ctx)
				return err
			})
		}
	}
	return results, workers.Wait()
}

func (p *pendingPod) firstFailures(ctx context.Context) (results []FitResult, err error) {
	alone := []*equivalence.PodGroup{{Pods: []*v1.Pod{p.Pod}}}
	for _, group := range p.loop.record.Groups {
		var objections []*scheduler.Rejection
		if group.Template != nil {
			objections, err = p.loop.record.Snapshot.Check(ctx, group.Template, alone)
			if err != nil {
				return nil, err
			}
		}
		results = append(results, p.fitResult(group, objections))
	}
	return results, nil
}

func (p *pendingPod) fitResult(group *decision.Group, objections []*scheduler.Rejection) FitResult {
	result := FitResult{NodeGroup: group.ID, Obstacles: []Obstacle{}}
	for _, objection := range objections {
		if objection != nil {
			result.Obstacles = append(result.Obstacles, p.obstacles(objection, p.loop.newNode(group.ID))...)
		}
	}
	result.Fits = group.Template != nil && len(result.Obstacles) == 0
	result.Obstacles = append(result.Obstacles, p.loop.skipReasons(group.ID)...)
	if result.Fits {
		result.Obstacles = append(result.Obstacles, p.loop.withdrawal(group.ID)...)
	}
	return result
}
