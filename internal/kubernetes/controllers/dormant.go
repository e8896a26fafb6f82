package controllers

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

const (
	whenResumed   = "when it is resumed"
	whenScaledUp  = "when it is scaled up"
	whenReplaced  = "when its pods are replaced"
	whenNodesCome = "for new nodes"
)

// findDormant lists the workloads whose template makes no pod today, and will later.
func (l *loader) findDormant() {
	for _, c := range l.customs {
		for _, set := range c.sets {
			set.dormancy = l.dormancyOfSet(c, set)
		}
	}
	for _, w := range l.list {
		if !w.isPodSet {
			w.dormancy = l.dormancyOf(w)
		}
		if w.dormancy != "" && w.object().GetDeletionTimestamp() == nil {
			l.dormant = append(l.dormant, w)
		}
	}
}

func (l *loader) dormancyOfSet(c *custom, set *podSet) string {
	switch {
	case c.wanted.Finished || set.spec.Count == 0:
		return ""
	case c.wanted.Suspended:
		return whenResumed
	case c.scale == 0 && l.autoscaled.Has(c.objectKey):
		return whenScaledUp
	}
	return ""
}

func (l *loader) dormancyOf(w *workload) string {
	switch object := w.object().(type) {
	case *batchv1.Job:
		if ptr.Deref(object.Spec.Suspend, false) && !JobFinished(object) {
			return whenResumed
		}
	case *appsv1.Deployment:
		if object.Spec.Paused && w.currentPod == nil && w.replicas > 0 {
			return whenResumed
		}
	case *appsv1.StatefulSet:
		held := int(ptr.Deref(rollingUpdateOf(object).Partition, 0)) >= w.replicas
		if w.oldPod != nil && w.replicas > 0 && (held || !w.rolls()) {
			return whenReplaced
		}
	case *appsv1.DaemonSet:
		if w.oldPod != nil && (!w.rolls() || l.matchesNoNode(w)) {
			return whenReplaced
		}
		if w.currentPod == nil && l.matchesNoNode(w) {
			return whenNodesCome
		}
	}
	if w.replicas == 0 && l.autoscaled.Has(w.objectKey) {
		return whenScaledUp
	}
	return ""
}

// Trial is one pod of a template that makes none today.
type Trial struct {
	Key AskKey
	// When says at what point the template will make pods.
	When string
	Pod  *v1.Pod
	// Made has the pod's own claims.
	Made kube.Cluster
	// MayMatchNothing marks a DaemonSet that has no pod to lose, and so does no harm if it is for no group.
	MayMatchNothing bool
	// ChangedMark names a label or an annotation of its namespace that a manifest changes, and that bears on new pods.
	ChangedMark string
	// Denial is set if admission would refuse the pod.
	Denial apiserver.Denial
	// Doubts are what the input does not tell of its admission.
	Doubts []string
}

// Trials has one for each dormant workload that is wanted.
func (ws *Workloads) Trials(wanted func(AskKey, Ask) bool) ([]Trial, error) {
	unwanted := func(w *workload) bool { return !wanted(w.askKey(), w.ask()) }
	return ws.trialsOf(slices.DeleteFunc(slices.Clone(ws.dormant), unwanted), ws.newQuotaUse(nil))
}

// Replacements has a trial for each workload that has pods, as if one had to be replaced.
// In the given namespaces, the other pods keep their share of the quotas meanwhile.
func (ws *Workloads) Replacements(charged sets.Set[string]) ([]Trial, error) {
	idle := func(w *workload) bool { return w.dormancy != "" || w.currentPod == nil || w.kind == "Job" }
	return ws.trialsOf(slices.DeleteFunc(slices.Clone(ws.list), idle), ws.newQuotaUse(charged))
}

func (ws *Workloads) trialsOf(workloads []*workload, use *quotaUse) ([]Trial, error) {
	var trials []Trial
	for _, w := range workloads {
		trial, err := ws.trialOf(w, use.withoutOnePodOf(w))
		if err != nil {
			return nil, err
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

func (ws *Workloads) trialOf(w *workload, quotas apiserver.Quotas) (Trial, error) {
	admitter := ws.admitter.WithDiagnostics(&diag.List{})
	model, err := w.newModel(admitter)
	if err != nil {
		return Trial{}, err
	}
	pod := new(*model.pod)
	if pod.Spec.NodeName != "" {
		pod = forKubelet(pod)
	}
	pod.Name = w.name + "-trial"
	pod.UID = objects.UID("Pod", pod.Namespace, pod.Name)
	if set, is := w.object().(*appsv1.StatefulSet); is {
		pod.Spec.Volumes = append(slices.Clip(pod.Spec.Volumes), ws.volumesOfFirstReplica(set)...)
	}

	maker := newMaker(ws.store, admitter, &kube.Cluster{})
	trial := Trial{Key: w.askKey(), When: cmp.Or(w.dormancy, whenReplaced), Pod: maker.addPod(pod)}
	trial.MayMatchNothing = w.dormancy == whenNodesCome
	trial.ChangedMark = ws.changedNamespaceMark(w.namespace)
	trial.Made = maker.made
	trial.Doubts = admitter.Doubts(w.podRequest())
	trial.Denial = cmp.Or(model.denial, quotas.Take(maker.withOwnClaims(pod)...))
	if w.dormancy != "" {
		trial.Denial = cmp.Or(trial.Denial, ownClaimsDenial(admitter, pod))
	} else if !w.isPodSet { // An operator, like a StatefulSet, gives a replacement the claims that it has.
		trial.Denial = cmp.Or(trial.Denial, ownClaimsDenial(admitter, model.pod))
	}
	return trial, nil
}

// volumesOfFirstReplica names the claims that exist, since they tie the pod to a zone. It has a template for each of the others.
func (ws *Workloads) volumesOfFirstReplica(set *appsv1.StatefulSet) []v1.Volume {
	var volumes []v1.Volume
	for _, template := range set.Spec.VolumeClaimTemplates {
		claim := template.Name + "-" + set.Name + "-0"
		volume := v1.Volume{Name: template.Name}
		if ws.store.Find("", "PersistentVolumeClaim", set.Namespace, claim) != nil {
			volume.PersistentVolumeClaim = &v1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
		} else {
			volume.Ephemeral = &v1.EphemeralVolumeSource{VolumeClaimTemplate: &v1.PersistentVolumeClaimTemplate{Spec: template.Spec}}
		}
		volumes = append(volumes, volume)
	}
	return volumes
}
