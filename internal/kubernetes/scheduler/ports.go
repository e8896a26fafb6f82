package scheduler

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
)

// hostPorts are those of one pod.
type hostPorts struct {
	list []v1.ContainerPort
	used fwk.HostPortInfo
}

func newHostPorts(list []v1.ContainerPort) hostPorts {
	if len(list) == 0 {
		return hostPorts{}
	}
	ports := hostPorts{list, fwk.HostPortInfo{}}
	for _, port := range list {
		ports.used.Add(port.HostIP, string(port.Protocol), port.HostPort)
	}
	return ports
}

func (p *hostPorts) conflictWith(other *hostPorts) bool {
	for i := range p.list {
		port := &p.list[i]
		if slices.ContainsFunc(other.list, func(taken v1.ContainerPort) bool { return taken.HostPort == port.HostPort }) &&
			other.used.CheckConflict(port.HostIP, string(port.Protocol), port.HostPort) {
			return true
		}
	}
	return false
}

// portsFree is NodePorts for a copy of a template, where every pod has a class. It needs no view of the node.
func (s *Snapshot) portsFree(c *class, index int) bool {
	n := &s.nodes[index]
	for at := n.newest; at > 0; at = s.placements[at-1].previous {
		if c.ports.conflictWith(&s.placements[at-1].class.ports) {
			return false
		}
	}
	return !slices.ContainsFunc(n.podClasses, func(other *class) bool { return c.ports.conflictWith(&other.ports) })
}
