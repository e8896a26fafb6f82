package queueing

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

// refusal is why a Job cannot be admitted, as a word and as a sentence.
type refusal struct{ reason, detail string }

func refuse(reason, format string, args ...any) *refusal {
	return &refusal{reason, fmt.Sprintf(format, args...)}
}

// appliedCheck is an admission check as one queue lists it.
type appliedCheck struct {
	*kueue.AdmissionCheck
	onFlavors []string
}

// whyInactive gives Kueue's own reason, the first that applies. It is nil for an active queue.
func (c *catalog) whyInactive(queue *kueue.ClusterQueue, gates Gates) *refusal {
	if queue.DeletionTimestamp != nil {
		return refuse("Terminating", "it is being deleted")
	}
	if kueue.Stops(queue.Spec.StopPolicy) {
		return refuse("Stopped", "its stopPolicy is %s", queue.Spec.StopPolicy)
	}
	flavors := flavorsOf(queue)
	for _, name := range flavors {
		if c.flavors.byName[name] == nil {
			return refuse("FlavorNotFound", "ResourceFlavor %s is not in the input", name)
		}
	}
	for _, rule := range queue.Spec.AdmissionChecksStrategy.AdmissionChecks {
		if c.checks.byName[rule.Name] == nil {
			return refuse("AdmissionCheckNotFound", "AdmissionCheck %s is not in the input", rule.Name)
		}
	}
	checks := c.checksOf(queue)
	for _, check := range checks {
		if why := c.whyCheckInactive(check.AdmissionCheck); why != "" {
			return refuse("AdmissionCheckInactive", "AdmissionCheck %s %s", check.Name, why)
		}
	}
	if broken := brokenMultiKueueRule(checks, flavors); broken != nil {
		return broken
	}
	if broken := brokenConditionRule(checks); broken != nil && gates.AdmissionCheckValidationRules {
		return broken
	}
	for _, name := range flavors {
		wanted := c.flavors.byName[name].Spec.TopologyName
		if wanted != "" && c.topologies.byName[wanted] == nil && len(runBy(checks, kueue.MultiKueueController)) == 0 {
			return refuse("TopologyNotFound", "Topology %s of flavor %s is not in the input", wanted, name)
		}
	}
	return nil
}

func (c *catalog) whyCheckInactive(check *kueue.AdmissionCheck) string {
	switch conditions := check.Status.Conditions; {
	case len(conditions) > 0 && !meta.IsStatusConditionTrue(conditions, "Active"):
		return "lacks the condition Active=True"
	case len(conditions) == 0 && check.Spec.ControllerName == kueue.ProvisioningController && c.configOf(check) == nil:
		return "names no ProvisioningRequestConfig that is in the input"
	}
	return ""
}

func brokenMultiKueueRule(checks []appliedCheck, flavors []string) *refusal {
	remote := runBy(checks, kueue.MultiKueueController)
	local := runBy(checks, kueue.ProvisioningController)
	switch {
	case len(remote) == 0:
	case len(remote) > 1:
		return refuse("MultipleMultiKueueAdmissionChecks", "%s and %s are both MultiKueue checks", remote[0].Name, remote[1].Name)
	case len(remote[0].onFlavors) > 0 && !sets.New(remote[0].onFlavors...).Equal(sets.New(flavors...)):
		return refuse("MultiKueueAdmissionCheckAppliedPerFlavor", "the MultiKueue check %s must apply to all of its flavors", remote[0].Name)
	case len(local) > 0:
		return refuse("MultiKueueWithProvisioningRequest", "it has both the MultiKueue check %s and the provisioning check %s", remote[0].Name, local[0].Name)
	}
	return nil
}

// brokenConditionRule is for the two rules that a check could opt into from Kueue v0.9 to v0.11.
func brokenConditionRule(checks []appliedCheck) *refusal {
	for _, check := range checks {
		if meta.IsStatusConditionTrue(check.Status.Conditions, "SingleInstanceInClusterQueue") && len(runBy(checks, check.Spec.ControllerName)) > 1 {
			return refuse("MultipleSingleInstanceControllerAdmissionChecks", "it may have only one check of the controller %s", check.Spec.ControllerName)
		}
	}
	for _, check := range checks {
		if meta.IsStatusConditionTrue(check.Status.Conditions, "FlavorIndependent") && len(check.onFlavors) > 0 {
			return refuse("FlavorIndependentAdmissionCheckAppliedPerFlavor", "AdmissionCheck %s may not have onFlavors", check.Name)
		}
	}
	return nil
}

func flavorsOf(queue *kueue.ClusterQueue) []string {
	var names []string
	for _, group := range queue.Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			names = append(names, flavor.Name)
		}
	}
	return names
}

// checksOf leaves out those that are not in the input.
func (c *catalog) checksOf(queue *kueue.ClusterQueue) []appliedCheck {
	var checks []appliedCheck
	for _, rule := range queue.Spec.AdmissionChecksStrategy.AdmissionChecks {
		if check := c.checks.byName[rule.Name]; check != nil {
			checks = append(checks, appliedCheck{check, rule.OnFlavors})
		}
	}
	return checks
}

func (c *catalog) configOf(check *kueue.AdmissionCheck) *kueue.ProvisioningRequestConfig {
	return c.configs.byName[check.Spec.Parameters.Name]
}

func runBy(checks []appliedCheck, controller string) []appliedCheck {
	return slices.DeleteFunc(slices.Clone(checks), func(check appliedCheck) bool { return check.Spec.ControllerName != controller })
}
