package decision

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/grouping"
)

// podGrouper fingerprints each waiting pod once, and again only when other labels come to be selected.
type podGrouper struct {
	numbering grouping.Numbering
	// selected is nil until a waiting pod has a label. It has the selectors of the cluster's pods, and of the others.
	selected *fingerprint.Selected
	others   []*v1.PodSpec
	// numberedAt is the version of selected that the numbers go with.
	numberedAt int
}

func (g *podGrouper) podChanged(before, after *v1.Pod) {
	if g.selected != nil && after != nil {
		g.selected.Add(&after.Spec)
	}
	if g.selected != nil && before != nil {
		g.selected.Remove(&before.Spec)
	}
}

func (g *podGrouper) setOthers(others []*v1.PodSpec) {
	for _, spec := range others {
		g.selected.Add(spec)
	}
	for _, spec := range g.others {
		g.selected.Remove(spec)
	}
	g.others = others
}

// followSelectors drops the pods' groups if other labels have come to be selected.
func (v *View) followSelectors() {
	g := &v.waiting.groups
	if g.selected == nil {
		return
	}
	g.setOthers(v.otherPodSpecs())
	if g.selected.Version == g.numberedAt {
		return
	}

	g.numbering = grouping.Numbering{}
	for i := range v.waiting.list {
		v.waiting.list[i].group = 0
	}
	v.waiting.lasting = nil
}

// groupPending adds the groups of the queued pods. The injected ones have theirs already.
func (v *View) groupPending(queued []*waitingPod) {
	g := &v.waiting.groups
	own := v.pending.Queue[len(v.pending.Queue)-len(queued):]
	unnumbered := own
	if slices.ContainsFunc(queued, func(p *waitingPod) bool { return p.group != 0 }) {
		unnumbered = nil
		for _, p := range queued {
			if p.group == 0 {
				unnumbered = append(unnumbered, p.pod)
			}
		}
	}
	key := v.options.Scheduler.GroupKey(grouping.Among(sync.OnceValue(v.selectedLabels)))
	fresh := g.numbering.Of(unnumbered, key)
	if g.selected != nil {
		g.numberedAt = g.selected.Version
	}

	numbers := make([]int32, len(queued))
	for i, p := range queued {
		if p.group == 0 {
			p.group = fresh[0]
			fresh = fresh[1:]
		}
		numbers[i] = p.group
	}
	split := g.numbering.Split(own, numbers)
	groups := make([]equivalence.PodGroup, len(split))
	v.pending.Groups = slices.Grow(v.pending.Groups, len(split))
	for i, pods := range split {
		groups[i].Pods = pods
		v.pending.Groups = append(v.pending.Groups, &groups[i])
	}
}

func (v *View) selectedLabels() *fingerprint.Selected {
	g := &v.waiting.groups
	if g.selected == nil {
		g.selected = &fingerprint.Selected{}
		for _, pod := range v.cluster.Pods.Each() {
			g.selected.Add(&pod.Spec)
		}
		g.setOthers(v.otherPodSpecs())
	}
	return g.selected
}

// otherPodSpecs are those of the pods that a loop can meet, and that are not in the cluster.
func (v *View) otherPodSpecs() []*v1.PodSpec {
	var specs []*v1.PodSpec
	add := func(pods []*v1.Pod) {
		for _, pod := range pods {
			specs = append(specs, &pod.Spec)
		}
	}
	add(v.forcedPods)
	for _, injected := range v.moment.Injected {
		add(injected.Pods)
	}
	for _, info := range v.moment.NodeGroupInfos {
		if info.Template != nil {
			add(info.Template.Pods)
		}
		if info.RealNode != nil { // The groups are tried on it too, for a warning.
			add(info.RealNode.Pods)
		}
	}
	return specs
}
