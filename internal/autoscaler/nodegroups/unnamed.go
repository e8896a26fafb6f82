package nodegroups

import (
	"reflect"
	"slices"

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

func (f *finder) warnOfSharedNames() {
	var ids []string
	for _, group := range f.groups {
		if group.pool != nil && group.pool.SharesItsName(f.pools) {
			ids = append(ids, group.ID)
		}
	}
	f.warnOf(diag.TemplateAssumed, ids, "a plan without a state has several pools for each of these groups, which are simulated as one; make it with the state: %s")
}

// doubtUnnamedPools is for a diff that alters or removes a pool whose nodes a plan without a state does not tell.
func (f *finder) doubtUnnamedPools(r *Removed, before *finder) {
	earlier := cloudfiles.Pools(objects.All[*cloudfiles.File](before.store))
	later := cloudfiles.Pools(objects.All[*cloudfiles.File](f.store))
	for _, pool := range slices.Concat(earlier, later) {
		if !pool.Unnamed {
			continue
		}
		was := pool.Namesakes(earlier)
		is := pool.Namesakes(later)
		isOneOfSeveral := max(len(was), len(is)) > 1 && len(f.ownNodes) > 0
		losesItsID := slices.ContainsFunc(was, isKnownOnlyByID) && len(f.nodesOfNoFile()) > 0
		if !allStay(was, is) && (isOneOfSeveral || losesItsID || before.mayHaveAnyNode(pool)) {
			r.Diagnostics.AddNew(diag.RemovalUntraced.New(diag.NodeGroup(pool.Name),
				"the change alters or removes %s, and a plan without a state does not tell which nodes it has; make the plan with the state", pool.Name))
		}
	}
}

func isKnownOnlyByID(pool cloudfiles.Pool) bool { return !pool.Unnamed && pool.HasUnlabelledNodes() }

// allStay reports whether each earlier pool is unchanged, as a later one of its own.
func allStay(earlier, later []cloudfiles.Pool) bool {
	later = slices.Clone(later)
	for _, pool := range earlier {
		i := slices.IndexFunc(later, func(other cloudfiles.Pool) bool { return reflect.DeepEqual(pool, other) })
		if i < 0 {
			return false
		}
		later = slices.Delete(later, i, i+1)
	}
	return true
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
