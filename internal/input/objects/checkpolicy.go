package objects

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsdefaults "k8s.io/kubernetes/pkg/apis/apps/v1"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/policy"
	policydefaults "k8s.io/kubernetes/pkg/apis/policy/v1"
	policyvalidation "k8s.io/kubernetes/pkg/apis/policy/validation"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// HorizontalPodAutoscaler holds what all versions of that kind share. The fields of type any are accepted and dropped.
type HorizontalPodAutoscaler struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		ScaleTargetRef autoscalingv1.CrossVersionObjectReference `json:"scaleTargetRef"`
		MinReplicas    *int32                                    `json:"minReplicas"`
		MaxReplicas    int32                                     `json:"maxReplicas"`
		TargetCPU      any                                       `json:"targetCPUUtilizationPercentage"`
		Metrics        any                                       `json:"metrics"`
		Behavior       any                                       `json:"behavior"`
	} `json:"spec"`
	Status any `json:"status"`
}

func (in *inspection) podAutoscaler(hpa *HorizontalPodAutoscaler) {
	spec := &hpa.Spec
	spec.TargetCPU = nil
	spec.Metrics = nil
	spec.Behavior = nil
	hpa.Status = nil
	if spec.ScaleTargetRef.Kind == "" || spec.ScaleTargetRef.Name == "" {
		in.refuse("spec.scaleTargetRef", "needs a kind and a name")
	}
	in.notNegative(spec.MinReplicas, "minReplicas")
	if spec.MaxReplicas < 1 {
		in.refuse("spec.maxReplicas", "must be given, and be at least 1")
	} else if least := ptr.Deref(spec.MinReplicas, 1); least > spec.MaxReplicas {
		in.refuse("spec.minReplicas", fmt.Sprintf("%d is above maxReplicas, %d", least, spec.MaxReplicas))
	}
}

// Kubernetes validates its internal types. The conversions below only copy fields, and do not fail.

func (in *inspection) disruptionBudget(budget *policyv1.PodDisruptionBudget) {
	var spec policy.PodDisruptionBudgetSpec
	_ = policydefaults.Convert_v1_PodDisruptionBudgetSpec_To_policy_PodDisruptionBudgetSpec(&budget.Spec, &spec, nil)
	errs := policyvalidation.ValidatePodDisruptionBudgetSpec(spec, policyvalidation.PodDisruptionBudgetValidationOptions{}, specPath)
	switch {
	case in.entry.FromCluster && len(errs) > 0: // An API server keeps selectors that it would refuse today. They select nothing.
		budget.Spec.Selector = nil
		in.warn(errs[0].Field, "the budget is not applied: "+errs[0].Detail)
	case spec.MinAvailable != nil && spec.MaxUnavailable != nil:
		in.refuse("spec", "give minAvailable or maxUnavailable, not both")
	default:
		in.refuseAll(errs)
	}
	budget.Status = slimBudgetStatus(&budget.Status)
}

// slimBudgetStatus keeps the counts, and what shows whether the disruption controller finds the replicas of the pods' controllers.
func slimBudgetStatus(full *policyv1.PodDisruptionBudgetStatus) policyv1.PodDisruptionBudgetStatus {
	slim := policyv1.PodDisruptionBudgetStatus{
		DisruptionsAllowed: full.DisruptionsAllowed,
		CurrentHealthy:     full.CurrentHealthy,
		DesiredHealthy:     full.DesiredHealthy,
		ExpectedPods:       full.ExpectedPods,
	}
	for _, c := range full.Conditions {
		if c.Reason == policyv1.SyncFailedReason {
			slim.Conditions = append(slim.Conditions, metav1.Condition{Type: c.Type, Status: c.Status, Reason: c.Reason})
		}
	}
	return slim
}

func (in *inspection) resourceQuota(quota *v1.ResourceQuota) {
	var spec core.ResourceQuotaSpec
	_ = coredefaults.Convert_v1_ResourceQuotaSpec_To_core_ResourceQuotaSpec(&quota.Spec, &spec, nil)
	in.refuseAll(validation.ValidateResourceQuotaSpec(&spec, specPath))
	// What is used is counted from the pods and claims. A zero tells that a dump without claims lacks none.
	used := quota.Status.Used
	maps.DeleteFunc(used, func(name v1.ResourceName, amount resource.Quantity) bool {
		return !amount.IsZero() && !objectCount.MatchString(string(name))
	})
	quota.Status = v1.ResourceQuotaStatus{Used: used}
}

// objectCount matches the uses that a quota's status has to tell, since a dump may lack their objects.
var objectCount = regexp.MustCompile(`^(count/|services|secrets$|configmaps$|replicationcontrollers$|resourcequotas$)`)

func (in *inspection) deploymentStrategy(given *appsv1.DeploymentStrategy) {
	var strategy apps.DeploymentStrategy
	_ = appsdefaults.Convert_v1_DeploymentStrategy_To_apps_DeploymentStrategy(given, &strategy, nil)
	if oneOf(in, given.Type, "strategy.type", appsv1.RollingUpdateDeploymentStrategyType, appsv1.RecreateDeploymentStrategyType) {
		in.refuseAll(appsvalidation.ValidateDeploymentStrategy(&strategy, specPath.Child("strategy")))
	}
}

func (in *inspection) daemonSetStrategy(given *appsv1.DaemonSetUpdateStrategy) {
	var strategy apps.DaemonSetUpdateStrategy
	_ = appsdefaults.Convert_v1_DaemonSetUpdateStrategy_To_apps_DaemonSetUpdateStrategy(given, &strategy, nil)
	if oneOf(in, given.Type, "updateStrategy.type", appsv1.RollingUpdateDaemonSetStrategyType, appsv1.OnDeleteDaemonSetStrategyType) {
		in.refuseAll(appsvalidation.ValidateDaemonSetUpdateStrategy(&strategy, specPath.Child("updateStrategy")))
	}
}

func (in *inspection) statefulSetStrategy(spec *appsv1.StatefulSetSpec) {
	oneOf(in, spec.PodManagementPolicy, "podManagementPolicy", appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement)
	oneOf(in, spec.UpdateStrategy.Type, "updateStrategy.type",
		appsv1.RollingUpdateStatefulSetStrategyType, appsv1.OnDeleteStatefulSetStrategyType, kube.RecreateStatefulSet)
	if update := spec.UpdateStrategy.RollingUpdate; update != nil {
		in.notNegative(update.Partition, "updateStrategy.rollingUpdate.partition")
		if update.MaxUnavailable != nil {
			in.refuseAll(appsvalidation.ValidatePositiveIntOrPercent(*update.MaxUnavailable, specPath.Child("updateStrategy.rollingUpdate.maxUnavailable")))
		}
	}
}

func oneOf[T ~string](in *inspection, value T, name string, allowed ...T) bool {
	found := slices.Contains(allowed, value)
	if !found {
		in.refuseAll(field.ErrorList{field.NotSupported(specPath.Child(name), value, allowed)})
	}
	return found
}
