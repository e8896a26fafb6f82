package decision

import (
	"context"
	"reflect"
	"slices"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Each pod that arrives in a snapshot makes it a little slower. After this many, and an eighth of all pods, it is made anew.
const fewArrivedPods = 1000

// growth is a change in which nodes only arrive and pods are only bound.
type growth struct {
	nodes    []*v1.Node
	csiNodes []*storagev1.CSINode
	// bound pods are new, or take the place of one that was pending.
	bound, wasPending []*v1.Pod
}

// Reread is New for the same cluster at a later time, with the same DaemonSets, priorities and quotas. Its node groups
// may differ in target size, state, members and template, and no pod may have named a node before it came.
// If the cluster has only grown, it reads nothing that it has read before, and keeps the earlier warnings.
func (a *Autoscaler) Reread(ctx context.Context, input Input) (*Autoscaler, error) {
	if g := growthBetween(&a.input.Cluster, &input.Cluster); g != nil && a.canFollow(g, &input) {
		if next, err := a.after(g, &input); next != nil || err != nil {
			return next, err
		}
	}
	return New(ctx, input, *a.options)
}

// growthBetween is nil after any other change. Objects are never written, so one at the same address is the same.
func growthBetween(before, after *simulator.Cluster) *growth {
	if len(after.Pods) < len(before.Pods) || !hasPrefix(after.Nodes, before.Nodes) || !hasPrefix(after.CSINodes, before.CSINodes) || !hasSameOtherObjects(*before, *after) {
		return nil
	}
	g := &growth{nodes: after.Nodes[len(before.Nodes):], csiNodes: after.CSINodes[len(before.CSINodes):]}
	for i, pod := range before.Pods {
		if pod != after.Pods[i] {
			g.wasPending = append(g.wasPending, pod)
			g.bound = append(g.bound, after.Pods[i])
		}
	}
	g.bound = append(g.bound, after.Pods[len(before.Pods):]...)
	hadNode := func(pod *v1.Pod) bool { return kube.NodeOf(pod) != "" }
	notRunning := func(pod *v1.Pod) bool { return pod.Spec.NodeName == "" || kube.Finished(pod) }
	if slices.ContainsFunc(g.wasPending, hadNode) || slices.ContainsFunc(g.bound, notRunning) {
		return nil
	}
	return g
}

func (a *Autoscaler) canFollow(g *growth, input *Input) bool {
	anyInjected := slices.ContainsFunc(slices.Concat(a.input.Injected, input.Injected), func(injected InjectedPods) bool { return len(injected.Pods) > 0 })
	fewArrived := a.arrivedPods+len(g.bound) <= fewArrivedPods+len(input.Cluster.Pods)/8
	// Other selectors would make other PodGroups.
	sameSelectors := reflect.DeepEqual(selectedBy(a.forcedPods, g.wasPending), selectedBy(a.forcedPods, g.bound))
	return a.options.Engine != simulator.Reference && !anyInjected && fewArrived && sameSelectors
}

// after is nil if the growth, or the time that has passed, changes what was known of the older nodes and pods.
func (a *Autoscaler) after(g *growth, input *Input) (_ *Autoscaler, err error) {
	next := *a
	next.setInput(input)
	next.diagnostics = slices.Clip(a.diagnostics)
	next.arrivedPods = a.arrivedPods + len(g.bound)
	next.nodes = next.readNodes(a.nodes)
	next.pending = a.pending.without(g.wasPending)
	if err := next.readNodeGroups(a.groups); err != nil {
		return nil, err
	}
	running := slices.DeleteFunc(g.bound, a.isExpendable)
	sameReadiness := !next.nodes.anyStarting() && next.nodes.awaiting.Equal(a.nodes.awaiting)
	anyToBeEvicted := slices.ContainsFunc(running, func(pod *v1.Pod) bool { return next.nodes.removing[pod.Spec.NodeName] })
	anyOldEnough := slices.ContainsFunc(a.pending.Ignored[IgnoredTooYoung], func(pod *v1.Pod) bool { return next.whyIgnored(pod) != IgnoredTooYoung })
	if next.pending == nil || !sameReadiness || anyToBeEvicted || anyOldEnough || !next.keepTemplates(a, running) {
		return nil, nil
	}
	next.buildTemplates(running)
	next.quotas = next.chargeNodes(a.quotas, g.nodes)
	next.nodes.kept = next.nodes.all
	next.warnOfRelease()
	next.warnOfQuotas()
	next.snapshot, err = a.snapshot.WithArrivals(g.nodes, g.csiNodes, running)
	return &next, err
}

// stays reports whether reading the group again would give the same. Time
// alone can change which member is copied, unless that is the first already.
func (g *givenGroup) stays(size int, info *NodeGroupInfo) bool {
	return size == g.InputSize && info.State == g.Info.State && info.Template == g.Info.Template && slices.Equal(info.Members, g.Info.Members) &&
		(len(g.Members) == 0 || g.TemplateSource == TemplateFromNode && g.TemplateNode == g.Info.Members[0])
}

// keepTemplates takes over those that stay as they were. It is false if another needs pods that were read before.
func (a *Autoscaler) keepTemplates(earlier *Autoscaler, arrived []*v1.Pod) bool {
	gotDaemon := map[string]bool{}
	for _, pod := range arrived {
		if isCopiedWithNode(pod) {
			gotDaemon[pod.Spec.NodeName] = true
		}
	}
	for i, group := range a.groups {
		was := earlier.groups[i]
		name := group.TemplateNode
		same := group.TemplateSource == was.TemplateSource && name == was.TemplateNode && !gotDaemon[name] && a.nodes.csiNodes[name] == earlier.nodes.csiNodes[name]
		if group.Info.Template != was.Info.Template || !same && earlier.nodes.byName[name] != nil {
			return false
		}
		if same && group != was {
			group.Template = was.Template
			group.RealNode = was.RealNode
			group.charges = was.charges
			group.last = was.last
		}
	}
	return true
}

// without is nil unless all these pods were in the Queue, and could cause a scale-up.
func (p *PendingPods) without(pods []*v1.Pod) *PendingPods {
	gone := make(map[*v1.Pod]bool, len(pods))
	for _, pod := range pods {
		gone[pod] = !p.NonTriggering[pod]
	}
	isGone := func(pod *v1.Pod) bool { return gone[pod] }
	left := &PendingPods{Count: p.Count - len(pods), Queue: slices.DeleteFunc(slices.Clone(p.Queue), isGone), Ignored: p.Ignored, NonTriggering: p.NonTriggering}
	if len(left.Queue) != len(p.Queue)-len(pods) {
		return nil
	}
	// Groups stand in the order of their first pods, which may now be others.
	byFirst := make(map[*v1.Pod]*equivalence.PodGroup, len(p.Groups))
	for _, group := range p.Groups {
		if slices.ContainsFunc(group.Pods, isGone) {
			group = &equivalence.PodGroup{Pods: slices.DeleteFunc(slices.Clone(group.Pods), isGone)}
		}
		if len(group.Pods) > 0 {
			byFirst[group.Pods[0]] = group
		}
	}
	for _, pod := range left.Queue {
		if group := byFirst[pod]; group != nil {
			left.Groups = append(left.Groups, group)
		}
	}
	return left
}

// hasSameOtherObjects compares every list but those of a growth, so that it misses none that a Cluster gains.
func hasSameOtherObjects(a, b simulator.Cluster) bool {
	a.Nodes = nil
	a.Pods = nil
	a.CSINodes = nil
	b.Nodes = nil
	b.Pods = nil
	b.CSINodes = nil
	for field := range reflect.TypeOf(a).NumField() {
		inA := reflect.ValueOf(&a).Elem().Field(field)
		inB := reflect.ValueOf(&b).Elem().Field(field)
		if inA.Len() != inB.Len() {
			return false
		}
		for i := range inA.Len() {
			if inA.Index(i).Pointer() != inB.Index(i).Pointer() {
				return false
			}
		}
	}
	return true
}

func selectedBy(lists ...[]*v1.Pod) fingerprint.Selected {
	selected := fingerprint.Selected{}
	for _, pod := range slices.Concat(lists...) {
		selected.Add(&pod.Spec)
	}
	return selected
}

func hasPrefix[T comparable](list, prefix []T) bool {
	return len(list) >= len(prefix) && slices.Equal(list[:len(prefix)], prefix)
}
