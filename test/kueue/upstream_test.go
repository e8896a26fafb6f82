package kueue_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	api "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	cache "sigs.k8s.io/kueue/pkg/cache/scheduler"
	"sigs.k8s.io/kueue/pkg/scheduler/flavorassigner"
	"sigs.k8s.io/kueue/pkg/scheduler/preemption"
	"sigs.k8s.io/kueue/pkg/workload"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

// upstream is the real Kueue's cache, flavor assigner and preemptor.
type upstream struct {
	snapshot  *cache.Snapshot
	preemptor *preemption.Preemptor
}

// emptyCluster is all the API server that the cache needs: it only lists.
type emptyCluster struct{ client.Client }

func (emptyCluster) List(context.Context, client.ObjectList, ...client.ListOption) error { return nil }

func newUpstream(t *testing.T, w *world) upstream {
	ctx := logr.NewContext(t.Context(), logr.Discard())
	c := cache.New(emptyCluster{})
	for _, flavor := range w.flavors {
		c.AddOrUpdateResourceFlavor(logr.Discard(), flavor)
	}
	for _, cohort := range w.cohorts {
		require.NoError(t, c.AddOrUpdateCohort(cohort))
	}
	for _, queue := range w.queues {
		require.NoError(t, c.AddClusterQueue(ctx, queue))
	}
	snapshot, err := c.Snapshot(ctx)
	require.NoError(t, err)
	return upstream{snapshot, preemption.New(nil, workload.Ordering{}, nil, nil, false, clock.RealClock{}, nil, nil, nil)}
}

type proposal struct {
	flavorassigner.Assignment
	victims []*preemption.Target
}

// mode is that of the worst resource. Kueue's own summary differs in one case: under PreemptionOverBorrowing
// it says Fit if a resource that borrows fits, although another needs preemption. Its scheduler then finds
// that the Workload does not fit, and admits nothing.
func (p proposal) mode() flavorassigner.FlavorAssignmentMode {
	mode := p.RepresentativeMode()
	for _, assigned := range p.PodSets[0].Flavors {
		mode = min(mode, assigned.Mode)
	}
	return mode
}

// propose calls Kueue's parts as its scheduler does.
func (u upstream) propose(queue string, wl *api.Workload) proposal {
	info := workload.NewInfo(wl)
	info.ClusterQueue = api.ClusterQueueReference(queue)
	oracle := preemption.NewOracle(u.preemptor, u.snapshot)
	assigner := flavorassigner.New(info, u.snapshot.ClusterQueue(info.ClusterQueue), u.snapshot.ResourceFlavors, false, oracle, nil)
	try := func(counts []int32) (proposal, bool) {
		p := proposal{Assignment: assigner.Assign(logr.Discard(), counts)}
		if p.mode() == flavorassigner.Preempt {
			p.victims = u.preemptor.GetTargets(logr.Discard(), *info, p.Assignment, u.snapshot)
		}
		return p, p.mode() == flavorassigner.Fit || len(p.victims) > 0
	}
	whole, works := try(nil)
	if !works && info.CanBePartiallyAdmitted() {
		if fewer, found := flavorassigner.NewPodSetReducer(wl.Spec.PodSets, try).Search(); found {
			return fewer
		}
	}
	return whole
}

func (p proposal) verdict(queue string) verdict {
	v := verdict{Outcome: quota.Reclaim, BorrowLevel: p.Borrowing, Count: p.PodSets[0].Count, Victims: len(p.victims), Usage: map[quota.Pair]int64{}}
	switch {
	case p.mode() == flavorassigner.NoFit:
		return verdict{}
	case p.mode() == flavorassigner.Fit:
		v.Outcome = quota.Fit
	case len(p.victims) == 0:
		v.Outcome = quota.NoVictims
	case slices.ContainsFunc(p.victims, func(victim *preemption.Target) bool { return string(victim.WorkloadInfo.ClusterQueue) == queue }):
		v.Outcome = quota.Preempt
	}
	for pair, amount := range p.Usage.Quota {
		v.Usage[quota.Pair{Flavor: string(pair.Flavor), Resource: pair.Resource}] = amount
	}
	return v
}

func (u upstream) reserve(queue string, wl *api.Workload, p proposal, at time.Time) {
	wl.Status.Admission = &api.Admission{ClusterQueue: api.ClusterQueueReference(queue), PodSetAssignments: p.ToAPI()}
	wl.Status.Conditions = []metav1.Condition{{Type: api.WorkloadQuotaReserved, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(at)}}
	u.snapshot.AddWorkload(workload.NewInfo(wl))
}
