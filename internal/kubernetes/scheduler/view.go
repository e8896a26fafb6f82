package scheduler

import (
	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

// nodeView is a node as the scheduler's plugins see it. Most nodes of a fast run never need one.
type nodeView struct {
	info *framework.NodeInfo
	// devices is set for a copy of a template.
	devices nodeDevices
	// applied is the newest placement that info holds.
	applied int32
	// owner alone may write to info; any other snapshot copies it first.
	owner *Snapshot
}

func (s *Snapshot) nodeName(index int) string {
	n := &s.nodes[index]
	switch {
	case n.template == nil:
		return n.object.Name
	case n.view != nil:
		return n.view.info.Node().Name
	default:
		return n.template.copyName(index)
	}
}

// indexOf is -1 for an unknown name.
func (s *session) indexOf(nodeName string) int {
	if s.indexes == nil {
		s.indexes = make(map[string]int, len(s.nodes))
	}
	for ; s.indexesSeen < len(s.nodes); s.indexesSeen++ {
		s.indexes[s.nodeName(s.indexesSeen)] = s.indexesSeen
	}
	if index, exists := s.indexes[nodeName]; exists {
		return index
	}
	return -1
}

// viewOf may lag behind the node's placements; nodeInfo does not.
func (s *Snapshot) viewOf(index int) *nodeView {
	n := &s.nodes[index]
	switch {
	case n.view != nil:
	case n.template == nil:
		n.view = &nodeView{info: n.info.get()}
	default:
		name := n.template.copyName(index)
		n.view = &nodeView{info: s.cache.newNodeInfo(n.template.node(name), n.template.pods(name)), devices: n.template.devices(name), owner: s}
	}
	return n.view
}

func (s *Snapshot) nodeInfo(index int) *framework.NodeInfo {
	n := &s.nodes[index]
	view := s.viewOf(index)
	if view.applied == n.newest {
		return view.info
	}
	if view.owner != s {
		view = &nodeView{info: view.info.SnapshotConcrete(), devices: view.devices, applied: view.applied, owner: s}
		n.view = view
	}
	for _, pod := range s.placedSince(index, view.applied) {
		view.info.AddPodInfo(s.cache.newPodInfo(pod))
	}
	view.applied = n.newest
	return view.info
}

// nodeInfos is the whole cluster, brought up to date with what has changed since the last call.
func (s *session) nodeInfos() []fwk.NodeInfo {
	if s.alone {
		return nil
	}
	if s.departures != nil {
		return s.presentInfos()
	}
	return s.allInfos()
}

// forgetInfos is for a snapshot whose nodes change in place.
func (s *session) forgetInfos() {
	s.infos = s.infos[:0]
	s.infosSeen = progress{}
}

func (s *session) allInfos() []fwk.NodeInfo {
	if s.infosSeen == s.progress() {
		return s.infos // Score plugins ask from several goroutines, so this path must not write.
	}
	for index := s.infosSeen.nodes; index < len(s.nodes); index++ {
		if !s.nodes[index].isGap() {
			s.infos = append(s.infos, s.nodeInfo(index))
		}
	}
	for _, placed := range s.placements[s.infosSeen.placements:] {
		s.infos[placed.node] = s.nodeInfo(int(placed.node))
	}
	s.infosSeen = s.progress()
	return s.infos
}

func (s *session) volumeInUse(key string) bool {
	if s.volumes == nil {
		s.volumes = map[string]int{}
	}
	for _, added := range s.nodes[max(s.volumesSeen.nodes, s.ownNodes()):] {
		for _, pod := range added.pods {
			countVolumes(s.volumes, pod, 1)
		}
	}
	for _, placed := range s.placements[s.volumesSeen.placements:] {
		if placed.class.removal {
			countVolumes(s.volumes, placed.pod, -1)
		} else {
			countVolumes(s.volumes, placed.pod, 1)
		}
	}
	s.volumesSeen = s.progress()
	return s.volumes[key]+s.cache.pods.usersOf(key) > 0
}

func countVolumes(inUse map[string]int, pod *v1.Pod, change int) {
	for claim := range namedVolumeClaims(pod) {
		inUse[claim] += change
	}
}
