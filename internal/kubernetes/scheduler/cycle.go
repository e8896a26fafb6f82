package scheduler

import (
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/names"
)

// cycle is a pod that has been through the PreFilter plugins.
type cycle struct {
	pod   *v1.Pod
	state fwk.CycleState
	// rejection holds for every node.
	rejection *Rejection
	// allowed may name the only nodes worth trying; elsewhere is the rejection for the others.
	allowed   *fwk.PreFilterResult
	elsewhere *Rejection
}

func (s *session) preFilter(pod *v1.Pod) *cycle {
	c := &cycle{pod: pod, state: framework.NewCycleState()}
	allowed, status, narrowedBy := s.runner.RunPreFilterPlugins(s.ctx, c.state, pod)
	c.allowed = allowed
	c.rejection = rejectionFrom(status)
	if !allowed.AllNodes() {
		c.elsewhere = rejectionBy(strings.Join(sets.List(narrowedBy), ", "))
	}
	return c
}

// preFilterAlone starts a cycle for the plugins that look at one node at a time.
// It leaves out the two that look across the cluster, and any others named.
func (s *session) preFilterAlone(pod *v1.Pod, without ...string) *cycle {
	s.alone = true
	c := s.preFilter(pod)
	s.alone = false
	c.state.GetSkipFilterPlugins().Insert(names.PodTopologySpread, names.InterPodAffinity).Insert(without...)
	return c
}

// excludes is PreFilter's objection to a node, or nil.
func (s *session) excludes(c *cycle, index int) *Rejection {
	if c.rejection == nil && !c.allowed.AllNodes() && !c.allowed.NodeNames.Has(s.nodeName(index)) {
		return c.elsewhere
	}
	return c.rejection
}

func (s *session) filter(c *cycle, index int) *Rejection {
	if rejection := s.excludes(c, index); rejection != nil {
		return rejection
	}
	return rejectionFrom(s.runner.RunFilterPlugins(s.ctx, c.state, c.pod, s.nodeInfo(index)))
}

// passes is filter without building a Rejection.
func (s *session) passes(c *cycle, index int) bool {
	return s.excludes(c, index) == nil && s.runner.RunFilterPlugins(s.ctx, c.state, c.pod, s.nodeInfo(index)).IsSuccess()
}
