package orchestrator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/obstacle"
)

// plan is a guess at what would open one node group to a patient, but for the size limits.
type plan struct {
	group    *nodeGroup
	remedies []obstacle.Remedy
	// settings change the autoscaler's flags, or its memory of the group.
	settings []change
	distance float64
}

// change is one step of a fix. apply gets shallow copies, and must copy whatever it writes through.
type change struct {
	text string
	// kind is the same for steps that differ only in their amount.
	kind string
	// ofPods marks an edit of the patient, and raises the lifting of a size limit.
	ofPods, raises bool
	apply          func(*Input, *Options)
}

func setting(apply func(*Input, *Options), format string, args ...any) change {
	text := fmt.Sprintf(format, args...)
	return change{text: text, kind: text, apply: apply}
}

func kindOf(remedy obstacle.Remedy) string { return cmp.Or(string(remedy.Shrinks), remedy.Text) }

// includes reports whether the plan would only add to a fix that is known to work.
func (p *plan) includes(fix []change) bool {
	return !slices.ContainsFunc(fix, func(c change) bool {
		return !slices.ContainsFunc(p.remedies, func(r obstacle.Remedy) bool { return kindOf(r) == c.kind }) &&
			!slices.ContainsFunc(p.settings, func(s change) bool { return s.kind == c.kind })
	})
}

func (p *plan) isTwin() bool {
	return slices.ContainsFunc(p.remedies, func(r obstacle.Remedy) bool { return r.Twin })
}

// examine lists a patient's plans.
func (f *fixer) examine(ctx context.Context, p *patient) error {
	chances, err := f.Chances(ctx, p.names[0])
	if err != nil {
		return err
	}
	f.steps -= len(f.nodeGroups)*(objectionSteps+f.last.nodeCount) + 8*(f.last.nodeCount+f.pods.count-f.last.podCount)
	for _, chance := range chances {
		if group := f.byID[chance.NodeGroup]; group.template != nil {
			p.plans = append(p.plans, f.plansFor(p, group, chance.Obstacles)...)
		}
	}
	slices.SortStableFunc(p.plans, func(a, b *plan) int { return cmp.Compare(a.distance, b.distance) })
	return nil
}

// tryWaiting is for pods whose lot can change as others are placed.
func (f *fixer) tryWaiting(ctx context.Context, p *patient) error {
	spec := &p.pods[0].Spec
	if len(f.last.scaleUps) == 0 || p.reason == "" && !kube.HasHardSpread(spec) && len(kube.RequiredAffinity(spec)) == 0 {
		return nil
	}
	t, works, err := f.try(ctx, p, nil)
	if p.waits = works; works {
		// Later loops deal all the pods out anew, so the telling group is one that has yet to grow.
		p.waitsFor = f.last.scaleUps[0].NodeGroup
		if at := slices.IndexFunc(p.names, func(name string) bool { return t.groupOf[name] != p.waitsFor && t.groupOf[name] != "" }); at >= 0 {
			p.waitsFor = t.groupOf[p.names[at]]
		}
	}
	return err
}

// plansFor takes the likeliest remedy for each obstacle, and then the alternatives.
func (f *fixer) plansFor(p *patient, group *nodeGroup, obstacles []obstacle.Obstacle) []*plan {
	likeliest := plan{group: group, distance: obstacle.Distance(obstacles)}
	alternative, differs := likeliest, false
	for _, o := range obstacles {
		if o.Plugin == "" { // The group's own restraints are left to reviving and raising.
			continue
		}
		remedies := slices.DeleteFunc(o.Remedies(), func(r obstacle.Remedy) bool { return r.Unselects && f.search.Pinned[kube.Workload(p.pods[0])] })
		if len(remedies) == 0 {
			return nil
		}
		likeliest.remedies, alternative.remedies = append(likeliest.remedies, remedies[0]), append(alternative.remedies, remedies[len(remedies)-1])
		differs = differs || len(remedies) > 1
	}
	plans := []*plan{&likeliest}
	vary := func(variant plan) {
		variant.distance += 3 * obstacle.Limit
		plans = append(plans, &variant)
	}
	if differs {
		vary(alternative)
	}
	if p.reason == DeferredConstraint || len(p.pods) > 1 { // A node that suits one pod may not suit its replicas.
		for _, loosening := range obstacle.Loosenings(p.pods[0]) {
			vary(plan{group, append(slices.Clip(likeliest.remedies), loosening), nil, likeliest.distance})
		}
	}
	if f.options.AllOrNothing {
		partly := setting(func(_ *Input, o *Options) { o.AllOrNothing = false }, "do without --all-or-nothing")
		vary(plan{group, likeliest.remedies, []change{partly}, likeliest.distance})
	}
	for _, made := range plans {
		made.settings = append(f.reviving(made), made.settings...)
	}
	return plans
}

// reviving lifts what stops the cluster or the group from growing at all.
func (f *fixer) reviving(guess *plan) []change {
	var changes []change
	group := guess.group
	if guess.isTwin() { // A new group starts healthy, whatever ails its model.
		group = &nodeGroup{}
	}
	switch unready := f.nodes.unready; {
	case f.last.halted == DeferredNoReadyNodes:
		changes = append(changes, setting(func(_ *Input, o *Options) { o.DisableScaleUpFromZero = false }, "set --scale-up-from-zero=true"))
	case f.last.halted == DeferredClusterUnhealthy || group.state == StateUnhealthy && group.info.State != StateUnhealthy:
		changes = append(changes, setting(func(_ *Input, o *Options) { o.OKUnreadyCount = &unready }, "raise --ok-total-unready-count to %d", unready))
	}
	makeReady := func(input *Input, _ *Options) {
		input.editGroup(group.id, func(info *NodeGroupInfo) { info.State = StateReady })
	}
	switch group.info.State {
	case StateBackoff:
		changes = append(changes, setting(makeReady, "wait until the backoff of %s ends", group.id))
	case StateUnhealthy:
		changes = append(changes, setting(makeReady, "bring %s back to health", group.id))
	}
	return changes
}

// changes turns a plan into edits of the input.
func (f *fixer) changes(p *patient, guess *plan) []change {
	var changes []change
	for _, remedy := range guess.remedies {
		if !slices.ContainsFunc(changes, func(c change) bool { return c.text == remedy.Text }) {
			changes = append(changes, change{text: remedy.Text, kind: kindOf(remedy), ofPods: remedy.Pod != nil})
		}
	}
	if len(changes) > 0 { // The first stands for them all, so that each object is copied once.
		changes[0].apply = func(input *Input, _ *Options) {
			f.editPods(input, p, guess)
			editNodes(input, guess)
		}
	}
	return append(changes, guess.settings...)
}

func (p *plan) editsPods() bool {
	return slices.ContainsFunc(p.remedies, func(r obstacle.Remedy) bool { return r.Pod != nil })
}

func (p *plan) editedPod(original *v1.Pod) *v1.Pod {
	if !p.editsPods() {
		return original
	}
	pod := original.DeepCopy()
	for _, remedy := range p.remedies {
		if remedy.Pod != nil {
			remedy.Pod(pod)
		}
	}
	return pod
}

func (p *plan) editedNode(original *v1.Node) *v1.Node {
	node := original.DeepCopy()
	for _, remedy := range p.remedies {
		if remedy.Node != nil {
			remedy.Node(node)
		}
	}
	return node
}

// editPods changes the patient's pending replicas too, as editing their manifest would.
func (f *fixer) editPods(input *Input, p *patient, guess *plan) {
	if !guess.editsPods() {
		return
	}
	affected := map[*equivalence.PodGroup]bool{}
	for _, pod := range p.pods {
		affected[f.podGroupOf[pod]] = true
	}
	input.Cluster.Pods = slices.Clone(input.Cluster.Pods)
	for i, pod := range input.Cluster.Pods {
		if affected[f.podGroupOf[pod]] {
			input.Cluster.Pods[i] = guess.editedPod(pod)
		}
	}
}

func editNodes(input *Input, guess *plan) {
	group := guess.group
	switch {
	case !slices.ContainsFunc(guess.remedies, func(r obstacle.Remedy) bool { return r.Node != nil }):
	case guess.isTwin():
		id, template := group.id+"-twin", *group.template
		for slices.ContainsFunc(input.NodeGroups, func(other NodeGroup) bool { return other.Id() == id }) {
			id += "-twin"
		}
		template.Node = guess.editedNode(template.Node)
		input.NodeGroups = append(slices.Clip(input.NodeGroups), NewNodeGroup(id, 0, group.maxSize, 0))
		input.editGroup(id, func(info *NodeGroupInfo) { info.Template, info.PricePerHour = &template, group.info.PricePerHour })
	case group.templateSource == TemplateDeclared:
		template := *group.info.Template
		template.Node = guess.editedNode(template.Node)
		input.editGroup(group.id, func(info *NodeGroupInfo) { info.Template = &template })
	default:
		input.Cluster.Nodes = slices.Clone(input.Cluster.Nodes)
		for i, node := range input.Cluster.Nodes {
			if slices.Contains(group.members, node) {
				input.Cluster.Nodes[i] = guess.editedNode(node)
			}
		}
	}
}

func (input *Input) editGroup(id string, edit func(*NodeGroupInfo)) {
	infos := map[string]NodeGroupInfo{}
	maps.Copy(infos, input.NodeGroupInfos)
	info := infos[id]
	edit(&info)
	infos[id], input.NodeGroupInfos = info, infos
}
