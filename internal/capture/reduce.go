package capture

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/internal/autoscaler/nodegroups"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/input/scenario"
	"github.com/scaleupsim/scaleupsim/internal/input/shareable"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/apiserver"
	"github.com/scaleupsim/scaleupsim/internal/run"
)

type reducer struct {
	store        *objects.Store
	keepServices bool
	// countingReplicaSets are the namespaces in which a quota needs the unused ones too.
	countingReplicaSets map[string]bool
	// replicaSetsWithPods are those that control a pod of the input.
	replicaSetsWithPods sets.Set[types.NamespacedName]
	discovery           cloudfiles.Discovery
}

// reduce returns what is kept of an object, or nil. The store's own is left as it is.
func (r *reducer) reduce(entry *objects.Entry) (any, error) {
	if file, is := entry.Object.(*cloudfiles.File); is { // Its type is the list of what may leave.
		return file.Shareable(r.discovery), nil
	}
	if run.IsOpaque(r.store, entry) {
		return stubOf(entry)
	}
	fields := fieldsOf(entry)
	if fields == nil {
		return nil, nil
	}
	if entry.Written != nil {
		entry = withAdmissionKept(entry)
	}
	parts, err := r.partsOf(entry)
	if parts == nil || err != nil {
		return nil, err
	}
	parts["metadata"], err = metadataOf(entry.Object, entry.FromCluster)
	if err != nil {
		return nil, err
	}
	parts = fields.Keep(parts)
	prune(parts)

	spec, _ := parts["spec"].(map[string]any)
	if entry.ReplicasOmitted {
		delete(spec, "replicas")
	}
	if entry.PriorityOmitted {
		delete(spec, "priority")
	}
	if quota, is := entry.Object.(*objects.CapacityQuota); is && len(quota.Spec.Limits.Resources) == 0 { // The field is required, even if empty.
		spec["limits"] = map[string]any{"resources": map[string]any{}}
	}
	if !isCustom(entry) {
		for key, value := range apiserver.AppliedAnnotations(entry, parts) {
			_ = unstructured.SetNestedField(parts, value, "metadata", "annotations", key) // Those are maps.
		}
	}
	return parts, nil
}

// fieldsOf is nil for a kind that stays out. An Autoscaler is one, since Write puts one first with the flags in force.
func fieldsOf(entry *objects.Entry) shareable.Fields {
	kind := schema.GroupKind{Group: entry.Group, Kind: entry.Kind}.String()
	switch {
	case isCustom(entry):
		kind = "custom"
	case nodegroups.IsInfrastructure(entry):
		kind = "infrastructure"
	}
	return shareable.Kinds()[kind]
}

// partsOf returns an object in unstructured form, private fields and all. It is nil if a replay does not need the object.
func (r *reducer) partsOf(entry *objects.Entry) (parts map[string]any, err error) {
	var object any = entry.Object
	switch own := object.(type) {
	case *objects.Custom:
		return r.reduceCustom(own, entry)
	case *objects.Raw:
		if err := json.Unmarshal(own.JSON, &parts); err != nil {
			return nil, err
		}
		// An item of a typed list may leave these out.
		parts["apiVersion"] = own.APIVersion
		parts["kind"] = own.Kind
		return parts, nil
	case *objects.Snapshot:
		object = trimmedSnapshot(own)
	case *v1.Pod:
		object = trimmedPod(own)
	case runtime.Object:
		object = own.DeepCopyObject()
		if !r.trim(object) {
			return nil, nil
		}
	}
	parts, err = toMap(object)
	if err != nil {
		return nil, err
	}
	parts["apiVersion"] = entry.APIVersion()
	parts["kind"] = entry.Kind
	return parts, nil
}

// trim rewrites the fields that leave in another form than they came in. It is false if a replay does not need the object.
func (r *reducer) trim(object any) bool {
	switch o := object.(type) {
	case *appsv1.Deployment:
		o.Spec.Template = withDigest(o.Spec.Template)
	case *appsv1.ReplicaSet:
		if r.isUnused(o) && !r.countingReplicaSets[o.Namespace] {
			return false
		}
		o.Spec.Template = withDigest(o.Spec.Template)
	case *appsv1.StatefulSet:
		o.Spec.Template = withDigest(o.Spec.Template)
	case *appsv1.DaemonSet:
		o.Spec.Template = withDigest(o.Spec.Template)
	case *batchv1.Job:
		trimJob(&o.Spec)
	case *batchv1.CronJob:
		trimJob(&o.Spec.JobTemplate.Spec)
	case *v1.PodTemplate:
		volumes := shareable.Volumes(o.Template.Spec.Volumes)
		o.Template = shareable.Template(&o.Template)
		o.Template.Spec.Volumes = volumes
	case *v1.ConfigMap:
		return trimConfigMap(o)
	case *v1.Service:
		return r.keepServices
	}
	return true
}

func trimJob(job *batchv1.JobSpec) {
	wasHidden := objects.MayHideFailurePolicy(job)
	job.Template = withDigest(job.Template)
	if !wasHidden && objects.MayHideFailurePolicy(job) {
		job.Template.Annotations[objects.FailurePolicyAnnotation] = "none"
	}
}

// isUnused reports whether a ReplicaSet is an earlier revision that is scaled to zero, and whose pods have all gone.
func (r *reducer) isUnused(set *appsv1.ReplicaSet) bool {
	owner := metav1.GetControllerOfNoCopy(set)
	if owner == nil || owner.Kind != "Deployment" || *set.Spec.Replicas > 0 {
		return false
	}
	if r.replicaSetsWithPods.Has(types.NamespacedName{Namespace: set.Namespace, Name: set.Name}) {
		return false
	}
	deployment := r.store.Find(appsv1.GroupName, "Deployment", set.Namespace, owner.Name)
	return deployment != nil && !objects.SameTemplate(&set.Spec.Template, objects.TemplateOf(deployment.Object))
}

func replicaSetsWithPods(store *objects.Store) sets.Set[types.NamespacedName] {
	names := sets.New[types.NamespacedName]()
	for pod := range objects.Each[*v1.Pod](store) {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "ReplicaSet" {
			names.Insert(types.NamespacedName{Namespace: pod.Namespace, Name: owner.Name})
		}
	}
	return names
}

func trimConfigMap(configMap *v1.ConfigMap) bool {
	if configMap.Name == scenario.PrioritiesName {
		for key := range configMap.Data {
			if key != "priorities" { // A wrong key is worth seeing, but its value is never read.
				configMap.Data[key] = ""
			}
		}
		return true
	}
	status, err := nodegroups.StatusOf(configMap)
	if status == nil || err != nil {
		return false
	}
	for i := range status.NodeGroups {
		status.NodeGroups[i].ScaleUp.BackoffInfo.ErrorMessage = "" // It may name an account.
	}
	text, err := yaml.Marshal(status)
	configMap.Data = map[string]string{"status": string(text)}
	return err == nil
}

func trimmedSnapshot(snapshot *objects.Snapshot) *objects.Snapshot {
	kept := &objects.Snapshot{TemplateNodes: map[string]objects.SnapshotNode{}}
	for id, template := range snapshot.TemplateNodes {
		node := objects.SnapshotNode{Node: template.Node}
		for _, pod := range template.Pods {
			node.Pods = append(node.Pods, trimmedPod(pod))
		}
		kept.TemplateNodes[id] = node
	}
	return kept
}
