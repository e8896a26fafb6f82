package orchestrator

import (
	"cmp"
	"context"
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/evidence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/internal/parallel"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// witness is a finished simulation as an evidence.Witness. It costs nothing until it is asked something.
type witness struct {
	*simulation
	first, last *loop
	result      *Result

	once       sync.Once
	byName     map[string]*v1.Pod
	byID       map[string]*nodeGroup
	newNodes   map[*nodeGroup]*obstacle.NewNode
	start, end *view
	// unfitted found no node at the start of the last loop.
	unfitted map[*v1.Pod]bool
}

// view is the cluster as one loop saw it.
type view struct {
	*loop
	snapshot *simulator.Snapshot
	scene    *obstacle.Scene
}

func (w *witness) explain(ctx context.Context) error {
	evidence.Leave(ctx, w)
	if w.options.Details {
		if err := w.AddDetails(ctx); err != nil {
			return err
		}
	}
	if w.options.Fixes {
		return w.AddFixes(ctx, evidence.Search{})
	}
	return nil
}

func (w *witness) recall() {
	w.once.Do(func() {
		w.byName, w.unfitted = make(map[string]*v1.Pod, w.pods.count), make(map[*v1.Pod]bool, w.last.podCount)
		for _, pod := range w.input.Cluster.Pods {
			if kube.NodeOf(pod) == "" && !kube.Finished(pod) {
				w.byName[kube.Key(pod)] = pod
			}
		}
		for _, podGroup := range w.last.podGroups {
			for _, pod := range podGroup.Pods {
				w.unfitted[pod] = true
			}
		}
		w.byID, w.newNodes = map[string]*nodeGroup{}, map[*nodeGroup]*obstacle.NewNode{}
		for _, group := range w.nodeGroups {
			if w.byID[group.id] = group; group.template != nil {
				w.newNodes[group] = obstacle.Describe(group.id, group.template, group.members, group.templateNode)
			}
		}
		w.start, w.end = w.first.view(), w.last.view()
	})
}

func (l *loop) view() *view {
	snapshot := l.snapshot
	if snapshot == nil { // The loop halted before it took one.
		snapshot = l.given.Restart()
	}
	return &view{loop: l, snapshot: snapshot, scene: obstacle.NewScene(&l.input.Cluster, snapshot)}
}

// viewFor judges a pod that a later loop placed as the first loop did, before it could stand in its own way.
func (w *witness) viewFor(pod *v1.Pod) *view {
	if w.unfitted[pod] {
		return w.end
	}
	return w.start
}

func (w *witness) pod(name string) *v1.Pod {
	w.recall()
	return w.byName[name]
}

func (w *witness) NewNode(group string) *obstacle.NewNode {
	w.recall()
	return w.newNodes[w.byID[group]]
}

func (w *witness) Chances(ctx context.Context, name string) ([]evidence.Chance, error) {
	pod := w.pod(name)
	if pod == nil {
		return nil, nil
	}
	v := w.viewFor(pod)
	var templates []*simulator.Template
	for _, group := range w.nodeGroups {
		if group.template != nil {
			templates = append(templates, group.template)
		}
	}
	objections, err := v.snapshot.Objections(ctx, pod, templates)
	if err != nil {
		return nil, err
	}
	chances, subject := make([]evidence.Chance, len(w.nodeGroups)), v.scene.Pod(pod)
	for i, group := range w.nodeGroups {
		var own []*simulator.Rejection
		if group.template != nil {
			own, objections = objections[0], objections[1:]
		}
		chances[i] = w.chance(v, subject, group, own)
	}
	slices.SortStableFunc(chances, func(a, b evidence.Chance) int {
		return cmp.Compare(obstacle.Distance(a.Obstacles), obstacle.Distance(b.Obstacles))
	})
	return chances, nil
}

func (w *witness) Glance(ctx context.Context, names []string) ([][]evidence.Chance, error) {
	chances := make([][]evidence.Chance, len(names))
	return chances, parallel.Each(ctx, w.options.workers(), len(names), func(i int) error {
		pod := w.pod(names[i])
		if pod == nil {
			return nil
		}
		v := w.viewFor(pod)
		subject, alone := v.scene.Pod(pod), []*equivalence.PodGroup{{Pods: []*v1.Pod{pod}}}
		for _, group := range w.nodeGroups {
			var objections []*simulator.Rejection
			if group.template != nil {
				var err error
				if objections, err = v.snapshot.Check(ctx, group.template, alone); err != nil {
					return err
				}
			}
			chances[i] = append(chances[i], w.chance(v, subject, group, objections))
		}
		return nil
	})
}

func (w *witness) chance(v *view, pod *obstacle.Pod, group *nodeGroup, objections []*simulator.Rejection) evidence.Chance {
	chance := evidence.Chance{NodeGroup: group.id, Obstacles: []obstacle.Obstacle{}}
	for _, objection := range objections {
		if objection != nil {
			chance.Obstacles = append(chance.Obstacles, pod.Behind(objection, w.newNodes[group])...)
		}
	}
	chance.Fits = group.template != nil && len(chance.Obstacles) == 0
	chance.Obstacles = append(chance.Obstacles, v.restraints(group)...)
	if withdrawal := v.withdrawal(group); chance.Fits && withdrawal != nil {
		chance.Obstacles = append(chance.Obstacles, w.behind(pod, group, withdrawal)...)
	}
	return chance
}

// withdrawal is why a group that made an offer, in a loop that added nothing, turned its pods away after all.
func (l *loop) withdrawal(group *nodeGroup) *simulator.Rejection {
	switch {
	case l.winner != nil || len(l.offers) == 0 || l.skipped[group] != nil:
		return nil
	case slices.ContainsFunc(l.offers, func(c *candidate) bool { return c.chosen }):
		return because(notAllWouldFit)
	}
	return because(filteredOut)
}
