package quota

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// account is the quota and usage of one resource of one flavor, at one queue or Cohort.
type account struct {
	owner  *node
	pair   Pair
	parent *account

	borrowingLimit, lendingLimit int64
	// total is its own quota and what its children lend. For a queue, that is the nominal quota.
	total int64
	// used is what a queue has reserved, or what a Cohort's children use beyond the quota that they guard.
	used int64
}

func (a *account) grant(quota *kueue.ResourceQuota) {
	amount := func(given *resource.Quantity, otherwise int64) int64 {
		if given == nil {
			return otherwise
		}
		return Amount(quota.Name, *given)
	}
	a.borrowingLimit = amount(quota.BorrowingLimit, unlimited)
	a.resize(amount(quota.NominalQuota, 0), amount(quota.LendingLimit, unlimited))
}

func (a *account) resize(more, lendingLimit int64) {
	before := a.lent()
	a.total = min(a.total+more, maxTotal)
	a.lendingLimit = lendingLimit
	if a.parent != nil {
		a.parent.resize(a.lent()-before, a.parent.lendingLimit)
	}
}

// charge takes a negative amount as a release.
func (a *account) charge(amount int64) {
	for ; a != nil && amount != 0; a = a.parent {
		before := a.usedInParent()
		a.used += amount
		amount = a.usedInParent() - before
	}
}

func (a *account) lent() int64          { return min(a.total, a.lendingLimit) }
func (a *account) guarded() int64       { return a.total - a.lent() }
func (a *account) unusedGuarded() int64 { return max(0, a.guarded()-a.used) }
func (a *account) usedInParent() int64  { return max(0, a.used-a.guarded()) }

// covers reports whether it can take an amount without borrowing.
func (a *account) covers(amount int64) bool { return a.used+amount <= a.total }

// free is what can be reserved now.
func (a *account) free() int64 { return max(0, a.balance()) }

func (a *account) balance() int64 {
	if a.parent == nil {
		return a.total - a.used
	}
	return a.unusedGuarded() + min(a.parent.balance(), a.lent()-a.usedInParent()+a.borrowingLimit)
}

// ceiling is what could be reserved if nothing were in use.
func (a *account) ceiling() int64 {
	if a.parent == nil {
		return a.total
	}
	return min(a.guarded()+a.parent.ceiling(), a.total+a.borrowingLimit)
}

// lender is the lowest account, from this one up, whose own quota covers an amount; or else the root.
func (a *account) lender(amount int64) *account {
	for a.parent != nil && !a.covers(amount) {
		amount -= a.unusedGuarded()
		a = a.parent
	}
	return a
}
