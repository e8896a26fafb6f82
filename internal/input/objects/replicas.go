package objects

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// replicas spares a source's pods their decoding and checks: a pod with the outline of one that
// drew no message is a copy of that one, with its own name and labels. Most of a dump is such pods.
type replicas struct {
	sync.RWMutex
	models map[string]model
	// labels has the sets that each model's copies have had so far, for later ones to share.
	labels map[labelsOf]map[string]string
	bytes  int
}

type labelsOf struct {
	model *Entry
	text  string
}

// Replicas mostly come in a row, so little is lost by forgetting the outlines when they pass this size.
const mostOutlineBytes = 16 << 20

// model is a decoded pod.
type model struct {
	*Entry
	namespaceOmitted bool
	// keptVolumes has those of its outline's volumes that the pod still names, by their place there.
	keptVolumes map[int]string
	// startSeconds is its outline's, and annotations has the set that its copies share for each other value.
	startSeconds string
	annotations  *sync.Map
}

// copier is the memory that one goroutine needs to copy pods.
type copier struct {
	outline
	// spare pods are allocated together: the allocator would round each one's size up by a tenth.
	spare []v1.Pod
}

var copiers = sync.Pool{New: func() any { return &copier{} }}

func (c *copier) newPod() (pod *v1.Pod) {
	if len(c.spare) == 0 {
		c.spare = make([]v1.Pod, 128)
	}
	pod = &c.spare[0]
	c.spare = c.spare[1:]
	return pod
}

func (d *decoder) decodePod(source *manifest.Object) decoded {
	c := copiers.Get().(*copier)
	defer copiers.Put(c)
	o := &c.outline
	if !o.read(source.JSON) {
		return d.inspect(source, true)
	}
	if m, labels, found := d.replicas.find(o); found {
		d.kept.Add(1)
		return m.copyTo(c.newPod(), o, labels, source)
	}
	result := d.inspect(source, true)
	if len(result.problems)+len(result.warnings) == 0 && result.large == nil {
		d.replicas.add(o, result)
	}
	return result
}

func (r *replicas) find(o *outline) (m model, labels map[string]string, found bool) {
	r.RLock()
	m, found = r.models[string(o.text)]
	labels, shared := r.labels[labelsOf{m.Entry, string(o.labels)}]
	r.RUnlock()
	for i, name := range m.keptVolumes {
		found = found && string(o.volumes[i]) == name
	}
	if found && !shared {
		labels, found = r.relabel(m.Entry, string(o.labels))
	}
	return m, labels, found
}

// relabel returns a model's labels with an outline's values. It is false if one of those is not valid.
func (r *replicas) relabel(model *Entry, text string) (map[string]string, bool) {
	labels := maps.Clone(model.Object.GetLabels())
	for rest := text; rest != ""; {
		var key, value string
		key, rest, _ = strings.Cut(rest, `"`)
		value, rest, _ = strings.Cut(rest, `"`)
		if labels[key] != value && len(validation.IsValidLabelValue(value)) > 0 { // The model's own values have been checked.
			return nil, false
		}
		labels[key] = value
	}
	r.Lock()
	defer r.Unlock()
	r.makeRoom(len(text))
	r.labels[labelsOf{model, text}] = labels
	return labels, true
}

func (m model) copyTo(pod *v1.Pod, o *outline, labels map[string]string, source *manifest.Object) decoded {
	*pod = *m.Object.(*v1.Pod)
	entry := *m.Entry
	pod.Name = string(o.own[podName])
	pod.UID = types.UID(o.own[podUID])
	pod.ResourceVersion = string(o.own[podVersion])
	pod.Labels = labels
	pod.CreationTimestamp = o.created
	pod.Spec.NodeName = string(o.own[podNode])
	if seconds := o.startSeconds(); seconds != m.startSeconds && !slices.ContainsFunc(pod.Status.Conditions, SaysUnready) {
		pod.Annotations = m.annotationsFor(seconds)
	}
	entry.Object = pod
	entry.At = source.Position
	if m.Manifest != nil { // It is merged and validated as it was written.
		entry.Manifest = new(*m.Manifest)
		entry.Manifest.JSON = bytes.Clone(source.JSON)
	}
	result := decoded{entry: &entry, namespaceOmitted: m.namespaceOmitted}
	result.noteTime(o.created)
	result.noteTime(o.newest)
	return result
}

func (m model) annotationsFor(startSeconds string) map[string]string {
	shared, known := m.annotations.Load(startSeconds)
	if !known {
		shared, _ = m.annotations.LoadOrStore(startSeconds, withStartSeconds(m.Object.GetAnnotations(), startSeconds))
	}
	return shared.(map[string]string)
}

func (r *replicas) add(o *outline, result decoded) {
	pod := result.entry.Object.(*v1.Pod)
	if slices.ContainsFunc(pod.Status.Conditions, func(c v1.PodCondition) bool { return c.Type == v1.PodResizePending || isScheduled(&c) }) {
		return // Those conditions keep their times.
	}
	if written := result.entry.Manifest; written != nil && len(written.Problems) > 0 {
		return // They name this pod.
	}
	m := model{result.entry, result.namespaceOmitted, map[int]string{}, o.startSeconds(), &sync.Map{}}
	for i, name := range o.volumes {
		if namesVolume(&pod.Spec, string(name)) {
			m.keptVolumes[i] = string(name)
		}
	}
	r.Lock()
	defer r.Unlock()
	r.makeRoom(len(o.text) + len(o.labels))
	r.models[string(o.text)] = m
	r.labels[labelsOf{m.Entry, string(o.labels)}] = pod.Labels
}

func (r *replicas) makeRoom(size int) {
	r.bytes += size
	if r.models == nil || r.bytes > mostOutlineBytes {
		r.models = map[string]model{}
		r.labels = map[labelsOf]map[string]string{}
		r.bytes = size
	}
}

func namesVolume(spec *v1.PodSpec, name string) bool {
	for container := range kube.Containers(spec) {
		if slices.ContainsFunc(container.VolumeMounts, func(mount v1.VolumeMount) bool { return mount.Name == name }) {
			return true
		}
	}
	return slices.ContainsFunc(spec.Volumes, func(volume v1.Volume) bool { return volume.Name == name })
}

// parseTime gives what decoding would, down to the time zone.
func parseTime(quoted []byte, served bool) (t metav1.Time, ok bool) {
	if t.Time.UnmarshalJSON(quoted) != nil {
		return t, false
	}
	if !served {
		t.Time = t.In(time.Local)
	}
	return t, true
}
