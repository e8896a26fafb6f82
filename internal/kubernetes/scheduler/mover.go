package scheduler

import (
	"cmp"
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
)

// Mover takes nodes out of a copy of a snapshot, one after another, and moves their pods as the autoscaler does
// when it plans a scale-down: each to the next node that takes it, with no scoring, preemption or backtracking.
type Mover struct {
	*session
	// closed says, for each of the cluster's own nodes, that it takes no pod.
	closed    []bool
	vacancies map[*spreadDomains]vacancy
	// scratch saves a copy of each pod that is only looked up.
	scratch v1.Pod
	// leaving are the pods that the last call of Vacate took off its node.
	leaving []*Resident
}

// Stranding is why a node's pods cannot all move.
type Stranding struct {
	// Resident is the first that found no node.
	Resident *Resident
	// Rejections has one for each node that it tried, if they were asked for.
	Rejections []*Rejection
}

// Move lends a Mover. Nodes are numbered as by Schedule, and only the cluster's own take part.
// A Cache has one Mover at a time.
// pods is about how many will leave their nodes.
func (s *Snapshot) Move(ctx context.Context, pods int, work func(*Mover)) error {
	m := &Mover{closed: make([]bool, s.ownNodes()), vacancies: map[*spreadDomains]vacancy{}}
	for node := range m.closed {
		m.closed[node] = s.nodes[node].isCordoned()
	}
	scratch := s.fork(2 * pods)
	defer scratch.release()
	return scratch.run(ctx, func(session *session) {
		m.session = session
		work(m)
	})
}

// Close keeps pods from moving to a node.
func (m *Mover) Close(node int) { m.closed[node] = true }

// Stopped reports whether Move is bound to fail, so that more work is of no use.
func (m *Mover) Stopped() bool { return m.stopped() }

// Vacate takes a node away, and gives each of the moving pods a Destination. The staying pods are all its others.
// If one finds no place, everything is left as it was. With explain, the Stranding has its Rejections.
func (m *Mover) Vacate(node int, moving, staying []*Resident, explain bool) *Stranding {
	before := m.remember(node, moving)
	m.leaving = append(m.leaving[:0], moving...)
	if m.cache.Release.Has(releases.CandidatesLeaveFirst) {
		m.leaving = append(m.leaving, staying...)
	}
	m.closed[node] = true
	m.takeOff(node, m.leaving)
	m.beginDeparture(node, m.leaving)

	placed, stranded := m.placeAll(moving)
	if stranded == nil {
		m.endDeparture(node)
		return nil
	}

	stranding := &Stranding{Resident: stranded}
	if explain {
		stranding.Rejections = m.rejections()
	}
	m.undo(before, m.leaving, placed)
	return stranding
}

// placeAll goes by priority. Within one, the pods whose last destination still fits come first.
func (m *Mover) placeAll(moving []*Resident) (placed []*Resident, stranded *Resident) {
	m.read(moving)
	rank := func(*Resident) int32 { return 0 }
	if m.cache.Release.Has(releases.MovesByPriority) {
		rank = func(r *Resident) int32 { return r.priority }
	}
	higherFirst := func(a, b *Resident) int { return cmp.Compare(rank(b), rank(a)) }
	if !slices.IsSortedFunc(moving, higherFirst) {
		moving = slices.SortedStableFunc(slices.Values(moving), higherFirst)
	}

	placed = make([]*Resident, 0, len(moving))
	var searching []*Resident
	for i, r := range moving {
		if m.placeAsBefore(r) {
			placed = append(placed, r)
		} else {
			searching = append(searching, r)
		}
		if i+1 < len(moving) && rank(moving[i+1]) == rank(r) {
			continue
		}
		for _, r := range searching {
			if !m.placeOnNextNode(r) {
				return placed, r
			}
			placed = append(placed, r)
		}
		searching = nil
	}
	return placed, nil
}

func (m *Mover) placeAsBefore(r *Resident) bool {
	if r.lastNode == nil {
		return false
	}
	node := r.lastNode.index
	if node == absent || m.closed[node] {
		return false
	}
	m.considerResident(r)
	return m.placeIfItFits(r, node)
}

func (m *Mover) placeOnNextNode(r *Resident) bool {
	m.considerResident(r)
	node := m.cursor
	for range m.closed {
		node++
		if node >= len(m.closed) {
			node = 0
		}
		if !m.closed[node] && m.placeIfItFits(r, node) {
			m.cursor = node
			return true
		}
	}
	return false
}

func (m *Mover) considerResident(r *Resident) {
	m.consider(r.class, r.moved)
	m.countVacancies()
}

func (m *Mover) placeIfItFits(r *Resident, node int) bool {
	if m.isPlainlyUnfit(r.class, node) || !m.fits(node) {
		return false
	}
	m.place(node)
	r.Destination = node
	r.lastNode = m.start.nodes[node]
	return true
}

// isPlainlyUnfit spares the engine most of the nodes that a search passes.
func (m *Mover) isPlainlyUnfit(c *class, node int) bool {
	return !c.opaque && (!m.free.has(node, c.needs) || !m.nodes[node].shape.labels.mayHave(c.constraints.requiredBits))
}

// rejections are those of the pod that was last considered.
func (m *Mover) rejections() []*Rejection {
	var rejections []*Rejection
	for node, closed := range m.closed {
		if !closed {
			rejections = append(rejections, m.rejection(node))
		}
	}
	return rejections
}

// checkpoint is what undo needs.
type checkpoint struct {
	node   int
	base   *baseNode
	pods   []*v1.Pod
	closed bool
	cursor int
	// devices is nil if no claim can change.
	devices *deviceAllocations
}

func (m *Mover) remember(node int, moving []*Resident) checkpoint {
	n := &m.nodes[node]
	before := checkpoint{node: node, base: n.baseNode, pods: m.PodsOn(node), closed: m.closed[node], cursor: m.cursor}
	if len(moving) > 0 && len(m.cache.devices.slicesByNode) > 0 {
		before.devices = new(m.devices.clone())
	}
	return before
}

// takeOff leaves the node's free resources as they are, since no pod goes there.
func (m *Mover) takeOff(node int, leaving []*Resident) {
	for _, r := range leaving {
		m.addPod(m.removalOf(r), r.Pod, node)
	}
	m.releaseDevices(leaving)
}

func (m *Mover) undo(before checkpoint, leaving, placed []*Resident) {
	for _, r := range placed {
		m.removePod(m.classOfBound(r.moved), r.Destination)
	}
	for _, r := range leaving {
		back := *r.removal
		back.removal = false
		m.addPod(&back, r.Pod, before.node)
	}
	m.resetNode(before.node, before.base.object, before.pods)
	m.cancelDeparture(before.node)
	m.closed[before.node] = before.closed
	m.cursor = before.cursor
	if before.devices != nil {
		m.devices = *before.devices
	}
}

func (m *Mover) classOfBound(pod *v1.Pod) *class {
	m.cache.mu.Lock()
	defer m.cache.mu.Unlock()
	return m.cache.classOfBound(pod)
}
