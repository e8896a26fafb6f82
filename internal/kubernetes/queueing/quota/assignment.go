package quota

import (
	"iter"
	"time"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// Workload is one pod set that asks a queue for quota.
type Workload struct {
	Priority int32
	Created  time.Time
	// MinCount is 0 unless the Workload can do with fewer pods than Count.
	Count, MinCount int32
	// Requests are one pod's.
	Requests v1.ResourceList
	Pod      *v1.PodSpec
}

// Total is what so many of its pods request of a resource.
func (w *Workload) Total(name v1.ResourceName, count int32) int64 {
	return times(Amount(name, w.Requests[name]), count)
}

// Outcome is how a request fares. Greater is better.
type Outcome int

// The outcomes.
const (
	// NoFit cannot be helped by evicting anyone.
	NoFit Outcome = iota
	// NoVictims could, but the queue's policies permit no set of victims that makes room.
	NoVictims
	// Preempt has a victim in its own queue.
	Preempt
	// Reclaim has all its victims in other queues.
	Reclaim
	Fit
)

// Evicts reports whether the outcome has victims.
func (o Outcome) Evicts() bool { return o == Preempt || o == Reclaim }

// Rank is what flavors are compared by.
type Rank struct {
	Outcome Outcome
	// BorrowLevel is the height of the Cohort that would lend, or 0 without borrowing.
	BorrowLevel int
}

func (r Rank) beats(other Rank, policy *kueue.FlavorFungibility) bool {
	switch {
	case r.Outcome == NoFit || other.Outcome == NoFit:
		return r.Outcome != NoFit
	case r.Outcome == other.Outcome, r.BorrowLevel != other.BorrowLevel && policy.Preference == kueue.PreemptionOverBorrowing:
		return r.BorrowLevel < other.BorrowLevel
	}
	return r.Outcome > other.Outcome
}

func (r Rank) endsSearch(policy *kueue.FlavorFungibility) bool {
	mayStop := r.Outcome == Fit || r.Outcome.Evicts() && policy.WhenCanPreempt == kueue.MayStopSearch
	return mayStop && (r.BorrowLevel == 0 || policy.WhenCanBorrow != kueue.TryNextFlavor)
}

// Assignment is the flavors that a Workload would get, and the facts behind that.
type Assignment struct {
	Rank
	Count int32
	// Uncovered are the requested resources that the queue has no quota for.
	Uncovered []v1.ResourceName
	// Choices has an entry for each resource group that the Workload draws on.
	Choices []Choice
	// Victims is how many Workloads would be evicted.
	Victims int
}

// Choice is one resource group's search for a flavor.
type Choice struct {
	Tried []Attempt
	// Best is one of Tried, or nil if all are NoFit.
	Best *Attempt
}

// Attempt is how one flavor fared. One that does not suit the pods has no Demands.
type Attempt struct {
	Rank
	Flavor      *kueue.ResourceFlavor
	Untolerated *v1.Taint
	Demands     []Demand
}

// Demand is a request for one resource of one flavor, and the quota that it met.
type Demand struct {
	Rank
	Pair
	Amount, Free, Ceiling int64

	account *account
}

// Shortfall is how much more would have to be free.
func (d *Demand) Shortfall() int64 { return max(0, d.Amount-d.Free) }

// Demands yields those of the chosen flavors.
func (a *Assignment) Demands() iter.Seq[*Demand] {
	return func(yield func(*Demand) bool) {
		for _, choice := range a.Choices {
			for i := 0; choice.Best != nil && i < len(choice.Best.Demands); i++ {
				if !yield(&choice.Best.Demands[i]) {
					return
				}
			}
		}
	}
}

func (a *Assignment) charges() []charge {
	var charges []charge
	for d := range a.Demands() {
		charges = append(charges, charge{d.account, d.Amount})
	}
	return charges
}
