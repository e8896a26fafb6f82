package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/words"
)

// drain is a cordoned node, and the pods that are yet to be evicted. As for kubectl drain, those are listed once.
type drain struct {
	node *v1.Node
	pods []evictee
	// hangs means that it waits for ever for an unreachable kubelet to stop its pods.
	hangs bool
	// removal is set if scale-down drains the node.
	removal *removal
	// waits means that it is not its turn yet. turn is set once a node of --drain has it.
	waits bool
	turn  *drainTurn
}

// evictee has its position in the cluster, since a pod that a budget holds is looked up again and again.
type evictee struct {
	pod      *v1.Pod
	position int
}

func (s *Simulation) evictees(pods []*v1.Pod) (found []evictee) {
	for _, pod := range pods {
		if position, exists := s.cluster.Pods.Position(kube.NameOf(pod)); exists {
			found = append(found, evictee{pod, position})
		}
	}
	return found
}

func (s *Simulation) disrupt(context.Context) error {
	d := s.history.Source().Disruptions
	nodes := s.history.Input.Cluster.Nodes
	lost, lostErr := selectNodes("--lose-nodes", d.LoseNodes, nodes)
	drained, drainErr := selectNodes("--drain", d.Drain, nodes)
	_, outageErr := selectNodes("--outage", d.Outage, nodes)
	stockErr := s.markOutOfStock(d.OutOfStock, "no stock (--out-of-stock)")
	suspendedErr := s.markOutOfStock(d.Suspended, "its process Launch is suspended")
	if err := errors.Join(lostErr, drainErr, outageErr, stockErr, suspendedErr); err != nil {
		return err
	}
	for _, node := range nodes {
		if (d.Replace.Has(node.Name) || s.begunDrains[node.Name]) && !slices.Contains(drained, node) {
			drained = append(drained, node)
		}
	}
	s.loseNodes(lost)
	s.stopGroups(d)
	s.cordon(slices.DeleteFunc(drained, func(node *v1.Node) bool { return matchesAny(d.LoseNodes, node) }))
	return nil
}

// findBegunDrains has disrupt finish those that the autoscaler has begun.
func (s *Simulation) findBegunDrains(context.Context) error {
	s.begunDrains = map[string]bool{}
	for _, node := range s.history.Input.Cluster.Nodes {
		if kube.BeingRemoved(node) {
			s.begunDrains[node.Name] = true
		}
	}
	return nil
}

func (d Disruptions) empty() bool {
	return len(d.LoseNodes)+len(d.Outage)+len(d.Drain)+len(d.Replace)+len(d.OutOfStock)+len(d.Suspended) == 0
}

func (d Disruptions) takes(node *v1.Node) bool {
	return matchesAny(d.LoseNodes, node) || matchesAny(d.Outage, node) || matchesAny(d.Drain, node) || d.Replace.Has(node.Name)
}

// dropNominations makes pending again the pods that wait for a node that is lost, out or drained.
func (s *Simulation) dropNominations(d Disruptions) {
	for _, pod := range s.cluster.Pods.All() {
		if pod.Status.NominatedNodeName == "" {
			continue
		}
		if node := s.cluster.Nodes.Named(pod.Status.NominatedNodeName); node != nil && d.takes(node) {
			pod = new(*pod)
			pod.Status.NominatedNodeName = ""
			s.cluster.Pods.Put(pod)
		}
	}
}

func matchesAny(selectors []labels.Selector, node *v1.Node) bool {
	return slices.ContainsFunc(selectors, func(selector labels.Selector) bool { return selector.Matches(labels.Set(node.Labels)) })
}

func selectNodes(flag string, selectors []labels.Selector, nodes []*v1.Node) ([]*v1.Node, error) {
	for i, selector := range selectors {
		if !slices.ContainsFunc(nodes, func(node *v1.Node) bool { return matchesAny(selectors[i:i+1], node) }) {
			return nil, fmt.Errorf("%s %s matches none of the input's %s", flag, selector, words.Count(len(nodes), "node"))
		}
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node *v1.Node) bool { return !matchesAny(selectors, node) }), nil
}

func (s *Simulation) markOutOfStock(ids []string, code string) error {
	for _, id := range ids {
		g := s.group(id)
		if g == nil { // A caller of the library took it out of the input.
			return fmt.Errorf("--out-of-stock: there is no node group named %q", id)
		}
		g.outOfStock = true
		g.info.BackoffCode = code
	}
	return nil
}

// backOffAtOnce is for a single loop, which would otherwise never see an out-of-stock group fail.
func (s *Simulation) backOffAtOnce(context.Context) error {
	for _, g := range s.groups {
		if g.outOfStock {
			g.info.State = decision.StateBackoff
		}
	}
	return nil
}

func (s *Simulation) loseNodes(nodes []*v1.Node) {
	if len(nodes) == 0 {
		return
	}
	s.removeNodes(nodes)
	s.history.Diagnostics.Add(diag.Simulated.New(diag.Flag("lose-nodes"), "--lose-nodes deletes the Nodes; an outage is the harder question, "+
		"since they stay and still count for a spread, and --outage asks that"))
}

// stopGroups stops the groups whose new node would be lost or out too. Any other group keeps its size, so its cloud replaces lost nodes.
func (s *Simulation) stopGroups(d Disruptions) {
	selectors := slices.Concat(d.LoseNodes, d.Outage)
	for _, g := range s.groups {
		if g.shape == nil || !matchesAny(selectors, g.shape.Node) {
			continue
		}

		survivor := slices.IndexFunc(g.given.Members, func(node *v1.Node) bool { return !matchesAny(selectors, node) })
		zones := s.zonesOfNewGroup(g)
		switch {
		case len(zones) > 0:
			shape := *g.shape
			shape.Node = kube.MovedTo(zones[0], g.shape.Node)
			g.shape = &shape
		case survivor >= 0: // The group spans more than what is lost, such as several zones.
			shape := *g.shape
			shape.Node = g.readied(g.given.Members[survivor])
			g.shape = &shape
		case matchesAny(d.LoseNodes, g.shape.Node):
			g.size = len(g.info.Members)
			g.info.State = decision.StateBackoff
			g.info.BackoffCode = "the loss of its nodes (--lose-nodes)"
		default:
			g.info.State = decision.StateBackoff
			g.info.BackoffCode = "the outage of its nodes (--outage)"
		}
	}
}

// removeNodes takes the nodes, with their pods, out of the cluster and out of their groups. It returns how many each group had.
func (s *Simulation) removeNodes(nodes []*v1.Node) map[*nodeGroup]int {
	removed := map[*nodeGroup]int{}
	ungrouped := len(nodes)
	gone := map[string]bool{}
	s.notePeak()
	for _, node := range nodes {
		s.removePods(s.cluster.PodsOn(node.Name)...)
		s.cluster.RemoveNodes(node)
		gone[node.Name] = true
	}
	for _, g := range s.groups {
		removed[g] = g.remove(gone)
		if removed[g] > 0 {
			count(&s.tick.Removed, g.given.ID, removed[g])
			ungrouped -= removed[g]
		}
	}
	if ungrouped > 0 {
		count(&s.tick.Removed, "", ungrouped)
	}
	s.drains = slices.DeleteFunc(s.drains, func(d *drain) bool { return gone[d.node.Name] })
	s.endRemovals(gone)
	return removed
}

func (s *Simulation) cordon(nodes []*v1.Node) {
	for _, node := range nodes {
		node = cordoned(s.cluster.Nodes.Named(node.Name))
		s.cluster.Nodes.Put(node)
		d := &drain{node: node}
		s.drains = append(s.drains, d)
		if matchesAny(s.history.Source().Drain, node) {
			s.queueDrain(d)
		} else {
			s.listPodsToEvict(d)
		}
	}
	s.beginNextDrains()
}

func (s *Simulation) listPodsToEvict(d *drain) {
	movable := slices.DeleteFunc(slices.Clone(s.cluster.PodsOn(d.node.Name)), kube.StaysOnItsNode)
	d.pods = s.evictees(movable)

	// The autoscaler and the clouds delete the node after a while, and kubectl does not.
	d.hangs = len(d.pods) > 0 && kube.KeepsDeletedPods(d.node) && d.turn != nil
	if d.hangs {
		s.history.Diagnostics.Add(diag.NotSimulated.New(diag.Flag("drain"),
			"the drain of %s does not end, since that is unreachable and its pods stay Terminating; --lose-nodes asks what if it is deleted", d.node.Name))
	}
}

func cordoned(given *v1.Node) *v1.Node {
	node := withUnschedulableTaint(given)
	node.Spec.Unschedulable = true
	return node
}

// evictForDrains takes each pod that its PodDisruptionBudget can spare now.
func (s *Simulation) evictForDrains() {
	for _, d := range s.drains {
		d.pods = slices.DeleteFunc(d.pods, func(e evictee) bool {
			pod := e.pod
			if s.cluster.Pods.At(e.position) != pod { // It was removed, or has changed since.
				return true
			}
			answer := s.plane.controllers.TryEviction(pod)
			if answer.Refused {
				return false
			}
			if answer.AssumedScale != "" {
				s.history.Diagnostics.AddNew(diag.NotSimulated.New(diag.Subject{Kind: "PodDisruptionBudget", Name: answer.Budget},
					"PodDisruptionBudget %s blocks the drain unless a %s has a scale subresource; a dump with the budget's status shows that",
					answer.Budget, answer.AssumedScale))
			}
			switch {
			case d.hangs:
				s.deleteOnItsNode(pod)
			case d.removal != nil:
				d.removal.evicted++
				s.down.evicted[pod.UID] = true
				s.removeDispensablePods(pod)
			default:
				s.awaitReplacement(d, pod)
				s.removePods(pod)
			}
			return true
		})
	}
}

// removeDrainedNodes reports whether there were any.
func (s *Simulation) removeDrainedNodes() bool {
	var nodes []*v1.Node
	for _, d := range s.drains {
		isListed := func(node *v1.Node) bool { return node.Name == d.node.Name }
		if len(d.pods) > 0 || d.waits || d.hangs || d.removal != nil && slices.ContainsFunc(nodes, isListed) {
			continue
		}
		nodes = append(nodes, d.node)
		if d.removal != nil {
			s.removeDispensablePods(s.cluster.PodsOn(d.node.Name)...)
			s.group(d.removal.NodeGroup).rememberCopy(s.history.Last.Group(d.removal.NodeGroup))
		}
	}
	if len(nodes) == 0 {
		return false
	}
	for g, removed := range s.removeNodes(nodes) {
		g.size = max(0, g.size-removed)
	}
	s.arrivals = slices.DeleteFunc(s.arrivals, func(a arrival) bool {
		return a.starting != nil && !slices.Contains(a.group.info.Members, a.starting.Name)
	})
	return true
}
