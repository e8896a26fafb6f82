package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// departures are the nodes that a Mover has taken out of a snapshot. They keep their numbers.
type departures struct {
	// gone nodes are no longer even topology domains.
	gone []int
	// leaving is the node whose pods are being moved, or absent. It is tainted, unless it is hidden as if it were gone.
	leaving int
	hidden  bool
	// touched has the node of each change to the other fields.
	touched []int
}

// beginDeparture takes the leaving pods out of the scheduler's view of a node, and does to the node what the release does.
func (m *Mover) beginDeparture(node int, leaving []*Resident) {
	release := m.cache.Release
	if !release.Has(releases.CandidatesLeaveFirst) {
		m.resetNode(node, m.nodes[node].object, m.podsWithout(node, leaving))
		return
	}

	if m.departures == nil {
		m.departures = &departures{}
	}
	d := m.departures
	d.leaving = node
	d.hidden = !release.Has(releases.CandidatesRemainDomains)
	d.touched = append(d.touched, node)
	m.nodes[node].restartFrom(m.asDeparting(node))
}

func (m *Mover) podsWithout(node int, leaving []*Resident) []*v1.Pod {
	return slices.DeleteFunc(slices.Concat(m.nodes[node].pods, m.placedSince(node, 0)), func(pod *v1.Pod) bool {
		return slices.ContainsFunc(leaving, func(r *Resident) bool { return r.Pod == pod || r.moved == pod })
	})
}

// asDeparting is the node with the autoscaler's taint and no pods. It is kept, since an unneeded node is vacated again in every loop.
func (m *Mover) asDeparting(node int) *baseNode {
	n := m.start.nodes[node]
	if n.departing == nil {
		object := new(*n.object)
		object.Spec.Taints = append(slices.Clip(object.Spec.Taints), v1.Taint{Key: kube.ToBeDeletedTaint, Effect: v1.TaintEffectNoSchedule})
		n.departing = m.cache.copyWith(n, object, nil)
	}
	n.departing.index = node // Each loop numbers the nodes afresh, and has one Mover at a time.
	return n.departing
}

func (m *Mover) endDeparture(node int) {
	if d := m.departures; d != nil {
		d.gone = append(d.gone, node)
		m.cancelDeparture(node)
	}
}

func (m *Mover) cancelDeparture(node int) {
	if d := m.departures; d != nil {
		d.leaving = absent
		d.touched = append(d.touched, node)
	}
}

// presentInfos is the cluster without the nodes that have departed.
func (s *session) presentInfos() []fwk.NodeInfo {
	d := s.departures
	if s.infosSeen == s.progress() && s.departuresSeen == len(d.touched) {
		return s.remaining
	}
	infos := s.allInfos()
	for _, node := range d.touched[s.departuresSeen:] {
		infos[node] = s.nodeInfo(node)
	}
	s.departuresSeen = len(d.touched)

	present := slices.Clone(infos)
	for _, node := range d.gone {
		present[node] = nil
	}
	if d.leaving != absent && d.hidden {
		present[d.leaving] = nil
	}
	s.remaining = slices.DeleteFunc(present, func(info fwk.NodeInfo) bool { return info == nil })
	return s.remaining
}

// vacancy is how far the departures have been taken out of one spreadDomains.
type vacancy struct {
	// gone is how many of those have, and leaving the node that has for now, or absent.
	gone, leaving int
}

// countVacancies tells the spreads of the pod that is being considered which of their nodes no longer take part.
func (m *Mover) countVacancies() {
	fast, is := m.engine.(*fastEngine)
	if !is || fast.handedOver || len(fast.class.rules.spread) == 0 || m.departures == nil {
		return
	}
	for _, counts := range fast.search().rules.spreadCounts {
		m.vacate(counts.spread)
	}
}

func (m *Mover) vacate(spread *spreadDomains) {
	d := m.departures
	domainOf := spread.topology.domainOf
	v, known := m.vacancies[spread]
	if known && v.leaving != absent {
		spread.add(domainOf[v.leaving], 1)
	}
	for _, node := range d.gone[v.gone:] {
		if spread.has(m.Snapshot, node) {
			spread.add(domainOf[node], -1)
		}
	}
	v = vacancy{gone: len(d.gone), leaving: absent}
	if spread.has(m.Snapshot, d.leaving) && (d.hidden || !spread.picks(m.nodes[d.leaving].object)) {
		v.leaving = d.leaving
		spread.add(domainOf[v.leaving], -1)
	}
	m.vacancies[spread] = v
}
