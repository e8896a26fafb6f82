package timeline

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
)

// Source is what a scenario holds beyond a decision's input.
type Source struct {
	// Workloads are those of the input. Their controllers have taken a first step, which left these Pods, BufferPods, Rollouts and NotCreated.
	Workloads  *controllers.Workloads
	Pods       []*v1.Pod
	BufferPods []*v1.Pod
	Rollouts   []controllers.Rollout
	NotCreated []controllers.NotCreated
	// AheadOfTurn are those of the Pods that an OrderedReady StatefulSet makes only later.
	AheadOfTurn []*v1.Pod

	Requests []*provisioning.Request
	// Queues may be nil.
	Queues *queueing.Admission
	// Autoscaler names the Cluster Autoscaler's own Deployment, if the cluster has it.
	Autoscaler types.NamespacedName
	// Borrowed is by node group.
	Borrowed map[string]decision.Borrowed
	Disruptions
	Evidence
}

// Disruptions happen to the nodes at the start.
type Disruptions struct {
	LoseNodes, Outage, Drain []labels.Selector
	// DrainAtOnce is how many of the nodes of Drain are under way at a time, or 0 for all.
	DrainAtOnce int
	// Replace has the names of more nodes to drain. Removed are those of them that go with their pool, and get no successor.
	Replace, Removed sets.Set[string]
	// OutOfStock and Suspended hold the ids of node groups that get no new node.
	OutOfStock, Suspended []string
}

// Setup is a Source, and what a trial alters in it. It has no exported part, since the library hands it out as its Workloads.
type Setup struct {
	source Source
	// detached means that the caller has added or removed pods, which the controllers would only undo.
	detached bool
	answers  []provisioning.Answer
	edit     func(*v1.Pod) *v1.Pod
	// deleted are pods that someone deletes at the start.
	deleted []types.NamespacedName
	// budgets, unless nil, take the place of the controllers' own.
	budgets []*policyv1.PodDisruptionBudget
}

// NewSetup is for the loader.
func NewSetup(source Source) Setup { return Setup{source: source} }

// Source is what the run's scenario holds beyond its Input. It is empty for an input that was not read from files.
func (h *History) Source() *Source { return &h.Setup.source }

// WithEdit passes each pending pod through a function, now and when it is made later, as an edit of its manifest would.
func WithEdit(s Setup, edit func(*v1.Pod) *v1.Pod) Setup {
	s.edit = edit
	return s
}

// WithDeleted has someone delete a pod when a run over time starts.
func WithDeleted(s Setup, pod types.NamespacedName) Setup {
	s.deleted = append(slices.Clip(s.deleted), pod)
	return s
}

// WithBudgets puts other PodDisruptionBudgets in the place of the source's. Nil leaves those.
func WithBudgets(s Setup, budgets []*policyv1.PodDisruptionBudget) Setup {
	s.budgets = budgets
	return s
}

// Budgets are the PodDisruptionBudgets in force.
func (s *Setup) Budgets() []*policyv1.PodDisruptionBudget {
	if s.budgets == nil && s.source.Workloads != nil {
		return s.source.Workloads.Budgets()
	}
	return s.budgets
}

// WithOneUnavailable lets the rollout of a Deployment, named namespace/name, do without one pod.
func WithOneUnavailable(s Setup, deployment string) Setup {
	s.source.Workloads = s.source.Workloads.WithOneUnavailable(deployment)
	return s
}

// WithDeclaredLabel has the cloud declare a label of a group, so that a restarted autoscaler still knows it.
func WithDeclaredLabel(s Setup, group, key string) Setup {
	borrowed, exists := s.source.Borrowed[group]
	if !exists {
		return s
	}
	borrowed.Labels = slices.DeleteFunc(slices.Clone(borrowed.Labels), func(label string) bool { return label == key })
	s.source.Borrowed = maps.Clone(s.source.Borrowed)
	s.source.Borrowed[group] = borrowed
	return s
}

func (s *Setup) checkAgainst(pods []*v1.Pod) {
	same := func(a, b *v1.Pod) bool { return a == b || kube.NameOf(a) == kube.NameOf(b) }
	if s.source.Workloads != nil && !slices.EqualFunc(s.source.Pods, pods, same) {
		s.source.Workloads = nil
		s.source.Rollouts = nil
		s.source.NotCreated = nil
		s.source.AheadOfTurn = nil
		s.detached = true
	}
}

// edited returns the list itself if there is no edit.
func (s *Setup) edited(pods []*v1.Pod) []*v1.Pod {
	if s.edit == nil {
		return pods
	}
	pods = slices.Clone(pods)
	for i, pod := range pods {
		if pod.Spec.NodeName == "" {
			pods[i] = s.edit(pod)
		}
	}
	return pods
}
