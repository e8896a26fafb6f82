package kueue_test

import (
	"encoding/json"
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/utils/ptr"
	api "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

var seeds = flag.Uint64("seeds", 3000, "how many random sets of queues to try")

const workloadsPerSeed = 60

// verdict is what the two must agree on. It is empty for NoFit.
type verdict struct {
	Outcome     quota.Outcome
	BorrowLevel int
	Count       int32
	Victims     int
	Usage       map[quota.Pair]int64
}

// Each seed sends Workloads to random queues, one at a time. Those that fit stay, so that the later ones meet real usage.
func TestFlavorAssignmentAgreesWithKueue(t *testing.T) {
	seen := map[string]int{}
	for seed := range *seeds {
		w := newWorld(seed)
		theirs := newUpstream(t, w)
		ours := newQueues(t, w)
		for i := range workloadsPerSeed {
			queue := pick(w, w.queues...).Name
			wl := w.workload(i)
			proposed := theirs.propose(queue, wl)
			want := proposed.verdict(queue)
			require.Equal(t, want, assign(ours[queue], wl), "seed %d, workload %d in %s", seed, i, queue)
			count(seen, want, wl)
			if proposed.mode() != proposed.RepresentativeMode() {
				seen["summed up as Fit by Kueue"]++
			}

			if at := epoch.Add(time.Duration(i) * time.Minute); want.Outcome == quota.Fit {
				theirs.reserve(queue, wl, proposed, at)
				ours[queue].Reserve(quota.Reservation{Priority: *wl.Spec.Priority, Created: wl.CreationTimestamp.Time, Reserved: at, Usage: want.Usage})
			}
		}
	}
	t.Logf("agreed on %d assignments: %v", *seeds*workloadsPerSeed, seen)
	for _, kind := range []string{"NoFit", "NoVictims", "Preempt", "Reclaim", "Fit", "borrowing", "borrowing from higher up", "partial"} {
		assert.Positive(t, seen[kind], "the generator never produced the case %q", kind)
	}
}

func count(seen map[string]int, v verdict, wl *api.Workload) {
	seen[[]string{"NoFit", "NoVictims", "Preempt", "Reclaim", "Fit"}[v.Outcome]]++
	for kind, is := range map[string]bool{
		"borrowing": v.BorrowLevel > 0, "borrowing from higher up": v.BorrowLevel > 1, "partial": v.Count > 0 && v.Count < wl.Spec.PodSets[0].Count,
	} {
		if is {
			seen[kind]++
		}
	}
}

func newQueues(t *testing.T, w *world) map[string]*quota.Queue {
	flavors := map[string]*kueue.ResourceFlavor{}
	for _, flavor := range reread[kueue.ResourceFlavor](t, w.flavors) {
		flavors[flavor.Name] = flavor
	}
	return quota.NewQueues(reread[kueue.ClusterQueue](t, w.queues), reread[kueue.Cohort](t, w.cohorts), flavors)
}

// reread passes Kueue's objects through JSON, which tests our types' field names too.
func reread[T any](t *testing.T, list any) (ours []*T) {
	text, err := json.Marshal(list)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &ours))
	return ours
}

func assign(queue *quota.Queue, wl *api.Workload) verdict {
	set := &wl.Spec.PodSets[0]
	a := queue.Assign(&quota.Workload{
		Priority: *wl.Spec.Priority, Created: wl.CreationTimestamp.Time, Count: set.Count, MinCount: ptr.Deref(set.MinCount, 0),
		Requests: set.Template.Spec.Containers[0].Resources.Requests, Pod: &set.Template.Spec,
	})
	if a.Outcome == quota.NoFit {
		return verdict{}
	}
	v := verdict{Outcome: a.Outcome, BorrowLevel: a.BorrowLevel, Count: a.Count, Victims: a.Victims, Usage: map[quota.Pair]int64{}}
	for d := range a.Demands() {
		v.Usage[d.Pair] = d.Amount
	}
	return v
}
