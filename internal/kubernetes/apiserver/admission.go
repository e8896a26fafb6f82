package apiserver

import (
	"slices"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// Admitter takes new pods and volume claims through Kubernetes' admission plugins. It never writes to the store.
type Admitter struct {
	store       *objects.Store
	diagnostics *diag.List
	// plugins are set up on first use, since a caller without a store may make no pod.
	plugins             func() *admissionPlugins
	defaultStorageClass *string
	// written has the outcome for each distinct Pod of the manifests.
	written map[*v1.PodTemplateSpec]Admitted
}

// NewAdmitter admits to the cluster that the store describes.
func NewAdmitter(store *objects.Store, diagnostics *diag.List) *Admitter {
	return &Admitter{
		store:               store,
		diagnostics:         diagnostics,
		plugins:             sync.OnceValue(func() *admissionPlugins { return newAdmissionPlugins(store) }),
		defaultStorageClass: defaultStorageClass(store),
		written:             map[*v1.PodTemplateSpec]Admitted{},
	}
}

// WithDiagnostics returns an Admitter that puts its diagnostics elsewhere, so that another goroutine can use it.
func (a *Admitter) WithDiagnostics(diagnostics *diag.List) *Admitter {
	other := *a
	other.diagnostics = diagnostics
	other.written = map[*v1.PodTemplateSpec]Admitted{}
	return &other
}

// PodRequest is a pod that someone asks the API server to create.
type PodRequest struct {
	Namespace string
	// Template is whole, since admission reads more of it than scheduling does. It is nil if the input has only a copy of the pod.
	Template *v1.PodTemplateSpec
	// ByOperator means that an operator builds the pod, and may add what the template lacks.
	ByOperator bool
	// Webhooks, if set, changes the pod as the mutating webhooks would.
	Webhooks func(*v1.Pod) *v1.Pod

	// exists marks a Pod that describes the cluster, and so is taken as it is written.
	exists bool
}

// Admitted is the outcome of admission. A pod that is refused has what the other plugins gave it.
type Admitted struct {
	Pod    *v1.Pod
	Denial Denial
}

// Denial is why admission refuses an object. The zero value admits it.
type Denial struct {
	Plugin string
	// Quota names the ResourceQuota that has no room, if one is the cause.
	Quota string
	// Message is the API server's.
	Message string
}

// Refuses is false for the zero value.
func (d Denial) Refuses() bool { return d.Plugin != "" }

// FromTemplate admits the pod, still without a name, that a template makes. Problems are reported at origin.
func (a *Admitter) FromTemplate(request PodRequest, origin *objects.Entry) (Admitted, error) {
	pod := Defaulted(request.Template, request.Namespace)
	a.warnOfMissingClasses(&pod.Spec, origin)
	admitted, err := a.plugins().admit(request, pod)
	if err != nil {
		return Admitted{}, origin.Problemf("", "%v", err)
	}
	mergeLabelKeys(admitted.Pod, admitted.Pod.Labels)
	return admitted, nil
}

// Defaulted is the pod of a template before admission.
func Defaulted(template *v1.PodTemplateSpec, namespace string) *v1.Pod {
	whole := template.Spec.DeepCopy()
	pod := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: template.Labels, Annotations: objects.SlimAnnotations(template.Annotations)},
		Spec:       objects.SlimSpec(whole),
	}
	pod.Spec.Volumes = objects.SlimVolumes(whole.Volumes)
	coredefaults.SetObjectDefaults_Pod(pod)
	return pod
}

// Pod admits a pod of the input. One that an API server has admitted can lack only its priority.
func (a *Admitter) Pod(pod *v1.Pod, entry *objects.Entry) (Admitted, error) {
	if entry.PriorityOmitted && a.plugins().priorities[""].PriorityClassName != "" {
		pod = new(*pod)
		pod.Spec.Priority = nil
	}
	if entry.FromCluster {
		return Admitted{Pod: a.withPriority(pod, entry)}, nil
	}

	a.warnOfMissingClasses(&pod.Spec, entry)
	admitted, err := a.admitWritten(pod, entry)
	if err != nil {
		return Admitted{}, entry.Problemf("", "%v", err)
	}
	if pod.Spec.Affinity != nil {
		admitted.Pod = WithLabels(admitted.Pod, pod.Labels)
	}
	return admitted, nil
}

// admitWritten runs the plugins once for pods that differ only by their names, labels and nodes.
func (a *Admitter) admitWritten(pod *v1.Pod, entry *objects.Entry) (Admitted, error) {
	plugins := a.plugins()
	request := PodRequest{Namespace: pod.Namespace, Template: entry.Written, exists: !plugins.isDump || pod.Status.Phase != ""}
	like, seen := a.written[entry.Written]
	if !seen {
		if pod.Spec.Resources == nil && !plugins.concern(request, &pod.Spec) {
			return Admitted{Pod: pod}, nil
		}
		var err error
		like, err = plugins.admit(request, pod)
		if err != nil {
			return Admitted{}, err
		}
		if entry.Written != nil {
			a.written[entry.Written] = like
		}
	}

	admitted := new(*pod)
	admitted.Spec = like.Pod.Spec
	admitted.Spec.NodeName = pod.Spec.NodeName
	return Admitted{admitted, like.Denial}, nil
}

// Readmit says whether another pod like an admitted one would be refused today. Its template may be nil.
func (a *Admitter) Readmit(pod *v1.Pod, template *v1.PodTemplateSpec) Denial {
	pod = new(*pod)
	if pod.Spec.PriorityClassName != "" {
		pod.Spec.Priority = nil
		pod.Spec.PreemptionPolicy = nil
	}
	pod.Spec.Overhead = nil
	admitted, _ := a.plugins().admit(PodRequest{Namespace: pod.Namespace, Template: template, exists: true}, pod) // Its totals were checked when it was read.
	return admitted.Denial
}

func (a *Admitter) withPriority(pod *v1.Pod, origin *objects.Entry) *v1.Pod {
	if pod.Spec.Priority != nil {
		return pod
	}
	resolved, found := a.plugins().priorities[pod.Spec.PriorityClassName]
	if !found {
		a.WarnMissing(origin, "PriorityClass", pod.Spec.PriorityClassName, "priority 0 is assumed")
		return pod
	}
	pod = new(*pod)
	pod.Spec.PriorityClassName = resolved.PriorityClassName
	pod.Spec.Priority = resolved.Priority
	if pod.Spec.PreemptionPolicy == nil {
		pod.Spec.PreemptionPolicy = (*v1.PreemptionPolicy)(resolved.PreemptionPolicy)
	}
	return pod
}

// warnOfMissingClasses is for the classes of which the input cannot tell whether they exist.
func (a *Admitter) warnOfMissingClasses(spec *v1.PodSpec, origin *objects.Entry) {
	plugins := a.plugins()
	if spec.Priority == nil && !plugins.knowsPriorityClass(spec.PriorityClassName) {
		a.WarnMissing(origin, "PriorityClass", spec.PriorityClassName, "priority 0 is assumed")
	}
	if spec.RuntimeClassName != nil && !plugins.knowsRuntimeClass(*spec.RuntimeClassName) {
		a.WarnMissing(origin, "RuntimeClass", *spec.RuntimeClassName, "it adds no overhead")
	}
}

// WarnMissing warns that origin names an object that is not in the input.
func (a *Admitter) WarnMissing(origin *objects.Entry, kind, name, consequence string) {
	missing := origin.Diagnose(diag.Examined, "", "%s %q is not in the input, so %s", kind, name, consequence)
	a.diagnostics.Add(missing.On(kind + "/" + name))
}

// Doubts says what the input does not tell of how such a pod is admitted. Each continues a sentence that names its workload.
func (a *Admitter) Doubts(request PodRequest) []string {
	plugins := a.plugins()
	return slices.Concat(
		plugins.annotationDoubts(request.Namespace),
		plugins.podSecurityDoubts(request),
		plugins.criticalQuotaDoubts(request),
		plugins.deviceQuotaDoubts(request),
	)
}
