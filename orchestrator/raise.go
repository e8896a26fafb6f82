package orchestrator

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// smallest completes a plan with the least raising of limits that places the patient. It is empty if none does.
//
// All the limits hang on one number, the extra nodes that they must allow. We
// start from what the pods need by themselves, and go higher if others take that room.
func (f *fixer) smallest(ctx context.Context, p *patient, guess *plan) ([]change, error) {
	enough, err := f.nodesFor(ctx, p, guess)
	if enough == 0 {
		return nil, err
	}
	fixed := f.changes(p, guess)
	with := func(extra int) []change { return append(slices.Clip(fixed), f.raising(p, guess, extra)...) }
	var latest *trial
	works := func(extra int) (placed bool) {
		if changes := with(extra); err == nil && len(changes) > 0 {
			latest, placed, err = f.try(ctx, p, changes)
		}
		// With no room made at all, the pods must not simply take the place of others.
		return placed && (extra > 0 || latest.placedCount >= f.placedCount()+len(p.pods))
	}

	tooFew, ample := -1, f.pods.count
	if !works(enough) {
		if !works(ample) {
			return nil, err
		}
		tooFew, enough = enough, min(ample, max(enough+1, latest.added-f.addedNodes()))
		for !works(enough) {
			if enough == ample {
				return nil, err
			}
			tooFew, enough = enough, min(ample, 2*enough)
		}
	}
	// A large number is narrowed down only to within 2%.
	for probe := enough - 1; enough-tooFew > max(1, enough/50) && len(with(enough)) > len(fixed); probe = (tooFew + enough) / 2 {
		if works(probe) {
			enough = probe
		} else {
			tooFew = probe
		}
	}
	return with(enough), err
}

// nodesFor packs the patient alone. Zero shows, far more cheaply than a trial, that the plan is hopeless.
func (f *fixer) nodesFor(ctx context.Context, p *patient, guess *plan) (int, error) {
	template := *guess.group.template
	template.Node = guess.editedNode(template.Node)
	pods := make([]*v1.Pod, len(p.pods))
	for i, pod := range p.pods {
		pods[i] = guess.editedPod(pod)
	}
	f.steps -= objectionSteps + len(pods) + f.last.nodeCount
	estimate, err := f.end.snapshot.Estimate(ctx, &template, equivalence.BuildPodGroups(pods), simulator.UpTo(len(pods)))
	if err != nil {
		return 0, err
	}
	return estimate.NodeCount, nil
}

// raising lifts each limit that stands in the way of some more nodes than the simulation ended with.
func (f *fixer) raising(p *patient, guess *plan, extra int) []change {
	if extra == 0 {
		return nil
	}
	var changes []change
	group, options := guess.group, f.options
	if group.info.ZeroOrMax {
		extra = max(extra, group.room())
	}
	if size := group.target + extra; size > group.maxSize && !guess.isTwin() {
		changes = append(changes, setting(func(input *Input, _ *Options) {
			input.NodeGroups = slices.Clone(input.NodeGroups)
			input.NodeGroups[slices.Index(f.nodeGroups, group)] = NewNodeGroup(group.id, group.minSize, size, group.initialTarget)
		}, "raise the maxSize of %s from %d to %d", group.id, group.maxSize, size))
	}
	step, limit := group.target-group.initialTarget+extra, options.maxNodesPerScaleUp()
	if limit > 0 && step > limit && (p.waits || options.AllOrNothing) { // Otherwise it only takes more loops.
		changes = append(changes, setting(func(_ *Input, o *Options) { o.MaxNodesPerScaleUp = &step }, "raise --max-nodes-per-scaleup to %d", step))
	}
	nodes, used := f.footprint()
	if nodes += extra; options.MaxNodesTotal > 0 && nodes > options.MaxNodesTotal {
		changes = append(changes, setting(func(_ *Input, o *Options) { o.MaxNodesTotal = nodes }, "raise --max-nodes-total to %d", nodes))
	}
	for _, c := range newQuota(options, nil).charges(group.template.Node) {
		total := totalOf(c.resource)
		if needed := total.roundUp(used[c.resource] + c.amount*int64(extra)); needed > total.limit(options) {
			changes = append(changes, setting(func(_ *Input, o *Options) { total.set(o, needed) }, "raise the maximum of %s to %d", total.flag, needed))
		}
	}
	for i := range changes {
		changes[i].raises = true
	}
	return changes
}

// footprint is the cluster's size once it has grown, in nodes and in what the totals count.
func (s *simulation) footprint() (nodes int, used map[string]int64) {
	used, limits := map[string]int64{}, newQuota(s.options, nil)
	add := func(node *v1.Node, count int) {
		nodes += count
		for _, c := range limits.charges(node) {
			used[c.resource] += c.amount * int64(count)
		}
	}
	for _, node := range s.nodes.kept {
		add(node, 1)
	}
	for _, group := range s.nodeGroups {
		if group.template != nil {
			add(group.template.Node, group.upcoming())
		}
	}
	return nodes, used
}

func (s *simulation) addedNodes() (added int) {
	for _, group := range s.nodeGroups {
		added += group.target - group.initialTarget
	}
	return added
}

func (w *witness) placedCount() int {
	return len(w.result.PodsTriggeredScaleUp) + len(w.result.PodsFitExistingNodes)
}
