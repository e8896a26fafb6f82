// Package admission adds what an API server adds to a new object: defaults, priority,
// overhead and the default StorageClass. It also applies ResourceQuotas. It never writes to the store.
package admission

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	schedulinghelpers "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Admitter changes a new pod or volume claim as the API server's admission would.
type Admitter struct {
	store       *objects.Store
	diagnostics *diag.List
	limitRanges map[string][]*v1.LimitRange
	// priorities is keyed by class name; the empty name is the global default.
	priorities          map[string]*schedulingv1.PriorityClass
	defaultStorageClass *string
}

// NewAdmitter reads the store's classes and limit ranges.
func NewAdmitter(store *objects.Store, diagnostics *diag.List) *Admitter {
	a := &Admitter{
		store: store, diagnostics: diagnostics, defaultStorageClass: defaultStorageClass(store),
		limitRanges: map[string][]*v1.LimitRange{}, priorities: map[string]*schedulingv1.PriorityClass{"": {}},
	}
	for limitRange := range objects.Each[*v1.LimitRange](store) {
		a.limitRanges[limitRange.Namespace] = append(a.limitRanges[limitRange.Namespace], limitRange)
	}
	// A dump seldom has the PriorityClasses, but its pods show their values.
	for pod := range objects.Each[*v1.Pod](store) {
		if name := pod.Spec.PriorityClassName; name != "" && pod.Spec.Priority != nil && a.priorities[name] == nil {
			a.priorities[name] = &schedulingv1.PriorityClass{
				ObjectMeta: metav1.ObjectMeta{Name: name}, Value: *pod.Spec.Priority, PreemptionPolicy: pod.Spec.PreemptionPolicy,
			}
		}
	}
	for _, class := range slices.Concat(schedulinghelpers.SystemPriorityClasses(), objects.All[*schedulingv1.PriorityClass](store)) {
		a.priorities[class.Name] = class
		if current := a.priorities[""]; class.GlobalDefault && (!current.GlobalDefault || class.Value < current.Value) {
			a.priorities[""] = class
		}
	}
	return a
}

// WithDiagnostics returns an Admitter that puts its diagnostics elsewhere, so that another goroutine can use it.
func (a *Admitter) WithDiagnostics(diagnostics *diag.List) *Admitter {
	other := *a
	other.diagnostics = diagnostics
	return &other
}

// FromTemplate returns the admitted pod, still without a name, that a template makes. Problems are reported at origin.
func (a *Admitter) FromTemplate(template *v1.PodTemplateSpec, namespace string, origin *objects.Entry) (*v1.Pod, error) {
	return a.admit(Defaulted(template, namespace), origin)
}

// Defaulted is the pod of a template before admission.
func Defaulted(template *v1.PodTemplateSpec, namespace string) *v1.Pod {
	pod := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: template.Labels, Annotations: objects.SlimAnnotations(template.Annotations)},
		Spec:       objects.SlimSpec(template.Spec.DeepCopy()),
	}
	coredefaults.SetObjectDefaults_Pod(pod)
	return pod
}

// Pod returns a pod of the input, admitted. One that an API server has admitted can lack only its priority.
func (a *Admitter) Pod(pod *v1.Pod, entry *objects.Entry) (*v1.Pod, error) {
	if entry.PriorityOmitted && a.priorities[""].GlobalDefault {
		pod = new(*pod)
		pod.Spec.Priority = nil
	}
	if !entry.Created {
		return a.admit(pod, entry)
	}
	if pod.Spec.Priority == nil {
		pod = new(*pod)
		a.setPriority(&pod.Spec, entry)
	}
	return pod, nil
}

// admit returns a defaulted pod as it is, or else an admitted copy.
func (a *Admitter) admit(pod *v1.Pod, origin *objects.Entry) (*v1.Pod, error) {
	if pod.Spec.Priority == nil || a.store.TolerateExtendedResources {
		pod = new(*pod)
	}
	a.setPriority(&pod.Spec, origin)
	if a.store.TolerateExtendedResources {
		tolerateExtendedResources(&pod.Spec)
	}
	spec := &pod.Spec
	if spec.RuntimeClassName == nil && spec.Resources == nil && spec.Affinity == nil && len(a.limitRanges[pod.Namespace]) == 0 {
		return pod, nil
	}
	pod = pod.DeepCopy()
	mergeLabelKeys(pod, pod.Labels)
	if err := errors.Join(a.applyRuntimeClass(&pod.Spec, origin), a.applyResourceDefaults(pod, origin), objects.CheckTotals(&pod.Spec)); err != nil {
		return nil, origin.Problemf("", "%v", err)
	}
	return pod, nil
}

func (a *Admitter) setPriority(spec *v1.PodSpec, origin *objects.Entry) {
	switch class := a.priorities[spec.PriorityClassName]; {
	case spec.Priority != nil:
	case class == nil:
		a.WarnMissing(origin, "PriorityClass", spec.PriorityClassName, "priority 0 is assumed")
	default:
		spec.PriorityClassName = class.Name
		spec.Priority = &class.Value
		spec.PreemptionPolicy = cmp.Or(spec.PreemptionPolicy, class.PreemptionPolicy)
	}
}

// WarnMissing warns that origin names an object that is not in the input.
func (a *Admitter) WarnMissing(origin *objects.Entry, kind, name, consequence string) {
	missing := origin.Diagnose(diag.Examined, "", "%s %q is not in the input, so %s", kind, name, consequence)
	a.diagnostics.Add(missing.On(kind + "/" + name))
}

func (a *Admitter) applyRuntimeClass(spec *v1.PodSpec, origin *objects.Entry) error {
	if spec.RuntimeClassName == nil {
		return nil
	}
	entry := a.store.Find(nodev1.GroupName, "RuntimeClass", "", *spec.RuntimeClassName)
	if entry == nil {
		a.WarnMissing(origin, "RuntimeClass", *spec.RuntimeClassName, "it adds no overhead")
		return nil
	}
	class := entry.Object.(*nodev1.RuntimeClass)
	if class.Overhead != nil && spec.Overhead == nil {
		spec.Overhead = class.Overhead.PodFixed.DeepCopy()
	}
	if class.Scheduling == nil {
		return nil
	}
	if labels.Conflicts(spec.NodeSelector, class.Scheduling.NodeSelector) {
		return fmt.Errorf("its nodeSelector conflicts with that of RuntimeClass %s", class.Name)
	}
	spec.NodeSelector = labels.Merge(spec.NodeSelector, class.Scheduling.NodeSelector)
	spec.Tolerations = append(spec.Tolerations, class.Scheduling.Tolerations...)
	return nil
}

// applyResourceDefaults runs Kubernetes' own code, which works on its internal pod type.
func (a *Admitter) applyResourceDefaults(pod *v1.Pod, origin *objects.Entry) error {
	if pod.Spec.Resources == nil && len(a.limitRanges[pod.Namespace]) == 0 {
		return nil
	}
	var internal core.Pod
	if err := coredefaults.Convert_v1_PodSpec_To_core_PodSpec(&pod.Spec, &internal.Spec, nil); err != nil {
		return err
	}
	for _, limitRange := range a.limitRanges[pod.Namespace] {
		if err := limitranger.PodMutateLimitFunc(limitRange, &internal); err != nil {
			return err
		}
	}
	kube.DefaultPodLevelResources(&internal)
	for _, limitRange := range a.limitRanges[pod.Namespace] {
		if err := limitranger.PodValidateLimitFunc(limitRange, &internal); err != nil {
			outside := origin.Diagnose(diag.Examined, "", "LimitRange %s would refuse its pods, which are simulated all the same: %v", limitRange.Name, err)
			a.diagnostics.Add(outside.On(limitRange.Namespace + "/" + limitRange.Name))
		}
	}
	pod.Spec = v1.PodSpec{}
	return coredefaults.Convert_core_PodSpec_To_v1_PodSpec(&internal.Spec, &pod.Spec, nil)
}

// RefusingRange names a LimitRange that an admitted pod is outside of. It is empty if there is none.
func (a *Admitter) RefusingRange(pod *v1.Pod) string {
	for _, limitRange := range a.limitRanges[pod.Namespace] {
		if defaultsBelowRequest(limitRange, pod) {
			return limitRange.Name
		}
		var internal core.Pod
		if coredefaults.Convert_v1_PodSpec_To_core_PodSpec(&pod.Spec, &internal.Spec, nil) == nil && limitranger.PodValidateLimitFunc(limitRange, &internal) != nil {
			return limitRange.Name
		}
	}
	return ""
}

// defaultsBelowRequest reports whether the range has given a container a limit that its request exceeds, which is invalid.
func defaultsBelowRequest(limitRange *v1.LimitRange, pod *v1.Pod) bool {
	for container := range kube.Containers(&pod.Spec) {
		for _, item := range limitRange.Spec.Limits {
			for name, limit := range item.Default {
				request := container.Resources.Requests[name]
				if limit.Equal(container.Resources.Limits[name]) && request.Cmp(limit) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// WithLabels returns a copy of an admitted pod, as if it had been admitted with these labels too.
func WithLabels(admitted *v1.Pod, added labels.Set) *v1.Pod {
	pod := new(*admitted)
	pod.Labels = labels.Merge(pod.Labels, added)
	pod.Spec.Affinity = pod.Spec.Affinity.DeepCopy()
	mergeLabelKeys(pod, added)
	return pod
}

// mergeLabelKeys writes matchLabelKeys and mismatchLabelKeys into the selectors, as the API server does for pod affinity.
func mergeLabelKeys(pod *v1.Pod, values map[string]string) {
	for _, term := range slices.Concat(kube.RequiredAffinity(&pod.Spec), kube.RequiredAntiAffinity(&pod.Spec)) {
		require := func(keys []string, operator metav1.LabelSelectorOperator) {
			for _, key := range keys {
				if value, has := values[key]; has && term.LabelSelector != nil {
					term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions,
						metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
		require(term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		require(term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
}

// LimitedNamespaces are those that have a LimitRange.
func (a *Admitter) LimitedNamespaces() sets.Set[string] { return sets.KeySet(a.limitRanges) }
