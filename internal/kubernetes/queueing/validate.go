package queueing

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

func (in *inspection) flavor(flavor *kueue.ResourceFlavor) {
	in.refuseAll(metav1validation.ValidateLabels(flavor.Spec.NodeLabels, field.NewPath("spec", "nodeLabels")))
	for i, taint := range flavor.Spec.NodeTaints {
		at := fmt.Sprintf("spec.nodeTaints[%d].effect", i)
		in.require(at, string(taint.Effect))
		in.oneOf(at, string(taint.Effect), string(v1.TaintEffectNoSchedule), string(v1.TaintEffectPreferNoSchedule), string(v1.TaintEffectNoExecute))
	}
	if flavor.Spec.TopologyName != "" {
		in.warn("spec.topologyName", "topology-aware placement is not simulated; the flavor is given by quota alone")
	}
}

func (in *inspection) clusterQueue(queue *kueue.ClusterQueue) {
	spec := &queue.Spec
	in.convert(spec)
	in.oneOf("spec.queueingStrategy", spec.QueueingStrategy, kueue.BestEffortFIFO, kueue.StrictFIFO)
	in.stopPolicy(spec.StopPolicy)
	in.fungibility(&spec.FlavorFungibility)
	in.preemption(&spec.Preemption)
	in.resourceGroups(spec.ResourceGroups, spec.CohortName != "")
	in.refuseAll(metav1validation.ValidateLabelSelector(
		spec.NamespaceSelector, metav1validation.LabelSelectorValidationOptions{}, field.NewPath("spec", "namespaceSelector")))
	in.fairSharing("spec.fairSharing", spec.FairSharing)
	in.fairSharing("spec.admissionScope", spec.AdmissionScope)
}

// convert leaves a spec in its v1beta2 form. As the API server does, it drops the other version's fields.
func (in *inspection) convert(spec *kueue.ClusterQueueSpec) {
	foreign := func(given bool, name, instead string) {
		if given {
			in.warn("spec."+name, "unknown field in %s, ignored; write %s", in.raw.APIVersion, instead)
		}
	}
	if in.raw.APIVersion == kueue.V1beta2 {
		foreign(spec.Cohort != "", "cohort", "cohortName")
		foreign(spec.AdmissionChecks != nil, "admissionChecks", "admissionChecksStrategy")
		return
	}
	foreign(spec.CohortName != "", "cohortName", "cohort")
	spec.CohortName = spec.Cohort
	if rules := &spec.AdmissionChecksStrategy.AdmissionChecks; len(spec.AdmissionChecks) > 0 {
		*rules = nil
		for _, name := range spec.AdmissionChecks {
			*rules = append(*rules, kueue.CheckRule{Name: name})
		}
	}
	if spec.FlavorFungibility.WhenCanBorrow == "Borrow" {
		spec.FlavorFungibility.WhenCanBorrow = kueue.MayStopSearch
	}
	if spec.FlavorFungibility.WhenCanPreempt == "Preempt" {
		spec.FlavorFungibility.WhenCanPreempt = kueue.MayStopSearch
	}
}

func (in *inspection) fungibility(f *kueue.FlavorFungibility) {
	const at = "spec.flavorFungibility."
	in.oneOf(at+"whenCanBorrow", f.WhenCanBorrow, kueue.MayStopSearch, kueue.TryNextFlavor)
	in.oneOf(at+"whenCanPreempt", f.WhenCanPreempt, kueue.MayStopSearch, kueue.TryNextFlavor)
	in.oneOf(at+"preference", f.Preference, kueue.BorrowingOverPreemption, kueue.PreemptionOverBorrowing)
	if f.Preference != "" && (f.WhenCanBorrow != kueue.TryNextFlavor || f.WhenCanPreempt == kueue.MayStopSearch) {
		in.refuse(at+"preference", "needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor")
	}
}

func (in *inspection) preemption(p *kueue.Preemption) {
	const at = "spec.preemption."
	in.oneOf(at+"withinClusterQueue", p.WithinClusterQueue, kueue.Never, kueue.LowerPriority, kueue.LowerOrNewerEqualPriority)
	in.oneOf(at+"reclaimWithinCohort", p.ReclaimWithinCohort, kueue.Never, kueue.LowerPriority, kueue.Any)
	in.oneOf(at+"borrowWithinCohort.policy", p.BorrowWithinCohort.Policy, kueue.Never, kueue.LowerPriority)
}

func (in *inspection) cohort(cohort *kueue.Cohort) {
	in.resourceGroups(cohort.Spec.ResourceGroups, cohort.Spec.ParentName != "")
	in.fairSharing("spec.fairSharing", cohort.Spec.FairSharing)
}

func (in *inspection) localQueue(queue *kueue.LocalQueue) {
	in.require("spec.clusterQueue", queue.Spec.ClusterQueue)
	in.stopPolicy(queue.Spec.StopPolicy)
	in.fairSharing("spec.fairSharing", queue.Spec.FairSharing)
}

func (in *inspection) check(check *kueue.AdmissionCheck) {
	in.require("spec.controllerName", check.Spec.ControllerName)
}

func (in *inspection) config(config *kueue.ProvisioningRequestConfig) {
	in.require("spec.provisioningClassName", config.Spec.ProvisioningClassName)
}

func (in *inspection) workload(workload *kueue.Workload) {
	if workload.Status.Admission == nil {
		return
	}
	if workload.Status.Conditions == nil {
		in.diagnostics.Add(in.entry.Diagnose(diag.Simulated, "status.conditions", "has no QuotaReserved condition, so its admission does not count as usage"))
	}
	for i, assignment := range workload.Status.Admission.PodSetAssignments {
		for name, quantity := range assignment.ResourceUsage {
			in.notNegative(fmt.Sprintf("status.admission.podSetAssignments[%d].resourceUsage[%s]", i, name), &quantity)
		}
	}
}

func (in *inspection) resourceGroups(groups []kueue.ResourceGroup, hasParent bool) {
	resources := map[v1.ResourceName]bool{}
	flavors := map[string]bool{}
	for i, group := range groups {
		at := fmt.Sprintf("spec.resourceGroups[%d]", i)
		if len(group.CoveredResources) == 0 || len(group.Flavors) == 0 {
			in.refuse(at, "needs both coveredResources and flavors")
		}
		for j, name := range group.CoveredResources {
			if resources[name] {
				in.refuse(fmt.Sprintf("%s.coveredResources[%d]", at, j), "%s is listed twice", name)
			}
			resources[name] = true
		}
		for j, flavor := range group.Flavors {
			at := fmt.Sprintf("%s.flavors[%d]", at, j)
			in.require(at+".name", flavor.Name)
			if flavors[flavor.Name] {
				in.refuse(at+".name", "%s is listed twice", flavor.Name)
			}
			flavors[flavor.Name] = true
			in.quotas(at+".resources", flavor.Resources, group.CoveredResources, hasParent)
		}
	}
}

func (in *inspection) quotas(at string, quotas []kueue.ResourceQuota, covered []v1.ResourceName, hasParent bool) {
	listed := make([]v1.ResourceName, len(quotas))
	for i, quota := range quotas {
		at := fmt.Sprintf("%s[%d].", at, i)
		listed[i] = quota.Name
		limit := func(name string, given *resource.Quantity) {
			in.notNegative(at+name, given)
			if given != nil && !hasParent {
				in.refuse(at+name, "is a limit on sharing, but there is no Cohort above to share with")
			}
		}
		limit("borrowingLimit", quota.BorrowingLimit)
		limit("lendingLimit", quota.LendingLimit)
		in.notNegative(at+"nominalQuota", quota.NominalQuota)
		switch {
		case quota.NominalQuota == nil:
			in.refuse(at+"nominalQuota", "missing")
		case in.raw.Kind == "ClusterQueue" && quota.LendingLimit != nil && quota.LendingLimit.Cmp(*quota.NominalQuota) > 0:
			in.refuse(at+"lendingLimit", "%s is more than the nominalQuota of %s", quota.LendingLimit, quota.NominalQuota)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(covered))) {
		in.refuse(at, "lists %v, but must list exactly the coveredResources %v", listed, covered)
	}
}

func (in *inspection) stopPolicy(policy string) {
	in.oneOf("spec.stopPolicy", policy, kueue.None, kueue.Hold, kueue.HoldAndDrain)
}

func (in *inspection) fairSharing(at string, setting kueue.Unread) {
	if setting != nil {
		in.warn(at, "fair sharing is not simulated; Jobs are admitted by priority and age")
	}
}

func (in *inspection) oneOf(at, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		in.refuse(at, "%q is not one of %s", value, strings.Join(allowed, ", "))
	}
}

func (in *inspection) require(at, value string) {
	if value == "" {
		in.refuse(at, "missing")
	}
}

func (in *inspection) notNegative(at string, quantity *resource.Quantity) {
	if quantity != nil && quantity.Sign() < 0 {
		in.refuse(at, "must not be negative")
	}
}

func (in *inspection) refuseAll(errs field.ErrorList) {
	for _, err := range errs {
		in.refuse(err.Field, "%s", err.ErrorBody())
	}
}
