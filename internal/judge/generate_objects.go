package judge

import (
	"fmt"
	"maps"
	"reflect"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

const (
	// crashingImage never becomes ready under the stand-in kubelet.
	crashingImage = "app:crashing"
	// diskLabel is "ssd" on every other node.
	diskLabel      = "example.com/disk"
	dedicatedTaint = "example.com/dedicated"
)

func (d *draft) meta(role string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: d.namespace(), Name: fmt.Sprintf("%s-s%d", role, d.Seed)}
}

func (d *draft) namespaceObject() *v1.Namespace {
	namespace := &v1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: d.namespace()}}
	if d.podSecurity != "" {
		namespace.Labels = map[string]string{"pod-security.kubernetes.io/enforce": d.podSecurity}
	}
	return namespace
}

func (d *draft) nodeName(index int32) string { return fmt.Sprintf("%s-node-%d", d.namespace(), index) }

// node has half a core beyond its slots, for the pods of DaemonSets.
func (d *draft) node(index, slots int32) *v1.Node {
	node := &v1.Node{}
	node.Name = d.nodeName(index)
	node.Labels = map[string]string{
		caseLabel: d.namespace(), diskLabel: []string{"ssd", "hdd"}[index%2],
		v1.LabelHostname: node.Name, v1.LabelOSStable: "linux", v1.LabelArchStable: "amd64",
	}
	node.Spec.Taints = []v1.Taint{{Key: caseLabel, Value: d.namespace(), Effect: v1.TaintEffectNoSchedule}}
	if d.dedicated {
		node.Spec.Taints = append(node.Spec.Taints, v1.Taint{Key: dedicatedTaint, Effect: v1.TaintEffectNoSchedule})
	}

	node.Status.Capacity = v1.ResourceList{
		v1.ResourceCPU:    resource.MustParse(fmt.Sprint(slots, ".5")),
		v1.ResourceMemory: resource.MustParse("16Gi"),
		v1.ResourcePods:   resource.MustParse("110"),
	}
	longAgo := metav1.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	node.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionTrue, LastHeartbeatTime: longAgo, LastTransitionTime: longAgo}}
	return node
}

// fullGroup has one node, and may have no more.
func fullGroup(node string) Manifest {
	const text = "apiVersion: scaleupsim/v1\nkind: NodeGroup\nmetadata: {name: %[1]s}\nspec: {minSize: 1, maxSize: 1, nodeSelector: {kubernetes.io/hostname: %[1]s}}\n"
	return Manifest{"NodeGroup", node, fmt.Sprintf(text, node)}
}

func cpu(amount string) v1.ResourceList {
	return v1.ResourceList{v1.ResourceCPU: resource.MustParse(amount)}
}

func selector(role string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": role}}
}

func container(name, cores string) v1.Container {
	return v1.Container{Name: name, Image: "app:1", Resources: v1.ResourceRequirements{Requests: cpu(cores)}}
}

func (d *draft) template(role, cores string) v1.PodTemplateSpec {
	var template v1.PodTemplateSpec
	template.Labels = selector(role).MatchLabels
	template.Spec.Containers = []v1.Container{container("main", cores)}
	template.Spec.NodeSelector = map[string]string{caseLabel: d.namespace()}
	template.Spec.Tolerations = []v1.Toleration{{Key: caseLabel, Value: d.namespace()}}
	if d.dedicated {
		template.Spec.Tolerations = append(template.Spec.Tolerations, v1.Toleration{Key: dedicatedTaint, Operator: v1.TolerationOpExists})
	}
	return template
}

func (d *draft) deployment(role string, replicas int32) *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: d.meta(role)}
	deployment.Spec = appsv1.DeploymentSpec{Replicas: &replicas, Selector: selector(role), Template: d.template(role, "1")}
	d.slots += replicas
	d.add(deployment)
	return deployment
}

// statefulSet has either policy.
func (d *draft) statefulSet(role string, replicas int32) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: d.meta(role)}
	set.Spec = appsv1.StatefulSetSpec{Replicas: &replicas, Selector: selector(role), Template: d.template(role, "1"), ServiceName: role}
	set.Spec.PodManagementPolicy = pick(d, "", appsv1.ParallelPodManagement)
	d.slots += replicas
	d.add(set)
	return set
}

func (d *draft) daemonSet(role string) *appsv1.DaemonSet {
	set := &appsv1.DaemonSet{ObjectMeta: d.meta(role)}
	set.Spec = appsv1.DaemonSetSpec{Selector: selector(role), Template: d.template(role, "100m")}
	d.add(set)
	return set
}

// job is a work queue, has completions, or is Indexed. Its pods never finish.
func (d *draft) job(role string, parallelism int32) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: d.meta(role)}
	job.Spec = batchv1.JobSpec{Parallelism: &parallelism, Template: d.template(role, "1")}
	job.Spec.Template.Spec.RestartPolicy = v1.RestartPolicyNever
	if !d.oneIn(3) {
		job.Spec.Completions = new(d.between(1, 6))
		job.Spec.CompletionMode = pick(d, nil, new(batchv1.IndexedCompletion))
		parallelism = min(parallelism, *job.Spec.Completions)
	}
	d.slots += parallelism
	d.add(job)
	return job
}

// replicated is what Deployments and StatefulSets have in common.
type replicated struct {
	object   runtime.Object
	replicas *int32
	template *v1.PodTemplateSpec
}

// replicated is a Deployment or a StatefulSet.
func (d *draft) replicated(role string, replicas int32) replicated {
	if d.oneIn(3) {
		set := d.statefulSet(role, replicas)
		return replicated{set, set.Spec.Replicas, &set.Spec.Template}
	}
	deployment := d.deployment(role, replicas)
	deployment.Spec.Strategy = d.rollingUpdate()
	return replicated{deployment, deployment.Spec.Replicas, &deployment.Spec.Template}
}

func (d *draft) quota(name v1.ResourceName, most int32) *v1.ResourceQuota {
	quota := &v1.ResourceQuota{ObjectMeta: d.meta("quota")}
	quota.Spec.Hard = v1.ResourceList{name: *resource.NewQuantity(int64(most), resource.DecimalSI)}
	d.add(quota)
	return quota
}

func (d *draft) limitRange(item v1.LimitRangeItem) {
	item.Type = v1.LimitTypeContainer
	d.add(&v1.LimitRange{ObjectMeta: d.meta("limits"), Spec: v1.LimitRangeSpec{Limits: []v1.LimitRangeItem{item}}})
}

func (d *draft) budget(role, covered string) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: d.meta(role)}
	budget.Spec.Selector = selector(covered)
	d.add(budget)
	return budget
}

// rendered writes objects as people do: with no status, and no empty fields.
func rendered(objects []runtime.Object) []Manifest {
	var manifests []Manifest
	for _, object := range objects {
		fields := withKind(object)
		if fields.GetKind() != "Node" {
			delete(fields.Object, "status")
		}
		dropEmpty(fields.Object)
		manifests = append(manifests, manifestOf(fields))
	}
	return manifests
}

func withKind(object runtime.Object) *unstructured.Unstructured {
	fields := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(object))}
	fields.SetGroupVersionKind(groupVersionKind(object))
	return fields
}

func groupVersionKind(object runtime.Object) schema.GroupVersionKind {
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	return must(kinds, err)[0]
}

func manifestOf(fields *unstructured.Unstructured) Manifest {
	return Manifest{fields.GetKind(), fields.GetName(), string(must(yaml.Marshal(fields.Object)))}
}

func dropEmpty(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropEmpty(item)
		}
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool {
			dropEmpty(field)
			return field == nil || field == "" || reflect.DeepEqual(field, map[string]any{})
		})
	}
}

// must is for encoding Kubernetes' own types, which cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
