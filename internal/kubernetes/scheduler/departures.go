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

// beginDeparture does to a node, whose pods are about to move, what the release does.
func (m *Mover) beginDeparture(node int) {
	release := m.cache.Release
	if !release.Has(releases.CandidatesLeaveFirst) {
		return
	}
	if m.departures == nil {
		m.departures = &departures{}
	}
	d := m.departures
	d.leaving = node
	d.hidden = !release.Has(releases.CandidatesRemainDomains)
	d.touched = append(d.touched, node)

	tainted := *m.nodes[node].object
	tainted.Spec.Taints = append(slices.Clip(tainted.Spec.Taints), v1.Taint{Key: kube.ToBeDeletedTaint, Effect: v1.TaintEffectNoSchedule})
	m.resetNode(node, &tainted, nil)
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
		return s.present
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
	s.present = slices.DeleteFunc(present, func(info fwk.NodeInfo) bool { return info == nil })
	return s.present
}

// vacancy follows which domains of a spread constraint have lost all their nodes.
type vacancy struct {
	// nodes counts, by domain, the covered nodes that are not gone.
	nodes []int32
	// seen is how many of the gone nodes have been counted, and domains how many they have emptied.
	seen    int
	domains int32
}

// countVacancies tells the counts of the pod that is being considered which of their domains no longer take part.
func (m *Mover) countVacancies() {
	fast, is := m.engine.(*fastEngine)
	if !is || fast.handedOver || len(fast.class.rules.spread) == 0 || m.departures == nil {
		return
	}
	for _, counts := range fast.search().rules.spreadCounts {
		v := m.vacancyOf(counts)
		counts.spread.vacant = v.domains

		leaving := m.departures.leaving
		isLast := counts.spread.covered[leaving] && v.nodes[counts.topology.domainOf[leaving]] == 1
		if isLast && (m.departures.hidden || !counts.group.covers(m.nodes[leaving].object)) {
			counts.spread.vacant++
		}
	}
}

func (m *Mover) vacancyOf(counts *domainCounts) *vacancy {
	covered := counts.spread.covered
	domainOf := counts.topology.domainOf
	v := m.vacancies[counts]
	if v == nil {
		v = &vacancy{nodes: make([]int32, counts.topology.size)}
		m.vacancies[counts] = v
		for node, takesPart := range covered {
			if takesPart {
				v.nodes[domainOf[node]]++
			}
		}
	}

	for _, node := range m.departures.gone[v.seen:] {
		if !covered[node] {
			continue
		}
		v.nodes[domainOf[node]]--
		if v.nodes[domainOf[node]] == 0 {
			v.domains++
		}
	}
	v.seen = len(m.departures.gone)
	return v
}
