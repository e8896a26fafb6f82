package controllers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/podsets"
)

// custom is an object of a kind that a WorkloadKind describes.
type custom struct {
	objectKey
	entry *objects.Entry
	// plural is the kind's name in kubectl.
	plural string
	// running is the version that the cluster has. It is nil if the input has only one manifest.
	wanted, running *podsets.Workload
	scale           int
	sets            []*podSet
	// delegate is another such object in the input, which it controls and which makes the pods.
	delegate *custom
}

// podSet is one of its groups of equal pods. It runs as a Deployment without ReplicaSets.
type podSet struct {
	*workload
	spec podsets.Set
	// before is the same set in the running version, if that has it.
	before *podsets.Set
	// children are the workloads of the input that its operator made for it.
	children []*workload
	// others are its pods whose direct controller is not in the input, and those that have succeeded.
	others []*v1.Pod
	// found counts its pods in the input, and the pods that its children will make.
	found int
	// samples are the specs of some of those.
	samples []*v1.Pod
	// keptByOthers counts, by shard, those that it does not keep itself.
	keptByOthers map[string]int
	// stableRevision is that of the pods that it rolls from.
	stableRevision string
}

func (l *loader) addCustom(entry *objects.Entry, position int) {
	kind := l.store.WorkloadKindOf(entry)
	if kind == nil {
		return
	}
	if entry.Object.(*objects.Custom).IsStub() { // Its pods are in the capture, unless it came from a manifest.
		if entry.IsManifest() && len(kind.Spec.PodSets) > 0 {
			l.noteLeftOut(entry, "was captured before its kind was declared, so its pods are left out; capture again with the WorkloadKind")
		}
		return
	}
	c := &custom{objectKey: keyOf(entry), entry: entry}
	c.plural, _, _ = strings.Cut(kind.Name, ".")
	var err, runningErr error
	c.wanted, err = objects.PodSetsOf(entry, kind, l.diagnostics)
	if deployed := entry.Deployed(); deployed != entry && !deployed.Object.(*objects.Custom).IsStub() {
		c.running, runningErr = objects.PodSetsOf(deployed, kind, l.diagnostics)
	} else if entry.FromCluster {
		c.running = c.wanted
	}
	if problems, failed := errors.AsType[manifest.Problems](errors.Join(err, runningErr)); failed {
		l.problems = append(l.problems, problems...)
		return
	}
	l.customs = append(l.customs, c)
	for _, spec := range c.wanted.Sets {
		l.addPodSet(c, spec, position)
	}
}

func (l *loader) addPodSet(c *custom, spec podsets.Set, position int) {
	set := &podSet{spec: spec, keptByOthers: map[string]int{}}
	set.spec.Template = l.templateOf(c, spec, false)
	if c.running != nil {
		if at := slices.IndexFunc(c.running.Sets, func(s podsets.Set) bool { return s.Name == spec.Name }); at >= 0 {
			set.before = new(c.running.Sets[at])
			set.before.Template = l.templateOf(c, *set.before, true)
		}
	}
	name := strings.TrimSuffix(c.name+"-"+spec.Name, "-")
	for l.byOwner[objectKey{c.kind, c.namespace, name}] != nil {
		name += "x"
	}
	entry := c.asDeployment(name, set.spec)
	if set.before != nil {
		entry.Replaced = c.asDeployment(name, *set.before)
		entry.Replaced.FromCluster = true
	}
	set.workload = newWorkload(c.kind, entry, position)
	l.add(set.workload)
	set.origin = c.entry
	c.sets = append(c.sets, set)
	set.isPodSet = true
	set.set = set
	set.keepsSurplus = spec.KeepsSurplus && !c.wanted.Suspended
}

// isBlueGreen marks a pod set that keeps all its old pods until all the new ones are ready.
func (w *workload) isBlueGreen() bool { return w.set != nil && w.set.spec.BlueGreen }

func (c *custom) asDeployment(name string, spec podsets.Set) *objects.Entry {
	template := ptr.Deref(spec.Template, v1.PodTemplateSpec{})
	template.Labels = labels.Merge(template.Labels, spec.Labels)
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.namespace, Name: name, UID: objects.UID(c.kind, c.namespace, name), DeletionTimestamp: c.entry.Object.GetDeletionTimestamp(),
		},
		Spec: appsv1.DeploymentSpec{Template: template, Strategy: appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}},
	}
	if spec.RollingUpdate != nil {
		deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: spec.RollingUpdate}
	}
	return &objects.Entry{Object: deployment, Group: c.entry.Group, Kind: c.kind, At: c.entry.At}
}

// templateOf is nil if the set takes its template from an object that is not in the input.
func (l *loader) templateOf(c *custom, set podsets.Set, running bool) *v1.PodTemplateSpec {
	from := set.TemplateFrom
	if from == nil {
		return set.Template
	}
	entry := l.store.Find(schema.FromAPIVersionAndKind(from.APIVersion, from.Kind).Group, from.Kind, c.namespace, from.Name)
	if entry == nil {
		return nil
	} else if running {
		entry = entry.Deployed()
	}
	if holder, is := entry.Object.(*v1.PodTemplate); is {
		return &holder.Template
	}
	return objects.TemplateOf(entry.Object)
}

// noteLeftOut is for an object whose pods may be other than those simulated. It names no file, so that a capture's replay says the same.
func (l *loader) noteLeftOut(entry *objects.Entry, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.diagnostics.Add(diag.PodsLeftOut.New(entry.Subject(), "%s %s", entry, text).On(entry.Name() + text))
}

func keyOf(entry *objects.Entry) objectKey {
	return objectKey{entry.Kind, entry.Object.GetNamespace(), entry.Object.GetName()}
}
