package scaledown

import (
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/util/taints"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

// node is what a Planner knows of a node.
type node struct {
	object *v1.Node
	pods   []*v1.Pod
	stamp  scheduler.Stamp
	// These spare each loop a look into every object.
	tainted, softTainted, disabled bool
	// What follows from the node and its pods is worked out when it is needed, and kept until they change.
	usage     *usage
	residents []*resident
	// stale means that the residents are those of earlier pods.
	stale bool
	// judgedUntil is when time alone next changes a resident's fate, if it does.
	judgedUntil *time.Time
	// turn is turnOf(residents).
	turn int

	// unneededSince is nil unless the last loop found it unneeded.
	unneededSince *time.Time
	// failure is set while it is not tried again.
	failure *failure
	// refusals counts the drains that a budget has stopped.
	refusals int

	inLoop
}

// inLoop is what one loop has found of a node.
type inLoop struct {
	// loop is the last that saw the node, and number the node's place in that loop's snapshot.
	loop, number int
	// group is nil for a node that is in none.
	group *group
	// reason is empty for an unneeded node.
	reason Reason
	// eligible means that it was among the candidates.
	eligible bool

	inSearch
}

// inSearch is what one loop's search for unneeded nodes has found. It is empty for most nodes.
type inSearch struct {
	// heldBy is empty for an unneeded node that can go.
	heldBy Reason
	// beyondLimit means that the search had stopped before its turn.
	beyondLimit bool
	// arrivals are the pods that earlier candidates have moved here.
	arrivals []*resident
	// moving are its pods that need another node, and awaited one that has to finish first.
	moving  []*resident
	awaited *resident
	// risky means that its moving pods take more than some budget has left.
	risky bool

	blocking  *resident
	budget    *controllers.Budget
	stranding *scheduler.Stranding
}

// group is a node group as the last loop saw it.
type group struct {
	*decision.Group
	options decision.NodeGroupScaleDown
	members []*node
	// delayed means that a delay of its own keeps its nodes from being candidates.
	delayed bool
}

// readNodes takes the nodes from the snapshot, where pending pods that fit already have their place.
func (l *loop) readNodes() {
	before := l.present
	l.present = before[:0]
	next := 0
	for object, stamp := range l.record.Snapshot.OwnNodes() {
		n := l.nodeFor(object, before, next)
		next = n.number + 1
		if !stamp.Repeats(n.stamp) {
			n.stamp = stamp
			n.update(object, l.record.Snapshot.PodsOn(len(l.present)))
		}
		n.enterLoop(l.loops, len(l.present))
		l.present = append(l.present, n)
	}

	for i, given := range l.record.Groups {
		if i == len(l.groups) {
			l.groups = append(l.groups, &group{})
		}
		g := l.groups[i]
		l.readGroup(g, given)
		for _, n := range g.members {
			n.group = g
		}
	}
}

// enterLoop forgets the last loop, whose search wrote only to its candidates and to the nodes that took their pods.
func (n *node) enterLoop(loop, number int) {
	if n.eligible || len(n.arrivals) > 0 {
		n.inSearch = inSearch{moving: n.moving[:0], arrivals: n.arrivals[:0]}
	}
	n.loop = loop
	n.number = number
	n.group = nil
	n.reason = NotAutoscaled
	n.eligible = false
}

// nodeFor first looks where the last loop's list would have it, since nodes keep their order.
// That list may be partly overwritten already, which costs only a lookup.
func (l *loop) nodeFor(object *v1.Node, before []*node, at int) *node {
	if at < len(before) && before[at].object == object {
		return before[at]
	}
	n := l.nodes[object.Name]
	if n == nil {
		n = &node{stale: true}
		l.nodes[object.Name] = n
	}
	return n
}

// readGroup keeps what has not changed since the last loop.
func (l *loop) readGroup(g *group, given *decision.Group) {
	if g.Group == nil || g.Info.ScaleDown != given.Info.ScaleDown {
		g.options = l.options.ScaleDownOf(given)
	}
	if g.Group == nil || !slices.Equal(g.Members, given.Members) {
		before := slices.DeleteFunc(g.members, func(n *node) bool { return n.loop != l.loops })
		g.members = before[:0]
		for i, member := range given.Members {
			g.members = append(g.members, l.nodeFor(member, before, i))
		}
	}
	g.Group = given
	g.delayed = l.isDelayed(given.ID)
}

func (n *node) update(object *v1.Node, pods []*v1.Pod) {
	if !slices.Equal(n.pods, pods) {
		n.pods = slices.Clone(pods)
		n.usage = nil
		n.stale = true
	}
	if n.object != object {
		n.object = object
		n.usage = nil
		n.tainted = len(object.Spec.Taints) > 0
		n.softTainted = taints.TaintKeyExists(object.Spec.Taints, kube.DeletionCandidateTaint)
		n.disabled = object.Annotations[DisabledAnnotation] == "true"
	}
}

// judgeResidents gives each of the node's own pods its fate.
func (l *loop) judgeResidents(n *node) {
	if !n.stale && !l.isPast(n.judgedUntil) {
		return
	}
	if n.stale {
		n.listResidents()
	}

	n.judgedUntil = nil
	for _, r := range n.residents {
		if r.fate == unjudged || l.isPast(r.until) {
			l.judge(r, l.Now)
		}
		if r.until != nil {
			n.judgedUntil = earlier(n.judgedUntil, *r.until)
		}
	}
	n.turn = turnOf(n.residents)
}

// listResidents lets a pod that was there before keep what is known of it.
func (n *node) listResidents() {
	known := n.residents
	fresh := make([]resident, 0, max(0, len(n.pods)-len(known)))
	n.residents = make([]*resident, len(n.pods))
	for i, pod := range n.pods {
		at := slices.IndexFunc(known, func(r *resident) bool { return r.Pod == pod })
		if at >= 0 {
			n.residents[i] = known[at]
			continue
		}
		fresh = append(fresh, resident{Resident: scheduler.Resident{Pod: pod}})
		n.residents[i] = &fresh[len(fresh)-1]
	}
	n.stale = false
}

// isPast is false for nil.
func (l *loop) isPast(at *time.Time) bool { return at != nil && !l.Now.Before(*at) }
