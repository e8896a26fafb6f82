package scenario

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/decision"
	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// checkFlag warns of the objects of a kind whose flag is off, and of a flag that is on without any, as in the usual dump.
func checkFlag[T metav1.Object](s *Scenario, store *objects.Store, resource, flag string, on bool) {
	if on {
		if len(objects.All[T](store)) == 0 {
			s.Diagnostics.Add(diag.ObjectsNotDumped.New(diag.Flag(flag),
				"--%s is on, and the input has no %s; if the cluster has any, add them to the dump, and if not, give --%[1]s=false", flag, resource))
		}
		return
	}
	for _, entry := range objects.Each[T](store) {
		s.PassedOver[entry.Kind]++
		s.Diagnostics.Add(entry.Diagnose(diag.NoEffect, "", "has no effect without --%s", flag))
	}
}

// readQuotas goes by name, as an API server lists them.
func (s *Scenario) readQuotas(store *objects.Store) (quotas []decision.Quota) {
	if !s.CapacityQuotas {
		return nil
	}
	for given, entry := range objects.Each[*objects.CapacityQuota](store) {
		quota := decision.Quota{Name: entry.Kind + "/" + given.Name, Limits: map[string]int64{}}
		if selector := given.Spec.Selector; selector != nil {
			var err error
			quota.Scope, err = metav1.LabelSelectorAsSelector(selector)
			if err != nil {
				s.Diagnostics.Add(entry.Diagnose(diag.Simulated, "spec.selector", "is not valid, so the autoscaler does not enforce the quota: %v", err))
				continue
			}
		}
		for name, limit := range given.Spec.Limits.Resources {
			quota.Limits[string(name)] = limit.Value()
		}
		quotas = append(quotas, quota)
	}
	slices.SortFunc(quotas, func(a, b decision.Quota) int { return strings.Compare(a.Name, b.Name) })
	return quotas
}
