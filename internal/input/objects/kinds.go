package objects

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	v1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourceapi "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsdefaults "k8s.io/kubernetes/pkg/apis/apps/v1"
	batchdefaults "k8s.io/kubernetes/pkg/apis/batch/v1"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	resourcedefaults "k8s.io/kubernetes/pkg/apis/resource/v1"
	schedulingdefaults "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	storagedefaults "k8s.io/kubernetes/pkg/apis/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/apis"
	"github.com/scaleupsim/scaleupsim/internal/input/cloudfiles"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
)

// Raw is an object that another package decodes, if it has a use for it.
type Raw struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	JSON              []byte `json:"-"`
}

func (r *Raw) keep(source *manifest.Object) {
	t := source.Type()
	r.APIVersion = t.APIVersion
	r.Kind = t.Kind
	r.JSON = bytes.Clone(source.JSON)
}

// Objects of these groups are kept as Raw.
var rawGroups = []string{"kueue.x-k8s.io", AutoscalingGroup, "cluster.x-k8s.io", "infrastructure.cluster.x-k8s.io", "machine.openshift.io"}

// Of their kinds, these take the namespace of the workloads that they serve.
var namespacedRawKinds = []string{"LocalQueue", "Workload", "ProvisioningRequest"}

// kind says how one kind of object is read.
type kind struct {
	group, name string
	// versions all have the fields of the first, once upgradeDevices has run.
	versions   []string
	namespaced bool
	empty      func() metav1.Object
	// prepare defaults and checks a decoded object.
	prepare func(*inspection, metav1.Object)
}

const (
	clusterWide = false
	namespaced  = true
)

// kindOf takes Kubernetes' defaulting function and our checks, which run in that order. Either may be nil.
func kindOf[T any, P interface {
	*T
	metav1.Object
}](group, name string, isNamespaced bool, setDefaults func(P), check func(*inspection, P), olderVersions ...string) *kind {
	return &kind{
		group: group, name: name, versions: append([]string{"v1"}, olderVersions...), namespaced: isNamespaced,
		empty: func() metav1.Object { return P(new(T)) },
		prepare: func(in *inspection, object metav1.Object) {
			if setDefaults != nil {
				setDefaults(object.(P))
			}
			if check != nil {
				check(in, object.(P))
			}
		},
	}
}

var kinds = []*kind{
	kindOf("", "Pod", namespaced, nil, (*inspection).pod),
	kindOf("", "Node", clusterWide, nil, (*inspection).node),
	kindOf(apis.Group, "NodeGroup", clusterWide, nil, (*inspection).nodeGroup),
	kindOf(apis.Group, "PriceList", clusterWide, nil, (*inspection).priceList),
	kindOf(apis.Group, cloudfiles.Kind, clusterWide, nil, (*inspection).cloudFile),
	kindOf[apis.Autoscaler](apis.Group, "Autoscaler", clusterWide, nil, nil),
	kindOf(apis.Group, "WorkloadKind", clusterWide, nil, (*inspection).workloadKind),
	kindOf(appsv1.GroupName, "Deployment", namespaced, appsdefaults.SetObjectDefaults_Deployment, (*inspection).deployment),
	kindOf(appsv1.GroupName, "ReplicaSet", namespaced, appsdefaults.SetObjectDefaults_ReplicaSet, (*inspection).replicaSet),
	kindOf(appsv1.GroupName, "StatefulSet", namespaced, appsdefaults.SetObjectDefaults_StatefulSet, (*inspection).statefulSet),
	kindOf(appsv1.GroupName, "DaemonSet", namespaced, appsdefaults.SetObjectDefaults_DaemonSet, (*inspection).daemonSet),
	kindOf(batchv1.GroupName, "Job", namespaced, batchdefaults.SetObjectDefaults_Job, (*inspection).job),
	kindOf(batchv1.GroupName, "CronJob", namespaced, batchdefaults.SetObjectDefaults_CronJob, (*inspection).cronJob, "v1beta1"),
	kindOf("autoscaling", "HorizontalPodAutoscaler", namespaced, nil, (*inspection).podAutoscaler, "v2", "v2beta2", "v2beta1"),
	kindOf("keda.sh", "ScaledObject", namespaced, nil, (*inspection).scaledObject, "v1alpha1").beforeV1(),
	kindOf("policy", "PodDisruptionBudget", namespaced, nil, (*inspection).disruptionBudget, "v1beta1"),
	kindOf(AutoscalingGroup, "CapacityBuffer", namespaced, nil, (*inspection).capacityBuffer, "v1beta1", "v1alpha1").beforeV1(),
	kindOf(AutoscalingGroup, "CapacityQuota", clusterWide, nil, (*inspection).capacityQuota, "v1beta1", "v1alpha1").beforeV1(),
	kindOf("", "ResourceQuota", namespaced, coredefaults.SetObjectDefaults_ResourceQuota, (*inspection).resourceQuota),
	kindOf("", "PodTemplate", namespaced, coredefaults.SetObjectDefaults_PodTemplate, (*inspection).podTemplate),
	kindOf("", "ConfigMap", namespaced, nil, (*inspection).configMap),
	kindOf[v1.Service]("", "Service", namespaced, nil, nil),
	kindOf("", "Namespace", clusterWide, coredefaults.SetObjectDefaults_Namespace, nil),
	kindOf("", "ServiceAccount", namespaced, nil, (*inspection).serviceAccount),
	kindOf("", "LimitRange", namespaced, nil, (*inspection).limitRange),
	kindOf(schedulingv1.GroupName, "PriorityClass", clusterWide, schedulingdefaults.SetObjectDefaults_PriorityClass, nil),
	kindOf(nodev1.GroupName, "RuntimeClass", clusterWide, nil, (*inspection).runtimeClass),
	kindOf("", "PersistentVolume", clusterWide, nil, (*inspection).volume),
	kindOf("", "PersistentVolumeClaim", namespaced, coredefaults.SetObjectDefaults_PersistentVolumeClaim, (*inspection).volumeClaim),
	kindOf(storagev1.GroupName, "StorageClass", clusterWide, storagedefaults.SetObjectDefaults_StorageClass, nil),
	kindOf(storagev1.GroupName, "CSIDriver", clusterWide, storagedefaults.SetObjectDefaults_CSIDriver, nil),
	kindOf[storagev1.CSINode](storagev1.GroupName, "CSINode", clusterWide, nil, nil),
	kindOf[storagev1.CSIStorageCapacity](storagev1.GroupName, "CSIStorageCapacity", namespaced, nil, nil, "v1beta1"),
	kindOf[storagev1.VolumeAttachment](storagev1.GroupName, "VolumeAttachment", clusterWide, nil, nil),
	kindOf(resourceapi.GroupName, "DeviceClass", clusterWide, nil, (*inspection).deviceClass, "v1beta2", "v1beta1"),
	kindOf(resourceapi.GroupName, "ResourceSlice", clusterWide, resourcedefaults.SetObjectDefaults_ResourceSlice, nil, "v1beta2", "v1beta1"),
	kindOf(resourceapi.GroupName, "ResourceClaim", namespaced, resourcedefaults.SetObjectDefaults_ResourceClaim, (*inspection).claim, "v1beta2", "v1beta1"),
	kindOf(resourceapi.GroupName, "ResourceClaimTemplate", namespaced, resourcedefaults.SetObjectDefaults_ResourceClaimTemplate, (*inspection).claimTemplate, "v1beta2", "v1beta1"),
}

// rawKind cannot know the scope, so the namespace stays as written.
func rawKind(group, name string) *kind { return kindOf[Raw](group, name, clusterWide, nil, nil) }

// APIVersion is the one in which the object's kind is written.
func (e *Entry) APIVersion() string {
	if at := slices.IndexFunc(kinds, func(k *kind) bool { return k.group == e.Group && k.name == e.Kind }); at >= 0 {
		return kinds[at].apiVersion()
	}
	return strings.TrimPrefix(e.Group+"/v1", "/")
}

func (k *kind) apiVersion() string { return strings.TrimPrefix(k.group+"/"+k.versions[0], "/") }

// findKind returns neither a kind nor a refusal for an object that is to be passed over.
func findKind(t manifest.TypeMeta) (found *kind, field, refusal string) {
	group, version, hasGroup := strings.Cut(t.APIVersion, "/")
	if !hasGroup {
		version = group
		group = ""
	}
	for _, k := range kinds {
		// A group with a dot is a CRD's, which may reuse a kind's name. Any other wrong group is a mistake.
		if !strings.EqualFold(k.name, t.Kind) || group != k.group && strings.Contains(group, ".") && !strings.HasPrefix(group, apis.Group) {
			continue
		}
		if k.name != t.Kind {
			return nil, "kind", fmt.Sprintf("%q has the wrong letter case: write %s", t.Kind, k.name)
		}
		if group != k.group || !slices.Contains(k.versions, version) {
			return nil, "apiVersion", fmt.Sprintf("%q cannot be read: a %s needs %s", t.APIVersion, k.name, k.apiVersion())
		}
		return k, "", ""
	}
	switch {
	case group == apis.Group:
		return nil, "kind", fmt.Sprintf("%s has no kind %q to read: want NodeGroup, Autoscaler, PriceList or WorkloadKind", t.APIVersion, t.Kind)
	case slices.Contains(rawGroups, group):
		return rawKind(group, t.Kind), "", ""
	}
	return nil, "", ""
}
