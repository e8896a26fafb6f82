package nodegroups

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// poolsIn lists the files' pools. One whose name a plan lacks takes it from a node's label, or from another file.
func (f *finder) poolsIn(files []*cloudfiles.File) []cloudfiles.Pool {
	pools := cloudfiles.Pools(files)
	if !slices.ContainsFunc(pools, func(pool cloudfiles.Pool) bool { return pool.Unnamed }) {
		return pools
	}
	live := sets.New[string]()
	for _, node := range f.cluster.Nodes {
		live.Insert(f.poolsInLabels(node)...)
	}
	for _, pool := range pools {
		live.Insert(pool.Name)
	}
	return cloudfiles.WithDrawnNames(pools, sets.List(live))
}

// mayHaveDrawn reports whether a live name may be that of a pool which has not taken it.
func (f *finder) mayHaveDrawn(name string) bool {
	return slices.ContainsFunc(f.pools, func(pool cloudfiles.Pool) bool { return pool.MayHaveDrawn(name) })
}

// warnOfSharedNames is for pools that are simulated as the last of them. That one is real, but may be full if it runs already.
func (f *finder) warnOfSharedNames() {
	for _, group := range f.groups {
		if group.pool == nil || !group.pool.SharesItsName(f.pools) {
			continue
		}
		kind := diag.MayHoldMore
		runsThere := func(node *v1.Node) bool { return slices.ContainsFunc(f.poolsInLabels(node), group.pool.MayHaveDrawn) }
		mayBeIt := func(live *Group) bool { return group.pool.MayHaveDrawn(live.ID) }
		if len(group.Members) > 0 || slices.ContainsFunc(f.ownNodes, runsThere) || slices.ContainsFunc(f.groups, mayBeIt) {
			kind = diag.TemplateAssumed
		}
		f.warn(kind, group.ID, "stands for several pools of a plan without a state; make the plan with the state")
	}
}

// doubtUnnamedPools is for a diff that removes or reshapes a pool whose nodes a plan without a state does not tell.
func (f *finder) doubtUnnamedPools(r *Removed, before *finder) {
	earlier := cloudfiles.Pools(objects.All[*cloudfiles.File](before.store))
	later := cloudfiles.Pools(objects.All[*cloudfiles.File](f.store))
	for _, pool := range slices.Concat(earlier, later) {
		if !pool.Unnamed {
			continue
		}
		was := before.settledPools(pool.Namesakes(earlier))
		is := f.settledPools(pool.Namesakes(later))
		if allStay(was, is) {
			continue
		}
		isOneOfSeveral := max(len(was), len(is)) > 1 && len(f.ownNodes) > 0
		if isOneOfSeveral || before.mayHaveAnyNode(pool) || before.tellsNoNodeOf(was) {
			r.Diagnostics.AddNew(diag.RemovalUntraced.New(diag.NodeGroup(pool.Name),
				"the change removes or reshapes %s, and a plan without a state does not tell which nodes it has; make the plan with the state", pool.Name))
		}
	}
}

func (f *finder) settledPools(pools []cloudfiles.Pool) (settled []cloudfiles.Pool) {
	for _, pool := range pools {
		settled = append(settled, f.settledPool(&Group{pool: &pool}, &v1.Node{}))
	}
	return settled
}

// allStay reports whether each earlier pool has a later one of its own that holds the same pods.
func allStay(earlier, later []cloudfiles.Pool) bool {
	isUnchanged := func(a, b cloudfiles.Pool) bool { return a.StaysAs(b) && b.StaysAs(a) }
	earlier, later = unpaired(earlier, later, isUnchanged) // First, so that no other takes their place.
	earlier, _ = unpaired(earlier, later, cloudfiles.Pool.StaysAs)
	return len(earlier) == 0
}

// unpaired gives each earlier pool the first later one that matches, and returns the rest of both.
func unpaired(earlier, later []cloudfiles.Pool, match func(a, b cloudfiles.Pool) bool) (earlierLeft, laterLeft []cloudfiles.Pool) {
	laterLeft = slices.Clone(later)
	for _, pool := range earlier {
		i := slices.IndexFunc(laterLeft, func(other cloudfiles.Pool) bool { return match(pool, other) })
		if i < 0 {
			earlierLeft = append(earlierLeft, pool)
		} else {
			laterLeft = slices.Delete(laterLeft, i, i+1)
		}
	}
	return earlierLeft, laterLeft
}

// tellsNoNodeOf is for a state's auto scaling group, which the later side has under another id.
func (f *finder) tellsNoNodeOf(pools []cloudfiles.Pool) bool {
	isUntold := func(pool cloudfiles.Pool) bool { return pool.ID != "" && pool.HasUnlistedNodes() }
	return slices.ContainsFunc(pools, isUntold) && len(f.nodesOfNoFile()) > 0
}

// mayHaveAnyNode reports whether not even a prefix tells the pool's nodes, while some are of no pool of Terraform.
func (f *finder) mayHaveAnyNode(pool cloudfiles.Pool) bool {
	isUnmatched := func(group *Group) bool {
		return group.pool != nil && group.pool.Unnamed && group.pool.Name == pool.Name && len(group.Members) == 0
	}
	if pool.Prefixed || !slices.ContainsFunc(f.groups, isUnmatched) {
		return false
	}
	return len(f.nodesOutside(func(other *cloudfiles.Pool) bool { return other.Tool == cloudfiles.Terraform })) > 0
}
