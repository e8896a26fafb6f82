package timeline

import (
	"maps"
	"slices"

	policyv1 "k8s.io/api/policy/v1"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/autoscaler/provisioning"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/instances"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing"
)

// Source is what a scenario holds beyond a decision's input.
type Source struct {
	// Controllers have taken their first step, which left these Pods, BufferPods, Rollouts and NotCreated.
	Controllers *controllers.Workloads
	Pods        []*v1.Pod
	BufferPods  []*v1.Pod
	Rollouts    []controllers.Rollout
	NotCreated  []controllers.NotCreated
	// AheadOfTurn are those of the Pods that an OrderedReady StatefulSet makes only later.
	AheadOfTurn []*v1.Pod

	Requests []*provisioning.Request
	// Queues may be nil.
	Queues *queueing.Admission
	// Autoscaler is the Deployment that runs it, if that is in the cluster.
	Autoscaler types.NamespacedName
	// Borrowed is by node group.
	Borrowed map[string]decision.Borrowed
	Disruptions
	Evidence
}

// Mix is what the cloud may start in a group of several types. Price is that of its real node, or nil.
type Mix struct {
	Price      *instances.Price
	OtherTypes []instances.Alternative
}

// Evidence is what the input shows that plays no part in a run, and bears on its verdict.
type Evidence struct {
	Diagnostics diag.List
	// Mixes are by node group.
	Mixes map[string]Mix
	// Opaque objects are neither simulated nor harmless.
	Opaque []objects.Opaque
	// QueuedJobs compete for quota. They are named namespace/name.
	QueuedJobs []string
	// ReplicaFailures has the reason of that condition, by workload.
	ReplicaFailures map[string]string
	// SchedulerName is that of the profile in --scheduler-config, if one is given.
	SchedulerName string
	// Files are by node group.
	Files map[string]GroupFile
	// AssumedMinimums are the node groups whose minimum size the input does not give.
	AssumedMinimums []string
}

// GroupFile is what a cloud's file says of a node group's nodes, and its members may not show.
type GroupFile struct {
	Zones  []string
	Labels map[string]string
	// DroppedLabels are the keys that a change takes out of the file, and AddedTaints those that it puts in.
	DroppedLabels []string
	AddedTaints   []v1.Taint
}

// Disruptions happen to the nodes at the start.
type Disruptions struct {
	LoseNodes, Outage, Drain []labels.Selector
	// DrainAtOnce is how many of the nodes of Drain are under way at a time, or 0 for all.
	DrainAtOnce int
	// Replace has the names of more nodes to drain.
	Replace sets.Set[string]
	// OutOfStock and Suspended hold the ids of node groups that get no new node.
	OutOfStock, Suspended []string
}

// Workloads is a Source without an exported part, since the library hands it out.
type Workloads struct {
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

// NewWorkloads is for the loader.
func NewWorkloads(source Source) Workloads { return Workloads{source: source} }

// Source is what the run's scenario holds beyond its Input. It is empty for an input that was not read from files.
func (h *History) Source() *Source { return &h.Workloads.source }

// WithEdit passes each pending pod through a function, now and when it is made later, as an edit of its manifest would.
func WithEdit(w Workloads, edit func(*v1.Pod) *v1.Pod) Workloads {
	w.edit = edit
	return w
}

// WithDeleted has someone delete a pod when a run over time starts.
func WithDeleted(w Workloads, pod types.NamespacedName) Workloads {
	w.deleted = append(slices.Clip(w.deleted), pod)
	return w
}

// WithBudgets puts other PodDisruptionBudgets in the place of the source's. Nil leaves those.
func WithBudgets(w Workloads, budgets []*policyv1.PodDisruptionBudget) Workloads {
	w.budgets = budgets
	return w
}

// Budgets are the PodDisruptionBudgets in force.
func (w *Workloads) Budgets() []*policyv1.PodDisruptionBudget {
	if w.budgets == nil && w.source.Controllers != nil {
		return w.source.Controllers.Budgets()
	}
	return w.budgets
}

// WithOneUnavailable lets the rollout of a Deployment, named namespace/name, do without one pod.
func WithOneUnavailable(w Workloads, deployment string) Workloads {
	w.source.Controllers = w.source.Controllers.WithOneUnavailable(deployment)
	return w
}

// WithDeclaredLabel has the cloud declare a label of a group, so that a restarted autoscaler still knows it.
func WithDeclaredLabel(w Workloads, group, key string) Workloads {
	borrowed, exists := w.source.Borrowed[group]
	if !exists {
		return w
	}
	borrowed.Labels = slices.DeleteFunc(slices.Clone(borrowed.Labels), func(label string) bool { return label == key })
	w.source.Borrowed = maps.Clone(w.source.Borrowed)
	w.source.Borrowed[group] = borrowed
	return w
}

func (w *Workloads) checkAgainst(pods []*v1.Pod) {
	same := func(a, b *v1.Pod) bool { return a == b || kube.NameOf(a) == kube.NameOf(b) }
	if w.source.Controllers != nil && !slices.EqualFunc(w.source.Pods, pods, same) {
		w.source.Controllers = nil
		w.source.Rollouts = nil
		w.source.NotCreated = nil
		w.source.AheadOfTurn = nil
		w.detached = true
	}
}

// edited returns the list itself if there is no edit.
func (w *Workloads) edited(pods []*v1.Pod) []*v1.Pod {
	if w.edit == nil {
		return pods
	}
	pods = slices.Clone(pods)
	for i, pod := range pods {
		if pod.Spec.NodeName == "" {
			pods[i] = w.edit(pod)
		}
	}
	return pods
}
