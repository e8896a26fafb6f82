package scheduler

import (
	"context"
	"errors"
	"slices"

	v1 "k8s.io/api/core/v1"
	fwk "k8s.io/kube-scheduler/framework"
	schedutil "k8s.io/kubernetes/pkg/scheduler/util"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// ErrNeedsHost is how EstimateInHost declines: the answer depends on objects that only the host has.
var ErrNeedsHost = errors.New("this estimate depends on objects that only the host can list")

// HostRequest is a call to an autoscaler's estimator, in the scheduler's own types.
type HostRequest struct {
	// Nodes is the host's cluster snapshot. It is only read.
	Nodes fwk.NodeInfoLister
	// Template is a new node, with its DaemonSet pods.
	Template fwk.NodeInfo
	// Groups hold the pods, each group interchangeable within itself.
	Groups [][]*v1.Pod
	// MayAddNode is asked before each node, until it says no.
	MayAddNode func() bool
}

// EstimateInHost is Snapshot.Estimate for a running autoscaler. It returns how
// many nodes got a pod, and those pods in the order of their packing.
//
// It sees nodes and pods only. Where volumes, devices, namespace labels or a
// non-standard scheduler profile could matter, it returns ErrNeedsHost without
// having called MayAddNode, and the host should use its own estimator.
func (s *Scheduler) EstimateInHost(ctx context.Context, request HostRequest) (nodeCount int, packed []*v1.Pod, err error) {
	template := templateOf(request.Template)
	var groups []*equivalence.PodGroup
	var samples []*v1.Pod
	for _, pods := range request.Groups {
		if len(pods) > 0 {
			groups = append(groups, &equivalence.PodGroup{Pods: pods})
			samples = append(samples, pods[0])
		}
	}
	existing, err := nodesThatMatter(request.Nodes, samples)
	if err != nil {
		return 0, nil, err
	}
	templates := []*Template{template}
	if !s.standard || clusterNeedsHost(templates, existing) || slices.ContainsFunc(samples, func(pod *v1.Pod) bool { return needsHost(pod, templates) }) {
		return 0, nil, ErrNeedsHost
	}
	cache := s.hostCache(existing)
	cache.unmeasured = slices.ContainsFunc(samples, spreadsOverHosts) // No other pods are ever packed on an existing node.
	estimate, err := cache.Snapshot(nil).Estimate(ctx, template, groups, request.MayAddNode)
	if err != nil {
		return 0, nil, err
	}
	count := 0
	for _, packing := range estimate.Groups {
		count += len(packing.Nodes)
	}
	packed = make([]*v1.Pod, 0, count)
	for _, i := range estimate.order {
		packed = append(packed, groups[i].Pods[:len(estimate.Groups[i].Nodes)]...)
	}
	return estimate.NodeCount, packed, nil
}

// CheckInHost is Snapshot.Check for a running autoscaler. It returns, for each pod, the objection on a
// new node of each template, or nil where it fits. A pod's whole row is nil where EstimateInHost would decline.
func (s *Scheduler) CheckInHost(ctx context.Context, nodes fwk.NodeInfoLister, templates []fwk.NodeInfo, pods []*v1.Pod) ([][]*Rejection, error) {
	rows := make([][]*Rejection, len(pods))
	own := make([]*Template, len(templates))
	for i, template := range templates {
		own[i] = templateOf(template)
	}
	existing, err := nodesThatMatter(nodes, pods)
	if err != nil || !s.standard || clusterNeedsHost(own, existing) {
		return rows, err
	}
	groups := make([]*equivalence.PodGroup, len(pods))
	for i, pod := range pods {
		groups[i] = (&equivalence.PodGroup{})
		if !needsHost(pod, own) {
			groups[i].Pods = []*v1.Pod{pod}
			rows[i] = make([]*Rejection, len(templates))
		}
	}
	snapshot := s.hostCache(existing).Snapshot(nil)
	for j, template := range own {
		rejections, err := snapshot.Check(ctx, template, groups)
		if err != nil {
			return nil, err
		}
		for i, rejection := range rejections {
			if rejection != nil {
				rows[i][j] = rejection
			}
		}
	}
	return rows, nil
}

// hostCache leaves the nodes with no free resources, unless the caller marks them as unmeasured.
func (s *Scheduler) hostCache(existing []*baseNode) *Cache {
	c := s.emptyCache(cluster.New(kube.Cluster{}), CacheOptions{})
	c.existing = existing
	c.nodesByName = make(map[string]*baseNode, len(existing))
	for _, n := range existing {
		c.nodesByName[n.object.Name] = n
		for _, pod := range n.pods {
			c.groups.addTermsOf(pod, n)
		}
	}
	return c
}

func templateOf(info fwk.NodeInfo) *Template {
	return &Template{Node: info.Node(), Pods: podsOf(info.GetPods())}
}

// nodesThatMatter keeps a small estimate from paying for a large cluster:
// pods with no affinity or spread are affected only by others' anti-affinity.
func nodesThatMatter(nodes fwk.NodeInfoLister, samples []*v1.Pod) ([]*baseNode, error) {
	if slices.ContainsFunc(samples, func(pod *v1.Pod) bool { return kube.HasHardSpread(&pod.Spec) || len(requiredTerms(pod)) > 0 }) {
		return hostNodes(nodes.List, fwk.NodeInfo.GetPods)
	}
	return hostNodes(nodes.HavePodsWithRequiredAntiAffinityList, fwk.NodeInfo.GetPodsWithRequiredAntiAffinity)
}

func hostNodes(list func() ([]fwk.NodeInfo, error), podsOn func(fwk.NodeInfo) []fwk.PodInfo) ([]*baseNode, error) {
	infos, err := list()
	existing := make([]*baseNode, len(infos))
	for i, info := range infos {
		existing[i] = &baseNode{object: info.Node(), pods: podsOf(podsOn(info))}
	}
	return existing, err
}

func clusterNeedsHost(templates []*Template, existing []*baseNode) bool {
	antiAffinityByNamespace := func(pod *v1.Pod) bool {
		return slices.ContainsFunc(kube.RequiredAntiAffinity(&pod.Spec), selectsNamespaces)
	}
	return slices.ContainsFunc(templates, func(t *Template) bool { return slices.ContainsFunc(t.Pods, antiAffinityByNamespace) }) ||
		slices.ContainsFunc(existing, func(n *baseNode) bool { return slices.ContainsFunc(n.pods, antiAffinityByNamespace) })
}

func needsHost(pod *v1.Pod, templates []*Template) bool {
	return len(pod.Spec.ResourceClaims) > 0 || kube.HasSchedulingVolume(&pod.Spec) ||
		slices.ContainsFunc(requiredTerms(pod), selectsNamespaces) || mayUseDevices(pod, templates)
}

// mayUseDevices reports whether a DeviceClass could stand in for an extended resource, on a node that lacks it.
func mayUseDevices(pod *v1.Pod, templates []*Template) bool {
	for name := range kube.Requests(pod) {
		lacks := func(t *Template) bool { offered := t.Node.Status.Allocatable[name]; return offered.IsZero() }
		if schedutil.IsDRAExtendedResourceName(name) && (slices.ContainsFunc(templates, lacks) || spreadsOverHosts(pod)) {
			return true
		}
	}
	return false
}

func requiredTerms(pod *v1.Pod) []v1.PodAffinityTerm {
	return slices.Concat(kube.RequiredAffinity(&pod.Spec), kube.RequiredAntiAffinity(&pod.Spec))
}

func selectsNamespaces(term v1.PodAffinityTerm) bool { return term.NamespaceSelector.Size() > 0 }

func podsOf(infos []fwk.PodInfo) []*v1.Pod {
	pods := make([]*v1.Pod, len(infos))
	for i, info := range infos {
		pods[i] = info.GetPod()
	}
	return pods
}
