package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// nodeGroup is the cloud's side of a group: its size and its nodes, as they change.
type nodeGroup struct {
	given *decision.Group
	info  decision.NodeGroupInfo
	// shape is a node as it really arrives, and csiNode has its attach limits, if they are known.
	shape    *scheduler.Template
	csiNode  *storagev1.CSINode
	bootTime time.Duration

	// size is the target size without the nodes that loops have requested and that are still on their way.
	size, requested int
	// added counts all that were asked for, less those that never came.
	added   int
	arrived []arrivedNode
	// departed have arrived, and gone again.
	departed   []arrivedNode
	outOfStock bool
	// forgotten is set once the autoscaler has restarted with no member to copy.
	forgotten bool

	// members and resized are what the autoscaler was last told. members is nil after a change.
	members   []string
	resized   decision.NodeGroup
	resizedTo int
}

type arrivedNode struct {
	name string
	// added tells a node that this simulation asked for from one that was on its way already.
	added bool
	// zoneIsSure is as for a decision.Node.
	zoneIsSure bool
}

// arrival is a node on its way.
type arrival struct {
	group *nodeGroup
	due   time.Duration
	// requested ones were asked for by a loop. added ones may also be for a ProvisioningRequest.
	requested, added bool
	// starting is set if the node is in the cluster already, and only has to become ready.
	starting *v1.Node
	// zone is empty for that of the group's shape.
	zone string
}

func newNodeGroup(given *decision.Group, state *cluster.State, bootTime time.Duration) *nodeGroup {
	g := &nodeGroup{given: given, info: given.Info, shape: cmp.Or(given.RealNode, given.Template), size: given.InputSize, bootTime: ptr.Deref(given.Info.BootTime, bootTime)}
	g.info.Members = slices.Clone(g.info.Members)
	g.rememberCopy(given)
	g.csiNode = state.CSINodes.Named(given.TemplateNode)
	if declared := given.Info.Template; declared != nil && g.csiNode == nil {
		g.csiNode = declared.CSINode
	}
	return g
}

// rememberCopy keeps a copied member for when the last has gone, as the autoscaler does. It checks members against the declared CSI drivers all along.
func (g *nodeGroup) rememberCopy(seen *decision.Group) {
	if declared := g.given.Info.Template; seen.TemplateSource == decision.TemplateFromNode && (declared == nil || declared.CSINode == nil) {
		g.info.Template = seen.Template
		g.forgotten = false
	}
}

func (g *nodeGroup) add(node arrivedNode) {
	g.arrived = append(g.arrived, node)
	g.members = nil
}

// remove drops the members that are gone, and counts them.
func (g *nodeGroup) remove(gone map[string]bool) int {
	before := len(g.info.Members) + len(g.arrived)
	g.info.Members = slices.DeleteFunc(g.info.Members, func(name string) bool { return gone[name] })
	g.arrived = slices.DeleteFunc(g.arrived, func(node arrivedNode) bool {
		leaves := gone[node.name]
		if leaves {
			g.departed = append(g.departed, node)
		}
		return leaves
	})

	removed := before - len(g.info.Members) - len(g.arrived)
	if removed > 0 {
		g.members = nil
	}
	return removed
}

// group is nil for an unknown id.
func (s *Simulation) group(id string) *nodeGroup {
	if at := slices.IndexFunc(s.groups, func(g *nodeGroup) bool { return g.given.ID == id }); at >= 0 {
		return s.groups[at]
	}
	return nil
}

// currentInfo puts the new members first. The autoscaler copies any member, so sooner or later it copies one of these.
func (g *nodeGroup) currentInfo() decision.NodeGroupInfo {
	if g.members == nil {
		g.members = make([]string, 0, len(g.arrived)+len(g.info.Members))
		for _, node := range g.arrived {
			g.members = append(g.members, node.name)
		}
		g.members = append(g.members, g.info.Members...)
	}
	info := g.info
	info.Members = g.members
	return info
}

func (g *nodeGroup) atCurrentSize() decision.NodeGroup {
	if g.resized == nil || g.resizedTo != g.size {
		g.resized = decision.Resize(g.given.Source, g.given.MaxSize, g.size)
		g.resizedTo = g.size
	}
	return g.resized
}

// expectUpcomingNodes takes the nodes that are on their way at the start to have been asked for then.
func (s *Simulation) expectUpcomingNodes(context.Context) error {
	for _, g := range s.groups {
		if g.shape == nil || g.info.State == decision.StateBackoff {
			continue
		}
		starting := slices.DeleteFunc(slices.Clone(g.given.Starting), func(node *v1.Node) bool {
			return !slices.Contains(g.info.Members, node.Name) || kube.Unreachable(s.cluster.Nodes.Named(node.Name))
		})
		zones := dealt(g.size, s.zonesOfNewGroup(g))
		for left := g.size - len(g.info.Members) + len(starting) - g.given.LongUnregistered(); left > 0; left-- {
			next := arrival{group: g, due: max(1, g.bootTime), added: left <= g.added}
			if len(starting) > 0 {
				next.starting = starting[0]
				starting = starting[1:]
			} else if len(zones) > 0 {
				next.zone = zones[0]
				zones = zones[1:]
			}
			s.arrivals = append(s.arrivals, next)
		}
	}
	return nil
}

func (s *Simulation) expectRequestedNodes(scaleUps []decision.ScaleUp, now time.Duration) {
	for _, up := range scaleUps {
		g := s.group(up.NodeGroup)
		nodes := up.NewSize - up.CurrentSize
		g.requested += nodes
		count(&s.tick.Requested, up.NodeGroup, nodes)
		due := plus(now, g.bootTime)
		s.arrivals = append(s.arrivals, slices.Repeat([]arrival{{group: g, due: due, requested: true, added: true}}, nodes)...)
	}
}

// addDueNodesAndBind lets the scheduler bind after each node, as it does when nodes come one after another.
func (s *Simulation) addDueNodesAndBind(ctx context.Context) error {
	if err := s.chargeArrivals(s.now); err != nil {
		return err
	}
	later := s.arrivals[:0]
	for _, a := range s.arrivals {
		g := a.group
		if a.due > s.now && (s.tick.Failed[g.given.ID] == 0 || a.starting != nil) { // A failure ends all that was asked of the group.
			later = append(later, a)
			continue
		}
		if a.requested {
			g.requested--
			g.size++
		}
		if g.outOfStock && a.starting == nil {
			g.size--
			g.info.State = decision.StateBackoff
			if a.added {
				g.added--
			}
			count(&s.tick.Failed, g.given.ID, 1)
			continue
		}
		if a.starting != nil {
			s.finishStarting(g, a.starting)
		} else {
			s.addNode(a)
		}
		count(&s.tick.Arrived, g.given.ID, 1)
		if err := s.bindPods(ctx); err != nil {
			return err
		}
	}
	s.arrivals = later
	return nil
}
