package queueing

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/controllers"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/queueing/kueue"
)

var unmanagedNamespaces = []string{metav1.NamespaceSystem, "kueue-system"}

// Kueue queues the objects of these API groups as a whole, and not the Jobs that they make.
var managedOwnerGroups = []string{
	"jobset.x-k8s.io", "kubeflow.org", "trainer.kubeflow.org", "ray.io", "workload.codeflare.dev", "sparkoperator.k8s.io",
}

// queueOf is the name of a Job's LocalQueue, or empty if Kueue leaves the Job alone.
func (s *stage) queueOf(job *batchv1.Job, entry *objects.Entry) string {
	name := s.namedQueue(job)
	switch {
	case name == "" || controllers.JobFinished(job) || job.DeletionTimestamp != nil:
	case slices.Contains(unmanagedNamespaces, job.Namespace):
		s.warn(diag.Simulated, entry, "", "Kueue does not manage Jobs in %s, so this one is in no queue", job.Namespace)
	case s.hasManagedOwner(job):
		if isSuspended(job) {
			s.warn(diag.NotSimulated, entry, "", "is queued as part of its %s, which is not simulated, so it stays suspended", metav1.GetControllerOfNoCopy(job).Kind)
		}
	case len(s.localQueues.list)+len(s.clusterQueues.list)+len(s.workloads.list) == 0:
		s.warn(diag.Examined, entry, "", "names a Kueue queue, but the input has none, so the Job stays suspended or running as it is; "+
			"add the output of: kubectl get resourceflavors,clusterqueues,localqueues,workloads -A -o yaml")
		if isSuspended(job) {
			return name
		}
	default:
		if job.Labels[kueue.QueueNameLabel] == "" && job.Annotations[kueue.QueueNameLabel] != "" {
			s.warn(diag.NotSimulated, entry, "metadata.annotations["+kueue.QueueNameLabel+"]", "is honoured here, but Kueue has ignored this annotation since v0.15; make it a label")
		}
		return name
	}
	return ""
}

func (s *stage) namedQueue(job *batchv1.Job) string {
	if name := queueNameOn(job); name != "" {
		return name
	}
	// The default is given on creation, so a Job that started without it is older than the queue.
	if s.localQueues.byName[job.Namespace+"/default"] != nil && !hasStarted(job) && !slices.Contains(unmanagedNamespaces, job.Namespace) {
		return "default"
	}
	return ""
}

func queueNameOn(object metav1.Object) string {
	return cmp.Or(object.GetLabels()[kueue.QueueNameLabel], object.GetAnnotations()[kueue.QueueNameLabel])
}

func (s *stage) hasManagedOwner(job *batchv1.Job) bool {
	owner := metav1.GetControllerOfNoCopy(job)
	if owner == nil {
		return false
	}
	if parent := s.given.Find(batchv1.GroupName, owner.Kind, job.Namespace, owner.Name); parent != nil {
		return s.namedQueue(parent.Object.(*batchv1.Job)) != ""
	}
	group, _, _ := strings.Cut(owner.APIVersion, "/")
	return slices.Contains(managedOwnerGroups, group) || s.workloadsByOwner[ownerKey{owner.Kind, job.Namespace, owner.Name}] != nil
}

// warnOfUncoveredJob names the features of Kueue that a Job uses and the simulation lacks.
func (s *stage) warnOfUncoveredJob(j *queuedJob) {
	template := &j.job.Spec.Template
	if j.job.Annotations[kueue.Group+"/elastic-job"] == "true" {
		s.warn(diag.NotSimulatedForNewPods, j.entry, "", "elastic Jobs are not simulated; this one is queued as a whole")
	}
	if len(template.Spec.ResourceClaims) > 0 {
		s.warn(diag.NotSimulatedForNewPods, j.entry, "spec.template.spec.resourceClaims", "quota for dynamic resource allocation (DRA) is not simulated; its devices are not charged")
	}
	for key := range template.Annotations {
		if strings.HasPrefix(key, kueue.Group+"/podset-") && strings.HasSuffix(key, "-topology") {
			s.warn(diag.NotSimulatedForNewPods, j.entry, "spec.template.metadata.annotations", "topology-aware placement is not simulated; its pods may go anywhere in their flavor")
		}
	}
}

// warnOfUncoveredInput is for what Kueue would queue besides Jobs, and for its own settings.
func (s *stage) warnOfUncoveredInput() {
	for _, entry := range s.given.Entries {
		switch object := entry.Object.(type) {
		case *appsv1.Deployment, *appsv1.StatefulSet:
			if queueNameOn(object) != "" {
				s.warn(diag.NotSimulatedForNewPods, entry, "", "only Jobs are queued in a simulation; its pods are taken as admitted, and use no quota")
			}
		case *v1.Pod:
			if !entry.FromCluster && len(object.OwnerReferences) == 0 && queueNameOn(object) != "" {
				s.warn(diag.NotSimulatedForNewPods, entry, "", "only Jobs are queued in a simulation; it is taken as admitted, and uses no quota")
			}
		case *batchv1.Job:
			if object.Spec.Template.Labels[kueue.QueueNameLabel] != "" && queueNameOn(object) == "" {
				s.warn(diag.NoEffect, entry, "spec.template.metadata.labels", "Kueue reads %s from the Job's own labels, not from here", kueue.QueueNameLabel)
			}
		}
	}
	if s.given.PassedOver["Configuration"] > 0 {
		s.diagnostics.Add(diag.QueueNotSimulated.New(diag.Subject{Kind: "Configuration", Name: "kueue"},
			"Kueue's Configuration is not read: its defaults are simulated, without fair sharing, resource transformations or waitForPodsReady"))
	}
}
