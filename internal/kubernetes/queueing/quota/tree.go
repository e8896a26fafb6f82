package quota

import (
	"slices"

	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// Pair is what quota is kept by.
type Pair struct {
	Flavor   string
	Resource v1.ResourceName
}

// node is a queue or a Cohort.
type node struct {
	parent   *node
	children []*node
	// height is 0 for a queue, and 1 for a Cohort of queues.
	height   int
	accounts map[Pair]*account
	// holders is for queues only.
	holders []*holder
}

// Queue is a ClusterQueue with its place in the tree and its usage.
type Queue struct {
	node
	Name string
	Spec *kueue.ClusterQueueSpec
	// UnderCycle means that its Cohorts are each other's ancestors. It then admits nothing.
	UnderCycle bool

	flavors map[string]*kueue.ResourceFlavor
}

// NewQueues links the queues into their Cohorts, and returns them by name.
func NewQueues(queues []*kueue.ClusterQueue, cohorts []*kueue.Cohort, flavors map[string]*kueue.ResourceFlavor) map[string]*Queue {
	f := forest{parents: map[string]string{}, cohorts: map[string]*node{}}
	for _, cohort := range cohorts {
		f.parents[cohort.Name] = cohort.Spec.ParentName
	}
	for _, cohort := range cohorts {
		if !f.underCycle(cohort.Name) {
			f.cohort(cohort.Name).grant(cohort.Spec.ResourceGroups)
		}
	}
	byName := make(map[string]*Queue, len(queues))
	for _, given := range queues {
		q := &Queue{Name: given.Name, Spec: &given.Spec, UnderCycle: f.underCycle(given.Spec.CohortName), flavors: flavors}
		if !q.UnderCycle {
			q.join(f.cohort(given.Spec.CohortName))
		}
		q.grant(given.Spec.ResourceGroups)
		byName[q.Name] = q
	}
	return byName
}

type forest struct {
	parents map[string]string
	cohorts map[string]*node
}

func (f forest) underCycle(name string) bool {
	for range len(f.parents) + 1 {
		name = f.parents[name]
		if name == "" {
			return false
		}
	}
	return true
}

// cohort makes one that is only named. It is nil for the empty name.
func (f forest) cohort(name string) *node {
	if name != "" && f.cohorts[name] == nil {
		f.cohorts[name] = &node{}
		f.cohorts[name].join(f.cohort(f.parents[name]))
	}
	return f.cohorts[name]
}

func (n *node) join(parent *node) {
	if parent == nil {
		return
	}
	n.parent = parent
	parent.children = append(parent.children, n)
	for ; n.parent != nil; n = n.parent {
		n.parent.height = max(n.parent.height, n.height+1)
	}
}

func (n *node) grant(groups []kueue.ResourceGroup) {
	for _, group := range groups {
		for _, flavor := range group.Flavors {
			for i, quota := range flavor.Resources {
				n.account(Pair{flavor.Name, quota.Name}).grant(&flavor.Resources[i])
			}
		}
	}
}

func (n *node) account(pair Pair) *account {
	a := n.accounts[pair]
	if a != nil {
		return a
	}
	a = &account{owner: n, pair: pair, borrowingLimit: unlimited, lendingLimit: unlimited}
	if n.parent != nil {
		a.parent = n.parent.account(pair)
	}
	if n.accounts == nil {
		n.accounts = map[Pair]*account{}
	}
	n.accounts[pair] = a
	return a
}

func (n *node) root() *node {
	for n.parent != nil {
		n = n.parent
	}
	return n
}

func (q *Queue) covers(name v1.ResourceName) bool {
	return slices.ContainsFunc(q.Spec.ResourceGroups, func(group kueue.ResourceGroup) bool {
		return slices.Contains(group.CoveredResources, name)
	})
}
