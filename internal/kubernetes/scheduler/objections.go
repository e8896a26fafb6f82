package scheduler

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

// Objections tries a pod on a new node of each template, and reports every plugin that objects, where
// Check stops at the first. It always asks the framework, so it is much slower.
func (s *Snapshot) Objections(ctx context.Context, pod *v1.Pod, templates []*Template) ([][]*Rejection, error) {
	// The plugins see every node. Forks of a fork that has built those views need not build them again.
	viewed := s.fork(0)
	for index := range viewed.nodes {
		viewed.nodeInfo(index)
	}
	objections := make([][]*Rejection, len(templates))
	for i, template := range templates {
		var err error
		objections[i], err = viewed.objections(ctx, pod, template)
		if err != nil {
			return nil, err
		}
	}
	return objections, nil
}

func (s *Snapshot) objections(ctx context.Context, pod *v1.Pod, template *Template) ([]*Rejection, error) {
	scratch := s.fork(0)
	node := scratch.addNode(s.cache.baseNodeOf(template))
	var objections []*Rejection
	err := scratch.run(ctx, func(session *session) {
		if len(pod.Spec.ResourceClaims) > 0 {
			session.allocateAllDeferred()
		}
		c := session.preFilter(pod)
		// PreFilter stops at an objection, so the pod is tried again without what caused it.
		for objection := session.excludes(c, node); objection != nil; objection = session.excludes(c, node) {
			if hasObjected(objections, objection.Plugin) {
				return
			}
			objections = append(objections, objection)
			pod = withoutFieldsReadBy(objection.Plugin, pod)
			c = session.preFilter(pod)
		}
		for _, objection := range objections {
			c.state.GetSkipFilterPlugins().Insert(objection.Plugin)
		}
		for objection := session.filter(c, node); objection != nil && !hasObjected(objections, objection.Plugin); objection = session.filter(c, node) {
			objections = append(objections, objection)
			c.state.GetSkipFilterPlugins().Insert(objection.Plugin)
		}
	})
	return objections, err
}

// Rejections has the first plugin's objection to a pod on each of the cluster's own nodes, or nil where it fits.
// Nodes that were added from a template are left out.
func (s *Snapshot) Rejections(ctx context.Context, pod *v1.Pod) ([]*Rejection, error) {
	scratch := s.fork(0)
	batch := scratch.batchesOf([]*equivalence.PodGroup{{Pods: []*v1.Pod{pod}}})[0]
	rejections := make([]*Rejection, s.ownNodes())
	return rejections, scratch.run(ctx, func(session *session) {
		session.consider(batch.class, batch.sample)
		for node := 0; node < len(rejections) && !session.stopped(); node++ {
			rejections[node] = session.rejection(node)
		}
	})
}

func hasObjected(objections []*Rejection, plugin string) bool {
	return slices.ContainsFunc(objections, func(objection *Rejection) bool { return objection.Plugin == plugin })
}

func withoutFieldsReadBy(plugin string, original *v1.Pod) *v1.Pod {
	pod := original.DeepCopy()
	switch plugin {
	case names.VolumeRestrictions, names.NodeVolumeLimits, names.VolumeBinding, names.VolumeZone:
		pod.Spec.Volumes = nil
	case names.DynamicResources:
		pod.Spec.ResourceClaims = nil
	case names.NodeAffinity:
		if pod.Spec.Affinity != nil {
			pod.Spec.Affinity.NodeAffinity = nil
		}
	}
	return pod
}
