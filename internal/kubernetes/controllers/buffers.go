package controllers

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

const bufferReady = "ReadyForProvisioning"

// BufferOptions are the autoscaler's flags for CapacityBuffers.
type BufferOptions struct {
	// Inject is --capacity-buffer-pod-injection-enabled.
	Inject bool
	// Controller is --capacity-buffer-controller-enabled. Without it, a buffer is what its status says.
	Controller bool
	// NoDryRun is --capacity-buffer-pod-dry-run-enabled=false.
	NoDryRun bool
	// SmallerCount is how older releases count: the smaller of replicas and percentage, rounded down.
	SmallerCount bool
}

// buffer is a CapacityBuffer that is ready for provisioning.
type buffer struct {
	*objects.CapacityBuffer
	entry *objects.Entry
	// byStatus means that its status says how many pods it has, and not its spec.
	byStatus bool
	// model is the pod of its template. The newest pod of its targets wins over that.
	model   *v1.Pod
	denial  apiserver.Denial
	targets []*workload
	// scale is what a percentage is of. If it is nil, that is the targets' pods.
	scale *int
}

// readBuffers puts the oldest first, since that is the first to get a share of a ResourceQuota.
func (l *loader) readBuffers() {
	for given, entry := range objects.Each[*objects.CapacityBuffer](l.store) {
		b := &buffer{CapacityBuffer: given, entry: entry}
		read := l.readBufferSpec
		if !l.bufferOptions.Controller {
			read = l.readBufferStatus
		}
		if why := read(b); why != "" {
			l.diagnostics.Add(entry.Diagnose(diag.Simulated, "", "keeps no room, because %s", why).On(why))
		} else if b.model != nil {
			l.buffers = append(l.buffers, b)
		}
	}
	slices.SortStableFunc(l.buffers, func(a, b *buffer) int {
		return cmp.Or(createdAt(a).Compare(createdAt(b)), strings.Compare(a.Name, b.Name))
	})
}

// createdAt makes what is yet to be created newer than all that the cluster has.
func createdAt(object metav1.Object) time.Time {
	if created := object.GetCreationTimestamp(); !created.IsZero() {
		return created.Time
	}
	return time.Unix(math.MaxUint32, 0)
}

// readBufferStatus says why the buffer is not ready, if it is not.
func (l *loader) readBufferStatus(b *buffer) (why string) {
	status := &b.Status
	b.byStatus = true
	switch {
	case status.Replicas == nil && len(status.Conditions) == 0:
		return "it has no status, and --capacity-buffer-controller-enabled is off"
	case status.PodTemplateRef == nil || status.Replicas == nil || meta.IsStatusConditionFalse(status.Conditions, bufferReady) ||
		!meta.IsStatusConditionTrue(status.Conditions, bufferReady) && !meta.IsStatusConditionTrue(status.Conditions, "Provisioning"):
		return "its status is not " + bufferReady
	case ptr.Deref(status.ProvisioningStrategy, "") != objects.ActiveCapacity:
		return "the provisioningStrategy in its status is not " + objects.ActiveCapacity
	}
	return l.readPodTemplate(b, status.PodTemplateRef.Name)
}

// readBufferSpec is readBufferStatus for a buffer whose status the autoscaler's own controller writes.
func (l *loader) readBufferSpec(b *buffer) (why string) {
	switch spec := &b.Spec; {
	case *spec.ProvisioningStrategy != objects.ActiveCapacity:
		return "its provisioningStrategy is not " + objects.ActiveCapacity
	case spec.Replicas == nil && spec.Percentage == nil && spec.Limits == nil:
		return "it has no replicas, percentage or limits"
	case spec.PodTemplateRef != nil:
		why = l.readPodTemplate(b, spec.PodTemplateRef.Name)
	case spec.ScalableRef != nil:
		why = l.readScalable(b, spec.ScalableRef)
	default:
		return "it has neither a podTemplateRef nor a scalableRef"
	}
	if b.model != nil && b.Spec.Limits != nil {
		if _, limited := podsWithin(b.Spec.Limits, b.model); !limited {
			return "its pod requests none of the resources in its limits"
		}
	}
	return why
}

func (l *loader) readPodTemplate(b *buffer, name string) (why string) {
	entry := l.store.Find("", "PodTemplate", b.Namespace, name)
	if entry == nil {
		return l.noteUnseen(b, "PodTemplate", name)
	}
	l.makeBufferModel(b, &entry.Object.(*v1.PodTemplate).Template)
	return ""
}

func (l *loader) readScalable(b *buffer, ref *objects.ScalableRef) (why string) {
	entry := l.store.Find(ref.APIGroup, ref.Kind, b.Namespace, ref.Name)
	w := l.byOwner[objectKey{ref.Kind, b.Namespace, ref.Name}]
	if entry == nil {
		if w != nil && w.entry.Group != ref.APIGroup {
			return "its scalableRef needs apiGroup: " + w.entry.Group
		}
		return l.readUnseenScalable(b, ref)
	}
	switch object := entry.Object.(type) {
	case *objects.Custom:
		return l.readCustomScalable(b, entry)
	case *batchv1.Job: // It has no scale subresource, so its pods play no part.
		b.scale = new(int(*object.Spec.Parallelism))
	default:
		if w == nil || objects.ReplicasOf(object) == nil {
			return "a " + ref.Kind + " cannot be scaled"
		}
		b.targets = []*workload{w}
	}
	l.makeBufferModel(b, objects.TemplateOf(entry.Object))
	return ""
}

// readCustomScalable takes the kind's scale subresource to select its first pod set, such as a LeaderWorkerSet's leaders.
func (l *loader) readCustomScalable(b *buffer, entry *objects.Entry) (why string) {
	at := slices.IndexFunc(l.customs, func(c *custom) bool { return c.entry == entry })
	if at < 0 || len(l.customs[at].sets) == 0 || l.customs[at].sets[0].spec.Template == nil {
		return l.readUnseenScalable(b, b.Spec.ScalableRef)
	}
	c := l.customs[at]
	set := l.customs[at].sets[0]
	switch {
	case !c.wanted.Scalable:
		return "a " + c.kind + " cannot be scaled"
	case c.scale == 0:
		return "its " + c.kind + " has no pod to copy, and the autoscaler cannot read the template of that kind"
	}
	b.scale = &c.scale
	b.targets = append([]*workload{set.workload}, set.children...)
	l.makeBufferModel(b, set.template)
	return ""
}

// readUnseenScalable goes by the status, since only that tells of a workload that the cluster has and we cannot read.
func (l *loader) readUnseenScalable(b *buffer, ref *objects.ScalableRef) (why string) {
	if b.Status.Replicas != nil {
		return l.readBufferStatus(b)
	}
	return l.noteUnseen(b, ref.Kind, ref.Name)
}

// noteUnseen makes the input incomplete, unless the cluster says that the buffer is not ready there either.
func (l *loader) noteUnseen(b *buffer, kind, name string) (why string) {
	if meta.IsStatusConditionFalse(b.Status.Conditions, bufferReady) {
		return "its " + kind + " " + name + " is not in the input"
	}
	l.noteLeftOut(b.entry, "copies the pod of %s %s, which is not in the input, so its pods are left out", kind, name)
	return ""
}

// makeBufferModel admits the pod if the controller would try it out on the API server.
func (l *loader) makeBufferModel(b *buffer, template *v1.PodTemplateSpec) {
	if b.byStatus || l.bufferOptions.NoDryRun {
		b.model = apiserver.Defaulted(template, b.Namespace)
		return
	}
	admitted, err := l.admitter.FromTemplate(apiserver.PodRequest{Namespace: b.Namespace, Template: template}, b.entry)
	l.note(err)
	b.model = admitted.Pod
	b.denial = admitted.Denial
}

// podsWithin is not limited if the pod requests none of the resources.
func podsWithin(limits v1.ResourceList, pod *v1.Pod) (count int, limited bool) {
	for name, request := range kube.Requests(pod) {
		if limit, has := limits[name]; has && request.Sign() > 0 && (!limited || kube.Times(limit, request) < count) {
			count = kube.Times(limit, request)
			limited = true
		}
	}
	return count, limited
}
