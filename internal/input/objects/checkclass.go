package objects

import (
	"fmt"
	"strings"

	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func (in *inspection) limitRange(limitRange *v1.LimitRange) {
	for i, limit := range limitRange.Spec.Limits {
		at := specPath.Child("limits").Index(i)
		in.checkAmounts(limit.Max, at.Child("max"))
		in.checkAmounts(limit.Min, at.Child("min"))
		in.checkAmounts(limit.Default, at.Child("default"))
		in.checkAmounts(limit.DefaultRequest, at.Child("defaultRequest"))
	}
	coredefaults.SetObjectDefaults_LimitRange(limitRange)
}

// serviceAccount counts as passed over, since only its name is read.
func (in *inspection) serviceAccount(account *v1.ServiceAccount) {
	account.Annotations = SlimAnnotations(account.Annotations)
	*account = v1.ServiceAccount{TypeMeta: account.TypeMeta, ObjectMeta: account.ObjectMeta}
	in.passedOver = in.kind
}

func (in *inspection) runtimeClass(class *nodev1.RuntimeClass) {
	if class.Overhead != nil {
		in.checkAmounts(class.Overhead.PodFixed, field.NewPath("overhead", "podFixed"))
	}
}

func (in *inspection) volumeClaim(claim *v1.PersistentVolumeClaim) {
	in.checkAmounts(claim.Spec.Resources.Requests, specPath.Child("resources", "requests"))
	options := metav1validation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: in.entry.FromCluster}
	in.refuseAll(metav1validation.ValidateLabelSelector(claim.Spec.Selector, options, specPath.Child("selector")))
}

func (in *inspection) deviceClass(class *resourceapi.DeviceClass) {
	in.deviceSelectors(class.Spec.Selectors, specPath)
}

func (in *inspection) deviceSelectors(selectors []resourceapi.DeviceSelector, parent *field.Path) {
	for i, selector := range selectors {
		at := parent.Child("selectors").Index(i).Child("cel")
		if selector.CEL == nil {
			in.refuse(at.String(), "missing")
		} else if in.entry.FromCluster { // An API server has compiled it, and that is slow.
			continue
		} else if result := kube.CompileDeviceSelector(selector.CEL.Expression); result.Error != nil {
			in.refuse(at.Child("expression").String(), strings.SplitN(result.Error.Detail, "\n", 2)[0])
		} else if result.MaxCost > resourceapi.CELSelectorExpressionMaxCost {
			in.refuse(at.Child("expression").String(), fmt.Sprintf("too complex: its estimated cost passes an API server's limit of %d", resourceapi.CELSelectorExpressionMaxCost))
		}
	}
}
