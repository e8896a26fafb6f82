package controllers

import (
	"cmp"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

const queueLabel = "kueue.x-k8s.io/queue-name"

// findScale keeps the running scale for a manifest that gives none, as kubectl apply does.
func (c *custom) findScale() {
	switch {
	case c.wanted.Scale != nil:
		c.scale = int(*c.wanted.Scale)
	case c.entry.IsMerged(): // The manifest has dropped it.
		c.scale = 1
	case c.running != nil:
		c.scale = int(ptr.Deref(c.running.Scale, 1))
	case c.wanted.Scalable && len(c.sets) == 1 && c.sets[0].spec.Count == 1:
		c.scale = max(1, c.sets[0].found)
	default:
		c.scale = 1
	}
}

// sizeCustoms decides how many pods each pod set keeps itself. That is only what the input lacks, unless the set shrinks or rolls.
func (l *loader) sizeCustoms() {
	var rolling []*podSet
	for _, c := range l.customs {
		if c.wanted.Finished || c.running != nil && c.running.Finished {
			c.scale = 0
		} else if c.entry.Object.GetLabels()[queueLabel] != "" {
			l.noteQueued(c)
		}
		for _, set := range c.sets {
			if l.sizeSet(c, set) {
				rolling = append(rolling, set)
			}
		}
	}
	if len(l.customs) > 0 {
		l.countPods()
	}
	for _, set := range rolling {
		// The oldest revision is the stable one, and its pods go last.
		pods := slices.Clone(l.running[set.workload].newest)
		slices.SortStableFunc(pods, func(a, b *v1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		for _, pod := range pods {
			set.oldPod = cmp.Or(set.oldPod, pod)
			set.oldRevisions = append(set.oldRevisions, revisionOf(pod))
		}
		if set.oldPod != nil {
			l.takeSample(set.workload, set.oldPod)
			set.findStableRevision(l.running[set.workload].newest)
		}
	}
}

func (l *loader) noteQueued(c *custom) {
	if c.wanted.Suspended && (c.running == nil || !c.entry.Deployed().FromCluster) {
		l.noteLeftOut(c.entry, "waits for Kueue, which is simulated only for Jobs, so its pods are left out")
	} else {
		l.diagnostics.Add(c.entry.Diagnose(diag.NotSimulatedForNewPods, "", "only Jobs are queued in a simulation; it stays suspended or running as it is"))
	}
}

func (l *loader) sizeSet(c *custom, set *podSet) (rolls bool) {
	want := int(set.spec.Count) * c.scale
	before := set.found
	if c.wanted.Suspended {
		want = 0
	}
	if c.running != nil {
		before = 0
		if set.before != nil && !c.running.Suspended {
			before = int(set.before.Count) * int(ptr.Deref(c.running.Scale, 1))
		}
	}
	changed := want > 0 && set.templateChanged(c)
	set.replicas = l.running[set.workload].active
	switch from := set.spec.TemplateFrom; {
	case c.wanted.Finished || c.running != nil && c.running.Finished:
		if !c.entry.FromCluster && set.templateChanged(c) {
			l.noteLeftOut(c.entry, "has finished in the cluster, so no pods are made from its changed template; give it a new name to run it again")
		}
		return false
	case c.delegate != nil:
		if c.running == nil || changed || want != before {
			l.noteLeftOut(c.entry, "may differ from what runs, but its pods are simulated as %s has them", c.delegate.entry)
		}
		return false
	case set.spec.Template == nil:
		if want > set.found {
			l.noteLeftOut(c.entry, "takes its pod template from %s %s, which is not in the input, so its pods are left out", from.Kind, from.Name)
		}
		l.disown(set.workload)
		return false
	case changed && set.found > 0 && set.spec.RollingUpdate != nil:
		running := l.takeOver(set)
		set.replicas = want
		if set.keepsSurplus { // What asked for the surplus will ask for it again.
			set.replicas = max(want, running)
		}
		rolls = true
	case set.keepsSurplus:
		set.replicas = max(0, set.replicas+want-set.found)
	case want < min(before, set.found):
		set.replicas = min(want, l.takeOver(set))
	default:
		set.replicas += max(0, want-set.found)
	}
	if changed && set.found > 0 && !rolls {
		l.noteLeftOut(c.entry, "has a changed pod template, and replacing the pods of a %s is not simulated, so those that run keep the old one", c.kind)
	}
	if c.running == c.wanted && set.differsFromSamples() {
		l.diagnostics.Add(c.entry.Diagnose(diag.RolloutUnseen, "", editedInDump))
	}
	if feature := c.unsupported(); feature != "" && want > set.found {
		l.noteLeftOut(c.entry, "uses %s, which is not simulated, so its pods may need other nodes than those shown", feature)
	}
	return rolls
}

// unsupported also asks the suspended version that a manifest resumes, since what that has left behind may bear on the new pods.
func (c *custom) unsupported() string {
	if c.wanted.Unsupported == "" && c.running != nil && c.running.Suspended {
		return c.running.Unsupported
	}
	return c.wanted.Unsupported
}

func (set *podSet) templateChanged(c *custom) bool {
	switch {
	case set.spec.Template == nil:
		return false
	case set.before != nil && set.before.Template != nil:
		return !objects.SameTemplate(set.before.Template, set.spec.Template)
	case c.running != nil && set.before == nil:
		return true
	}
	return set.differsFromSamples()
}

func (set *podSet) differsFromSamples() bool {
	agrees := func(pod *v1.Pod) bool { // Only a kind that rolls as a Deployment does is sure to leave placement as it is given.
		return !containersDiffer(pod, set.template) && (set.spec.RollingUpdate == nil || !placementDiffers(pod, set.workload))
	}
	return len(set.samples) > 0 && !slices.ContainsFunc(set.samples, agrees)
}

// takeOver makes the set the controller of all its pods, in the place of its children. It returns how many there are.
func (l *loader) takeOver(set *podSet) int {
	count := l.running[set.workload].active
	clear(set.keptByOthers)
	for _, child := range set.children {
		count += l.running[child].active
		l.byOwner[child.objectKey] = set.workload
		for _, replicaSet := range child.replicaSets {
			l.byOwner[objectKey{"ReplicaSet", replicaSet.Namespace, replicaSet.Name}] = set.workload
		}
	}
	l.list = slices.DeleteFunc(l.list, func(w *workload) bool { return slices.Contains(set.children, w) })
	for _, pod := range set.others {
		if pod.Status.Phase != v1.PodSucceeded && isReplica(pod) {
			l.byPod[kube.NameOf(pod)] = set.workload
			count++
			if owner := metav1.GetControllerOfNoCopy(pod); owner.Kind == "ReplicaSet" { // For the copies of an old pod.
				l.byOwner[objectKey{owner.Kind, pod.Namespace, owner.Name}] = set.workload
			}
		}
	}
	return count
}

// disown leaves a workload's pods to be copied when they are lost, like those of any controller that is not in the input.
func (l *loader) disown(w *workload) {
	delete(l.byOwner, w.objectKey)
	l.list = slices.DeleteFunc(l.list, func(other *workload) bool { return other == w })
	for name, owner := range l.byPod {
		if owner == w {
			delete(l.byPod, name)
		}
	}
}
