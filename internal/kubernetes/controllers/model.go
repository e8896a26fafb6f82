package controllers

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	daemonutil "k8s.io/kubernetes/pkg/controller/daemon/util"
	labelsutil "k8s.io/kubernetes/pkg/util/labels"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
)

// model is the admitted pod, still without a name, that a workload's template makes.
type model struct {
	pod *v1.Pod
	// denial is set if no such pod can be created.
	denial apiserver.Denial
	// kept names what it has from the running pods, and not from the template.
	kept []string
	// replicaSet owns the pods of a Deployment.
	replicaSet *appsv1.ReplicaSet
}

// admitTemplate makes the model early, so that its warnings and problems are reported with the input's.
func (l *loader) admitTemplate(w *workload) {
	var err error
	w.model, err = w.newModel(l.admitter)
	if err != nil {
		l.note(err)
		return
	}
	l.warnOfClaimTemplates(w.model.pod, w.entry)
	if names := w.model.kept; len(names) > 0 && w.oldPod != nil {
		l.diagnostics.Add(w.entry.Diagnose(diag.Simulated, "", "its new pods keep %s, which the running ones have and the template lacks: "+
			"a webhook is taken to add that", strings.Join(names, ", ")))
	}
}

// lateModel is for a workload of which Load could not tell that it would make pods.
func (m *Manager) lateModel(w *workload) (*model, error) {
	if known, found := m.workloads.lateModels.Load(w); found {
		return known.(*model), nil
	}
	made, err := w.newModel(m.admitter)
	isShared := m.workloads.byOwner[w.objectKey] == w // A resumed Job is this run's own.
	if err == nil && isShared {
		m.workloads.lateModels.Store(w, made)
	}
	return made, err
}

func (w *workload) newModel(admitter *apiserver.Admitter) (*model, error) {
	m := &model{}
	template := *w.template
	owner := metav1.NewControllerRef(w.object(), schema.GroupVersionKind{Group: w.entry.Group, Version: "v1", Kind: w.kind})
	switch object := w.object().(type) {
	case *appsv1.Deployment:
		if w.isPodSet {
			template = w.set.operatorsTemplate()
			break
		}
		m.replicaSet = w.currentReplicaSet(object)
		owner = metav1.NewControllerRef(m.replicaSet, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
		template = m.replicaSet.Spec.Template
	case *batchv1.Job:
		uid := string(cmp.Or(object.UID, objects.UID("Job", w.namespace, w.name)))
		added := labels.Set{batchv1.JobNameLabel: w.name, "job-name": w.name, batchv1.ControllerUidLabel: uid, "controller-uid": uid}
		template.Labels = labels.Merge(added, template.Labels)
	case *appsv1.StatefulSet:
		template.Labels = w.withHash(appsv1.ControllerRevisionHashLabelKey)
	case *appsv1.DaemonSet:
		template.Labels = w.withHash(appsv1.ControllerRevisionHashLabelKey)
		template.Spec = *template.Spec.DeepCopy()
		daemonutil.AddOrUpdateDaemonPodTolerations(&template.Spec)
	}

	request := w.podRequest()
	request.Template = &template
	if w.sample != nil {
		request.Webhooks = func(pod *v1.Pod) *v1.Pod {
			pod, m.kept = w.sample.applyTo(pod)
			return pod
		}
	}
	admitted, err := admitter.FromTemplate(request, w.entry)
	if err != nil {
		return nil, err
	}
	m.pod = admitted.Pod
	m.denial = admitted.Denial
	m.pod.OwnerReferences = []metav1.OwnerReference{*owner}
	return m, nil
}

// podRequest takes the template of an Argo Rollout to be whole. Other operators build their pods.
func (w *workload) podRequest() apiserver.PodRequest {
	return apiserver.PodRequest{Namespace: w.namespace, Template: w.template, ByOperator: w.isPodSet && w.entry.Group != "argoproj.io"}
}

// withHash returns the template's labels and its hash.
func (w *workload) withHash(label string) map[string]string {
	return labels.Merge(w.template.Labels, labels.Set{label: w.hashFor(label)})
}

// hashFor is the one that running pods have for the template, if any do.
func (w *workload) hashFor(label string) string {
	var running string
	if w.currentPod != nil {
		running = w.currentPod.Labels[label]
	}
	return cmp.Or(running, objects.TemplateHash(w.template))
}

// currentReplicaSet is the one in the input that has the Deployment's template, or else a new one.
func (w *workload) currentReplicaSet(deployment *appsv1.Deployment) *appsv1.ReplicaSet {
	for _, set := range w.replicaSets {
		if objects.SameTemplate(&set.Spec.Template, w.template) {
			return set
		}
	}
	const label = appsv1.DefaultDeploymentUniqueLabelKey
	set := &appsv1.ReplicaSet{Spec: appsv1.ReplicaSetSpec{Template: *w.template}}
	set.Spec.Template.Labels = w.withHash(label)
	hash := set.Spec.Template.Labels[label]
	set.Namespace = w.namespace
	set.Name = w.name + "-" + hash
	set.UID = objects.UID("ReplicaSet", set.Namespace, set.Name)
	if deployment.Spec.Selector != nil {
		set.Spec.Selector = labelsutil.CloneSelectorAndAddLabel(deployment.Spec.Selector, label, hash)
	}
	return set
}

// unboundCopy is the model for a pod whose template is not at hand.
func unboundCopy(pod *v1.Pod) *v1.Pod {
	model := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Labels: pod.Labels, Annotations: pod.Annotations, OwnerReferences: pod.OwnerReferences},
		Spec:       pod.Spec,
	}
	model.Spec.NodeName = ""
	return model
}
