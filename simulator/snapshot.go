package simulator

import (
	"context"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/equivalence"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
	"github.com/scaleupsim/scaleupsim/internal/mirror"
)

// Snapshot is a cluster to try new nodes in. Its methods leave it as it is, and may run concurrently.
type Snapshot scheduler.Snapshot

// NewSnapshot holds the cluster's nodes and the pods that occupy them; pending pods are left out.
func (s *Scheduler) NewSnapshot(ctx context.Context, cluster Cluster, engine Engine) (*Snapshot, error) {
	snapshot, err := s.inner().NewSnapshot(ctx, kube.Cluster(cluster), scheduler.Engine(engine))
	return (*Snapshot)(snapshot), err
}

// Check tries one pod of each group on a new node, and returns the
// scheduler's objection for each group, or nil where the pod fits.
func (s *Snapshot) Check(ctx context.Context, template *Template, groups []*equivalence.PodGroup) ([]*Rejection, error) {
	return s.inner().Check(ctx, (*scheduler.Template)(template), groups)
}

// Objections tries a pod on a new node of each template, and reports every plugin that objects, where
// Check stops at the first. It always asks the framework, so it is much slower.
func (s *Snapshot) Objections(ctx context.Context, pod *v1.Pod, templates []*Template) ([][]*Rejection, error) {
	return s.inner().Objections(ctx, pod, mirror.As[[]*scheduler.Template](templates))
}

// Estimate packs pods onto new copies of a template, as the Cluster Autoscaler's
// binpacking estimator does. mayAddNode is asked once for each node, until it says no.
// A small estimate is packed several times for the typical answer, so it may ask for a node that the answer lacks.
func (s *Snapshot) Estimate(ctx context.Context, template *Template, groups []*equivalence.PodGroup, mayAddNode func() bool) (*Estimate, error) {
	estimate, err := s.inner().Estimate(ctx, (*scheduler.Template)(template), groups, mayAddNode)
	return mirror.As[*Estimate](estimate), err
}

func (s *Snapshot) inner() *scheduler.Snapshot { return (*scheduler.Snapshot)(s) }

// UpTo allows an Estimate that many nodes.
func UpTo(nodes int) func() bool { return scheduler.UpTo(nodes) }

// Estimate is how some pods pack onto new nodes of one template.
type Estimate struct {
	// NodeCount is how many nodes got a pod.
	NodeCount int
	// Groups has an entry for each group given, in that order.
	Groups []Packing
}

// Packing is what became of one PodGroup in an Estimate.
type Packing struct {
	// Nodes has the node of each of the group's leading pods; the rest were left out.
	// Nodes are numbered from 0 in the order in which they got their first pod.
	Nodes []int
	// Limited means that the rest were left out because no more nodes were allowed.
	Limited bool
}
