package scheduler

import (
	"strconv"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	storagelisters "k8s.io/client-go/listers/storage/v1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodevolumelimits"
)

// csiNodes shows the plugins the cluster's CSINodes, and those of the copies of templates.
type csiNodes struct {
	fwk.CSINodeLister
	listers *listers
}

func newCSINodes(cluster storagelisters.CSINodeLister, listers *listers) csiNodes {
	return csiNodes{nodevolumelimits.NewCSIManager(cluster).CSINodes(), listers}
}

func (c csiNodes) CSINodes() fwk.CSINodeLister { return c }

// Get finds a copy by the index that ends its name. Its CSINode keeps the template's name, which no plugin reads.
func (c csiNodes) Get(name string) (*storagev1.CSINode, error) {
	s := c.listers.session
	if index, err := strconv.Atoi(name[strings.LastIndexByte(name, '-')+1:]); err == nil && index < len(s.nodes) {
		if template := s.nodes[index].template; template != nil && template.CSINode != nil && s.nodeName(index) == name {
			return template.CSINode, nil
		}
	}
	return c.CSINodeLister.Get(name)
}
