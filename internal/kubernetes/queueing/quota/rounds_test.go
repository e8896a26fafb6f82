package quota_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/quota"
)

const gpu = "nvidia.com/gpu"

func gpus(count int64) *resource.Quantity { return resource.NewQuantity(count, resource.DecimalSI) }

func clusterQueue(name string, nominal int64) *kueue.ClusterQueue {
	queue := &kueue.ClusterQueue{Spec: kueue.ClusterQueueSpec{CohortName: "all", ResourceGroups: []kueue.ResourceGroup{{
		CoveredResources: []v1.ResourceName{gpu},
		Flavors:          []kueue.FlavorQuotas{{Name: "one", Resources: []kueue.ResourceQuota{{Name: gpu, NominalQuota: gpus(nominal)}}}},
	}}}}
	queue.Name = name
	return queue
}

func link(queues ...*kueue.ClusterQueue) map[string]*quota.Queue {
	flavor := &kueue.ResourceFlavor{}
	flavor.Name = "one"
	return quota.NewQueues(queues, nil, map[string]*kueue.ResourceFlavor{"one": flavor})
}

func ticket(queue *quota.Queue, count int32) *quota.Ticket {
	return &quota.Ticket{Queue: queue, Workload: quota.Workload{Count: count, Requests: v1.ResourceList{gpu: *gpus(1)}, Pod: &v1.PodSpec{}}}
}

func TestABorrowerWaitsWhileAHeadKeepsItsRoom(t *testing.T) {
	for _, c := range []struct {
		strategy, reclaim string
		round             int
	}{{kueue.BestEffortFIFO, kueue.Never, 2}, {kueue.StrictFIFO, kueue.Never, 0}, {kueue.BestEffortFIFO, kueue.Any, 1}} {
		a := clusterQueue("a", 2)
		a.Spec.QueueingStrategy = c.strategy
		a.Spec.Preemption.ReclaimWithinCohort = c.reclaim
		queues := link(a, clusterQueue("b", 0))
		queues["a"].Reserve(quota.Reservation{Usage: map[quota.Pair]int64{{Flavor: "one", Resource: gpu}: 1}})
		head := ticket(queues["a"], 2)
		borrower := ticket(queues["b"], 1)

		require.NoError(t, quota.Admit(t.Context(), []*quota.Ticket{head, borrower}, time.Time{}))
		assert.Equal(t, quota.NoVictims, head.Assignment.Outcome)
		assert.Equal(t, c.round, borrower.Round, "%+v", c)
	}
}

func TestAnOwnerGoesBeforeABorrowerOfHigherPriority(t *testing.T) {
	queues := link(clusterQueue("owner", 2), clusterQueue("borrower", 0))
	borrower := ticket(queues["borrower"], 2)
	owner := ticket(queues["owner"], 2)
	borrower.Priority = 100

	require.NoError(t, quota.Admit(t.Context(), []*quota.Ticket{borrower, owner}, time.Time{}))
	assert.Equal(t, []int{1, 0}, []int{owner.Round, borrower.Round})
}

func TestACohortIsNeverOverdrawnNorLeftIdle(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var given []*kueue.ClusterQueue
		var free int64
		for i := range 4 {
			nominal := random.Int64N(12)
			given = append(given, clusterQueue(fmt.Sprint(i), nominal))
			free += nominal
			given[i].Spec.Preemption.ReclaimWithinCohort = []string{kueue.Never, kueue.Any}[random.IntN(2)]
		}
		queues := link(given...)
		tickets := make([]*quota.Ticket, 20)
		for i := range tickets {
			tickets[i] = ticket(queues[fmt.Sprint(random.IntN(4))], 1+random.Int32N(5))
		}

		require.NoError(t, quota.Admit(t.Context(), tickets, time.Time{}))
		for _, admitted := range tickets {
			if admitted.Round > 0 {
				free -= int64(admitted.Count)
			}
		}
		require.GreaterOrEqual(t, free, int64(0), "seed %d", seed)
		for _, waiting := range tickets {
			require.True(t, waiting.Round > 0 || int64(waiting.Count) > free, "seed %d: %d are free", seed, free)
		}
	}
}
