package controllers

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// ownership finds what the operators of other kinds have made already.
type ownership struct {
	*loader
	owners      map[objectKey]metav1.Object
	byKey       map[objectKey]*custom
	byNamespace map[string][]*custom
}

// findMembers gives each pod set the pods and workloads that the input has of it.
func (l *loader) findMembers() {
	if len(l.customs) == 0 {
		return
	}
	o := &ownership{l, map[objectKey]metav1.Object{}, map[objectKey]*custom{}, map[string][]*custom{}}
	for _, entry := range l.store.Entries {
		if entry.Kind != "Pod" && len(entry.Object.GetOwnerReferences()) > 0 {
			o.owners[keyOf(entry)] = entry.Object
		}
	}
	for _, c := range l.customs {
		o.byKey[c.objectKey] = c
		o.byNamespace[c.namespace] = append(o.byNamespace[c.namespace], c)
	}
	for _, c := range l.customs {
		if parent := o.nearest(o.ownersOf(c.entry.Object)); parent != nil && parent != c {
			parent.delegate = c
		}
	}
	for _, w := range l.list {
		if !w.isPodSet {
			o.addChild(w)
		}
	}
	for pod := range objects.Each[*v1.Pod](l.store) {
		o.addPod(pod)
	}
}

// ownersOf lists an object's owner, that one's owner and so on, as far as the input tells.
func (o *ownership) ownersOf(object metav1.Object) (chain []objectKey) {
	for object != nil && len(object.GetOwnerReferences()) > 0 {
		owner := ptr.Deref(metav1.GetControllerOfNoCopy(object), object.GetOwnerReferences()[0])
		key := objectKey{owner.Kind, object.GetNamespace(), owner.Name}
		if slices.Contains(chain, key) {
			break
		}
		chain = append(chain, key)
		object = o.owners[key]
		if key.kind == "Pod" {
			if pod := o.store.Find("", key.kind, key.namespace, key.name); pod != nil {
				object = pod.Object
			}
		}
	}
	return chain
}

func (o *ownership) nearest(chain []objectKey) *custom {
	for _, key := range chain {
		if o.byKey[key] != nil {
			return o.byKey[key]
		}
	}
	return nil
}

// setOf goes by the operator's labels, and among the sets of a known owner also by what the pod asks for.
func (o *ownership) setOf(owner *custom, namespace string, pod *v1.Pod) *podSet {
	candidates := o.byNamespace[namespace]
	if owner != nil {
		candidates = []*custom{owner}
	}
	for _, c := range candidates {
		for _, set := range c.sets {
			// The running version's labels may come from its status, which a manifest lacks.
			if hasAll(pod, set.spec.Labels) || set.before != nil && hasAll(pod, set.before.Labels) {
				return set
			}
		}
	}
	if owner == nil {
		return nil
	}
	var best *podSet
	bestRank := -1
	for _, set := range owner.sets {
		rank := 0
		if !containersDiffer(pod, set.template) {
			rank += 2
		}
		if set.found < int(set.spec.Count*ptr.Deref(owner.wanted.Scale, 1)) {
			rank++
		}
		if rank > bestRank && !labels.Conflicts(set.spec.Labels, pod.Labels) {
			best = set
			bestRank = rank
		}
	}
	return best
}

func hasAll(pod *v1.Pod, wanted map[string]string) bool {
	return len(wanted) > 0 && labels.ValidatedSetSelector(wanted).Matches(labels.Set(pod.Labels))
}

func (o *ownership) addChild(w *workload) {
	chain := o.ownersOf(w.object())
	if len(chain) == 0 || w.kind == "DaemonSet" {
		return
	}
	sample := &v1.Pod{ObjectMeta: w.template.ObjectMeta, Spec: w.template.Spec}
	set := o.setOf(o.nearest(chain), w.namespace, sample)
	if set == nil {
		return
	}
	count := ptr.Deref(objects.ReplicasOf(w.object()), 0)
	if job, is := w.object().(*batchv1.Job); is && !*job.Spec.Suspend {
		if set.spec.ReplacesFinished && JobFinished(job) {
			return
		}
		count = min(*job.Spec.Parallelism, ptr.Deref(job.Spec.Completions, *job.Spec.Parallelism))
	}
	set.children = append(set.children, w)
	set.found += int(count)
	set.keptByOthers[sample.Labels[set.spec.ShardLabel]] += int(count)
	if count > 0 {
		set.samples = append(set.samples, sample)
	}
}

func (o *ownership) addPod(pod *v1.Pod) {
	chain := o.ownersOf(pod)
	if len(chain) == 0 || len(o.byNamespace[pod.Namespace]) == 0 {
		return
	}
	if w := o.byOwner[chain[0]]; w != nil && !w.isPodSet { // That workload counts for it.
		return
	}
	owner := o.nearest(chain)
	direct := o.byKey[chain[0]] != nil
	if owner == nil && chain[0].kind == "ReplicaSet" {
		owner = o.byReplicaSetName(pod, chain[0].name)
		direct = owner != nil
	}
	set := o.setOf(owner, pod.Namespace, pod)
	succeeded := pod.Status.Phase == v1.PodSucceeded && chain[0].kind != "ReplicaSet" && chain[0].kind != "StatefulSet"
	switch {
	case set == nil || !succeeded && (kube.Finished(pod) || pod.DeletionTimestamp != nil && !isReplica(pod)):
		return
	case succeeded && set.spec.ReplacesFinished:
		return
	case direct && !succeeded && isReplica(pod):
		o.byPod[kube.NameOf(pod)] = set.workload
	default:
		set.others = append(set.others, pod)
		set.keptByOthers[pod.Labels[set.spec.ShardLabel]]++
	}
	set.found++
	set.samples = append(set.samples, pod)
}

// byReplicaSetName finds the owner of a ReplicaSet that is not in the input. A Deployment of the same name marks its own pods with a label.
func (o *ownership) byReplicaSetName(pod *v1.Pod, name string) *custom {
	name = name[:max(0, strings.LastIndexByte(name, '-'))]
	if pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != "" {
		return nil
	}
	for _, c := range o.byNamespace[pod.Namespace] {
		if c.name == name && len(c.sets) == 1 && len(c.sets[0].spec.Labels) == 0 {
			return c
		}
	}
	return nil
}
