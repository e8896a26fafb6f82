package obstacle

import (
	"cmp"
	"fmt"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func (p *Pod) ports(node *NewNode) []Obstacle {
	var found []Obstacle
	for _, resident := range node.Pods {
		held := fwk.HostPortInfo{}
		for _, port := range schedutil.GetHostPorts(resident) {
			held.Add(port.HostIP, string(port.Protocol), port.HostPort)
		}
		for _, port := range schedutil.GetHostPorts(p.Pod) {
			if !held.CheckConflict(port.HostIP, string(port.Protocol), port.HostPort) {
				continue
			}
			name := fmt.Sprintf("host port %d/%s", port.HostPort, cmp.Or(port.Protocol, v1.ProtocolTCP))
			found = append(found, Obstacle{
				Detail: fmt.Sprintf("needs %s, which %s holds on every new node", name, residentName(resident)), Distance: ordinary,
				remedies: func() []Remedy { return []Remedy{freeing(name, port)} },
			})
		}
	}
	return found
}

func freeing(name string, taken v1.ContainerPort) Remedy {
	return Remedy{Text: "stop using " + name, Pod: func(pod *v1.Pod) {
		for container := range kube.Containers(&pod.Spec) {
			for i, port := range container.Ports {
				if port.HostPort == taken.HostPort && port.Protocol == taken.Protocol {
					container.Ports[i].HostPort = 0
				}
			}
		}
	}}
}
