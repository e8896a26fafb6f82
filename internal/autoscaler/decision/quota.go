package decision

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/releases"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// ClusterWide names the quota of --cores-total, --memory-total and --gpu-total.
const ClusterWide = "cluster-wide"

const gibibyte = 1 << 30

// Quota limits the total capacity of some nodes.
type Quota struct {
	Name string
	// Scope picks the nodes that count. Nil is all of them.
	Scope labels.Selector
	// Limits has "cpu" in cores, "memory" in bytes, "nodes", and GPUs by type. What is not in it has no limit.
	Limits map[string]int64
}

// QuotaUsage is a quota, and how much of each limit is taken.
type QuotaUsage struct {
	Quota
	Used map[string]int64
}

// Overrun is a limit that some more nodes would pass.
type Overrun struct {
	Quota, Resource     string
	Needed, Used, Limit int64
}

// quotaLimit is one resource of one of the Autoscaler's quotas.
type quotaLimit struct {
	quota    int
	resource string
}

// limitCharge is what a node takes of one of the Autoscaler's limits.
type limitCharge struct {
	limit  int
	amount int64
}

func (a *Autoscaler) readQuotas(given []Quota) {
	totals := map[string]int64{"cpu": *a.options.MaxCores, "memory": min(*a.options.MaxMemoryGiB, math.MaxInt64/gibibyte) * gibibyte}
	maps.Copy(totals, a.options.MaxGPUs)
	if !a.release.Has(releases.Quotas) {
		maps.DeleteFunc(totals, func(_ string, limit int64) bool { return limit == 0 })
	}
	a.quotas = append([]Quota{{Name: ClusterWide, Limits: totals}}, given...)
	for i, quota := range a.quotas {
		for resource := range quota.Limits {
			a.limits = append(a.limits, quotaLimit{i, resource})
		}
	}
}

// warnOfQuotas names the limits that no new node counts toward, such as nvidia.com/gpu or a misspelled one.
func (v *View) warnOfQuotas() {
	given := v.quotas[1:]
	if len(given) == 0 {
		return
	}
	counted := map[string]bool{"cpu": true, "memory": true, "nodes": true}
	for _, group := range v.groups {
		if template := group.Template; template != nil {
			gpuType, _ := v.gpus.typeOf(template.Node)
			counted[gpuType] = true
		}
	}
	for _, quota := range given {
		for _, resource := range slices.Sorted(maps.Keys(quota.Limits)) {
			if !counted[resource] {
				v.diagnostics.AddNew(diag.NoEffect.New(diag.Subject{Kind: "Quota", Name: quota.Name},
					"the limit on %s in %s has no effect: the autoscaler counts cpu, memory, nodes, "+
						"and GPUs by the value of the provider's GPU label, and no node group has that value", resource, quota.Name))
			}
		}
	}
}

func (a *Autoscaler) limitCharges(whole *nodeCharges) []limitCharge {
	var charges []limitCharge
	for i := range a.quotas {
		for resource, amount := range a.quotas[i].charges(whole) {
			charges = append(charges, limitCharge{slices.Index(a.limits, quotaLimit{i, resource}), amount})
		}
	}
	return charges
}

// chargeNodes sums up the kept nodes. Releases before there were quotas count a member as part of its group's target size.
func (v *View) chargeNodes() []QuotaUsage {
	byTarget := !v.release.Has(releases.Quotas)
	inTarget := sets.New[*v1.Node]()
	for _, group := range v.groups {
		if byTarget && group.Template != nil {
			inTarget.Insert(group.Members...)
		}
	}
	used := make([]int64, len(v.limits))
	for _, n := range v.known.list {
		if n == nil || v.nodes.replaced[n.name] {
			continue
		}
		if byTarget && (inTarget.Has(n.object) || v.nodes.readiness[n.object] != ready || n.cordoned) {
			continue
		}
		for _, charge := range n.charges {
			used[charge.limit] = min(used[charge.limit], math.MaxInt64-charge.amount) + charge.amount
		}
	}

	quotas := make([]QuotaUsage, len(v.quotas))
	for i, quota := range v.quotas {
		quotas[i] = QuotaUsage{quota, map[string]int64{}}
	}
	for i, limit := range v.limits {
		quotas[limit.quota].Used[limit.resource] = used[i]
	}
	return quotas
}

// usedQuotas adds the upcoming nodes or, before there were quotas, each group's whole target size.
func (v *View) usedQuotas(groups []*Group) []QuotaUsage {
	quotas := cloneQuotas(v.used)
	for _, group := range groups {
		nodes := group.Upcoming(group.TargetSize)
		if !v.release.Has(releases.Quotas) {
			nodes = group.TargetSize
		}
		if group.Template != nil && nodes != 0 {
			charge(quotas, group.charges, nodes)
		}
	}
	return quotas
}

// leftOfLimits is indexed like the Autoscaler's limits.
func (l *loop) leftOfLimits() []int64 {
	left := make([]int64, len(l.view.limits))
	for i, limit := range l.view.limits {
		quota := l.record.Quotas[limit.quota]
		left[i] = max(0, quota.Limits[limit.resource]-quota.Used[limit.resource])
	}
	return left
}

// nodeCharges is what one node takes of the quotas that have it in their scope.
type nodeCharges struct {
	labels  labels.Set
	amounts []quotaAmount
}

type quotaAmount struct {
	resource string
	value    int64
}

func (a *Autoscaler) chargesOf(node *v1.Node) *nodeCharges {
	if kube.IsVirtual(node) {
		return &nodeCharges{}
	}
	capacity := node.Status.Capacity
	amounts := []quotaAmount{{"cpu", capacity.Cpu().Value()}, {"memory", capacity.Memory().Value()}, {"nodes", 1}}
	if gpuType, accelerated := a.gpus.typeOf(node); accelerated && !a.gpus.areDevices(node) {
		amounts = append(amounts, quotaAmount{gpuType, cmp.Or(a.gpus.count(node.Status.Allocatable), a.gpus.count(capacity))})
	}
	return &nodeCharges{node.Labels, amounts}
}

// charges yields what one node takes of each limited resource.
func (q *Quota) charges(node *nodeCharges) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		if q.Scope != nil && !q.Scope.Matches(node.labels) {
			return
		}
		for _, amount := range node.amounts {
			if _, limited := q.Limits[amount.resource]; limited && amount.value > 0 && !yield(amount.resource, amount.value) {
				return
			}
		}
	}
}

// plusTimes is base + amount × count, or the largest number if that would overflow.
func plusTimes(base, amount int64, count int) int64 {
	if int64(count) > (math.MaxInt64-base)/amount {
		return math.MaxInt64
	}
	return base + amount*int64(count)
}

func charge(quotas []QuotaUsage, node *nodeCharges, count int) {
	for _, q := range quotas {
		for resource, amount := range q.charges(node) {
			q.Used[resource] = plusTimes(q.Used[resource], amount, count)
		}
	}
}

func cloneQuotas(quotas []QuotaUsage) []QuotaUsage {
	clones := slices.Clone(quotas)
	for i := range clones {
		clones[i].Used = maps.Clone(clones[i].Used)
	}
	return clones
}

func nodesAllowed(quotas []QuotaUsage, group *Group) int {
	allowed := int64(unlimited)
	for _, q := range quotas {
		for resource, amount := range q.charges(group.charges) {
			allowed = min(allowed, (q.Limits[resource]-q.Used[resource])/amount)
		}
	}
	return int(max(0, allowed))
}

// Overruns lists the limits that some more nodes of a group would pass.
func Overruns(quotas []QuotaUsage, group *Group, nodes int) []Overrun {
	var overruns []Overrun
	for _, q := range quotas {
		for resource, amount := range q.charges(group.charges) {
			used := q.Used[resource]
			limit := q.Limits[resource]
			if int64(nodes) > max(0, limit-used)/amount {
				overruns = append(overruns, Overrun{q.Name, resource, plusTimes(0, amount, nodes), used, limit})
			}
		}
	}
	return overruns
}

// Grown is the cluster's node count and its use of the quotas, once the loop's nodes are added.
func (r *Record) Grown() (nodes int, quotas []QuotaUsage) {
	nodes = r.CountedNodes
	quotas = cloneQuotas(r.Quotas)
	for _, group := range r.Groups {
		if added := group.Upcoming(group.NewSize) - group.Upcoming(group.TargetSize); added > 0 {
			nodes += added
			charge(quotas, group.charges, added)
		}
	}
	return nodes, quotas
}

// Total is a limit of the cluster-wide quota, in the terms of its flag.
type Total struct {
	Flag, Unit string
	// Size is how many of the quota's units make one of the flag's.
	Size int64
}

// TotalOf takes a key of Quota.Limits.
func TotalOf(resource string) Total {
	switch resource {
	case "cpu":
		return Total{"--cores-total", "cores", 1}
	case "memory":
		return Total{"--memory-total", "GiB", gibibyte}
	case "nodes":
		return Total{"--max-nodes-total", "nodes", 1}
	}
	return Total{"--gpu-total for " + resource, "GPUs", 1}
}

// RoundUp converts an amount to the flag's unit.
func (t Total) RoundUp(amount int64) int64 { return (amount-1)/t.Size + 1 }
