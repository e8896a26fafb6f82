package kueue_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	api "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const gpu = "example.com/gpu"

var (
	epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	// Few keys, values and amounts, so that selectors clash and quotas run out.
	labelKeys      = []string{"type", "zone"}
	labelValues    = []string{"a", "b"}
	groupResources = [][]v1.ResourceName{{v1.ResourceCPU, v1.ResourceMemory}, {gpu, v1.ResourcePods}}
	groupFlavors   = [][]string{{"f0", "f1", "f2"}, {"g0", "g1"}}
)

// world is a random set of queues, in Kueue's own types.
type world struct {
	*rand.Rand
	flavors []*api.ResourceFlavor
	cohorts []*api.Cohort
	queues  []*api.ClusterQueue
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	for _, names := range groupFlavors {
		for _, name := range names {
			w.flavors = append(w.flavors, w.flavor(name))
		}
	}
	parents := []api.CohortReference{""}
	for i := range w.IntN(5) {
		cohort := &api.Cohort{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("cohort", i)}}
		cohort.Spec.ParentName = pick(w, parents...)
		if w.oneIn(3) {
			cohort.Spec.ResourceGroups = w.resourceGroups(cohort.Spec.ParentName != "")
		}
		w.cohorts = append(w.cohorts, cohort)
		parents = append(parents, api.CohortReference(cohort.Name), api.CohortReference(cohort.Name))
	}
	for i := range 2 + w.IntN(4) {
		w.queues = append(w.queues, w.queue(fmt.Sprint("queue", i), pick(w, append(parents, "only-named")...)))
	}
	return w
}

func pick[T any](w *world, among ...T) T { return among[w.IntN(len(among))] }
func (w *world) oneIn(n int) bool        { return w.IntN(n) == 0 }
func amount(n int) *resource.Quantity    { return resource.NewQuantity(int64(n), resource.DecimalSI) }

func (w *world) labels(rarity int) map[string]string {
	labels := map[string]string{}
	for _, key := range labelKeys {
		if w.oneIn(rarity) {
			labels[key] = pick(w, labelValues...)
		}
	}
	return labels
}

func (w *world) tolerations() []v1.Toleration {
	if w.oneIn(2) {
		return nil
	}
	return []v1.Toleration{{Key: "spot", Value: pick(w, labelValues...)}}
}

func (w *world) flavor(name string) *api.ResourceFlavor {
	flavor := &api.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: name}}
	flavor.Spec.NodeLabels = w.labels(2)
	if w.oneIn(4) {
		effect := pick(w, v1.TaintEffectNoSchedule, v1.TaintEffectNoExecute, v1.TaintEffectPreferNoSchedule)
		flavor.Spec.NodeTaints = []v1.Taint{{Key: "spot", Value: pick(w, labelValues...), Effect: effect}}
		flavor.Spec.Tolerations = w.tolerations()
	}
	return flavor
}

func (w *world) resourceGroups(hasParent bool) []api.ResourceGroup {
	var groups []api.ResourceGroup
	for i := range pick(w, 1, 2, 2, 2) {
		group := api.ResourceGroup{CoveredResources: groupResources[i][:pick(w, 1, 2, 2, 2)]}
		for _, at := range w.Perm(len(groupFlavors[i]))[w.IntN(2):] {
			flavor := api.FlavorQuotas{Name: api.ResourceFlavorReference(groupFlavors[i][at])}
			for _, name := range group.CoveredResources {
				nominal := w.IntN(16)
				quota := api.ResourceQuota{Name: name, NominalQuota: *amount(nominal)}
				if hasParent && w.oneIn(4) {
					quota.BorrowingLimit = amount(w.IntN(10))
				}
				if hasParent && w.oneIn(4) {
					quota.LendingLimit = amount(w.IntN(nominal + 1))
				}
				flavor.Resources = append(flavor.Resources, quota)
			}
			group.Flavors = append(group.Flavors, flavor)
		}
		groups = append(groups, group)
	}
	return groups
}

func (w *world) queue(name string, cohort api.CohortReference) *api.ClusterQueue {
	fungibility := &api.FlavorFungibility{
		WhenCanBorrow: pick(w, "", api.MayStopSearch, api.TryNextFlavor), WhenCanPreempt: pick(w, "", api.MayStopSearch, api.TryNextFlavor),
	}
	if fungibility.WhenCanBorrow == api.TryNextFlavor && fungibility.WhenCanPreempt != api.MayStopSearch {
		fungibility.Preference = new(pick(w, api.BorrowingOverPreemption, api.PreemptionOverBorrowing))
	}
	preemption := &api.ClusterQueuePreemption{
		WithinClusterQueue:  pick(w, api.PreemptionPolicyNever, api.PreemptionPolicyLowerPriority, api.PreemptionPolicyLowerOrNewerEqualPriority),
		ReclaimWithinCohort: pick(w, api.PreemptionPolicyNever, api.PreemptionPolicyLowerPriority, api.PreemptionPolicyAny),
	}
	if preemption.ReclaimWithinCohort != api.PreemptionPolicyNever && w.oneIn(2) {
		preemption.BorrowWithinCohort = &api.BorrowWithinCohort{
			Policy: api.BorrowWithinCohortPolicyLowerPriority, MaxPriorityThreshold: pick(w, nil, new(int32(1))),
		}
	}
	return &api.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: api.ClusterQueueSpec{
		CohortName: cohort, ResourceGroups: w.resourceGroups(cohort != ""), FlavorFungibility: fungibility, Preemption: preemption,
	}}
}

func (w *world) workload(number int) *api.Workload {
	requests := v1.ResourceList{v1.ResourceCPU: *resource.NewMilliQuantity(500*w.Int64N(6), resource.DecimalSI)}
	for _, name := range []v1.ResourceName{v1.ResourceMemory, gpu} {
		if w.oneIn(3) {
			requests[name] = *amount(w.IntN(3))
		}
	}
	set := api.PodSet{Name: api.DefaultPodSetName, Count: 1 + w.Int32N(6), Template: v1.PodTemplateSpec{Spec: v1.PodSpec{
		Containers:   []v1.Container{{Resources: v1.ResourceRequirements{Requests: requests}}},
		NodeSelector: w.labels(6), Tolerations: w.tolerations(), Affinity: w.affinity(),
	}}}
	if set.Count > 1 && w.oneIn(4) {
		set.MinCount = new(1 + w.Int32N(set.Count-1))
	}
	name := fmt.Sprint("workload", number)
	return &api.Workload{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(epoch.Add(time.Duration(w.IntN(9)) * time.Hour))},
		Spec:       api.WorkloadSpec{Priority: new(w.Int32N(4)), PodSets: []api.PodSet{set}},
	}
}

func (w *world) affinity() *v1.Affinity {
	if !w.oneIn(4) {
		return nil
	}
	terms := make([]v1.NodeSelectorTerm, 1+w.IntN(2))
	for i := range terms {
		for range 1 + w.IntN(2) {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, v1.NodeSelectorRequirement{
				Key: pick(w, "type", "zone", "other"), Operator: pick(w, v1.NodeSelectorOpIn, v1.NodeSelectorOpNotIn), Values: []string{pick(w, labelValues...)},
			})
		}
	}
	return &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &v1.NodeSelector{NodeSelectorTerms: terms}}}
}
