// Package evidence lets the command question a simulation after it has ended,
// without those questions becoming part of the library's API. As with
// net/http/httptrace, the interest travels in the context.
package evidence

import (
	"context"
	"sync"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/obstacle"
	"github.com/scaleupsim/scaleupsim/simulator"
)

// Witness remembers one simulation, and does no work until it is asked.
// Pods go by namespace/name, and node groups by id.
type Witness interface {
	// AddDetails writes every detail into the simulation's result.
	AddDetails(ctx context.Context) error
	// AddFixes writes fixes into it.
	AddFixes(ctx context.Context, search Search) error

	// Behind has, by group, the facts behind some rejections or skips of the result.
	Behind(pod string, rejections map[string]*simulator.Rejection) map[string][]obstacle.Obstacle
	// WhyDeferred has the facts behind a deferral.
	WhyDeferred(pod, reason string) string
	// Chances has every obstacle between a pod and each group, the nearest miss first.
	Chances(ctx context.Context, pod string) ([]Chance, error)
	// Glance is quicker for many pods: it stops at the first plugin that objects, and keeps the groups' order.
	Glance(ctx context.Context, pods []string) ([][]Chance, error)
	// Homes lists the nodes that took pending pods, and all the nodes that are added.
	Homes(ctx context.Context) ([]Home, error)

	// NewNode is nil for a group without a template.
	NewNode(group string) *obstacle.NewNode
	// Restraints are all that kept a group from growing in the last loop.
	Restraints(group string) []obstacle.Obstacle
	// Likeness compares a group with each of the others, as balancing would in the first loop.
	Likeness(group string) []Likeness
}

// Search narrows the search for fixes.
type Search struct {
	// Focus, if set, makes it look harder, and only at the entries that hold such a pod.
	Focus func(pod string) bool
	// Pinned holds the workloads whose nodeSelector is not their owner's to change, because a queue writes it.
	Pinned map[string]bool
}

// Chance is what stands between a pod and a new node of one group.
type Chance struct {
	NodeGroup string `json:"nodeGroup"`
	// Fits means that the scheduler has no objection. The group may be skipped all the same.
	Fits      bool                `json:"fits"`
	Obstacles []obstacle.Obstacle `json:"obstacles"`
}

// Home is a node, and the pending pods that it took.
type Home struct {
	// Node is empty unless it exists. NodeGroup is empty if it does.
	Node, NodeGroup string
	// Added tells a node of this scale-up from one that was already on its way.
	Added bool
	Pods  []*v1.Pod
}

// Likeness is whether another group could share a scale-up.
type Likeness struct {
	NodeGroup string `json:"nodeGroup"`
	// Differences is empty if it could.
	Differences []string `json:"differences"`
	// LabelsOnly means that labels alone keep it from that.
	LabelsOnly bool `json:"-"`
}

// Recorder keeps the witness of the latest simulation under a context.
type Recorder struct {
	mu     sync.Mutex
	latest Witness
}

type key struct{}

// Record returns a context under which simulations leave their witness.
func Record(ctx context.Context) (context.Context, *Recorder) {
	recorder := &Recorder{}
	return context.WithValue(ctx, key{}, recorder), recorder
}

// Leave hands over a witness, if anyone is recording.
func Leave(ctx context.Context, witness Witness) {
	if recorder, recording := ctx.Value(key{}).(*Recorder); recording {
		recorder.mu.Lock()
		defer recorder.mu.Unlock()
		recorder.latest = witness
	}
}

// Latest is nil if nothing was simulated.
func (r *Recorder) Latest() Witness {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}
