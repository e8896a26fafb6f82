package objects

import (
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
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	resourcedefaults "k8s.io/kubernetes/pkg/apis/resource/v1"
	schedulingdefaults "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	storagedefaults "k8s.io/kubernetes/pkg/apis/storage/v1"

	"github.com/scaleupsim/scaleupsim/internal/apis"
	"github.com/scaleupsim/scaleupsim/internal/manifest"
)

// Raw is an object that another package decodes, if it has a use for it.
type Raw struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	JSON              []byte `json:"-"`
}

// Objects of these groups are kept as Raw.
var rawGroups = []string{"kueue.x-k8s.io", "autoscaling.x-k8s.io", "cluster.x-k8s.io"}

// kind says how one kind of object is read.
type kind struct {
	group, name string
	// versions all have the fields of the first.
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

func kindOf[T any, P interface {
	*T
	metav1.Object
}](group, name string, isNamespaced bool, prepare func(*inspection, P), olderVersions ...string) *kind {
	return &kind{
		group: group, name: name, versions: append([]string{"v1"}, olderVersions...), namespaced: isNamespaced,
		empty:   func() metav1.Object { return P(new(T)) },
		prepare: func(in *inspection, object metav1.Object) { prepare(in, object.(P)) },
	}
}

func defaultedBy[P any](setDefaults func(P)) func(*inspection, P) {
	return func(_ *inspection, object P) { setDefaults(object) }
}

func asIs[P any](*inspection, P) {}

var kinds = []*kind{
	kindOf("", "Pod", namespaced, (*inspection).pod),
	kindOf("", "Node", clusterWide, (*inspection).node),
	kindOf(apis.Group, "NodeGroup", clusterWide, (*inspection).nodeGroup),
	kindOf(apis.Group, "Autoscaler", clusterWide, asIs[*apis.Autoscaler]),
	kindOf(appsv1.GroupName, "Deployment", namespaced, (*inspection).deployment),
	kindOf(appsv1.GroupName, "ReplicaSet", namespaced, (*inspection).replicaSet),
	kindOf(appsv1.GroupName, "StatefulSet", namespaced, (*inspection).statefulSet),
	kindOf(appsv1.GroupName, "DaemonSet", namespaced, (*inspection).daemonSet),
	kindOf(batchv1.GroupName, "Job", namespaced, (*inspection).job),
	kindOf("", "PodTemplate", namespaced, (*inspection).podTemplate),
	kindOf("", "ConfigMap", namespaced, (*inspection).configMap),
	kindOf("", "Service", namespaced, asIs[*v1.Service]),
	kindOf("", "Namespace", clusterWide, defaultedBy(coredefaults.SetObjectDefaults_Namespace)),
	kindOf("", "LimitRange", namespaced, (*inspection).limitRange),
	kindOf(schedulingv1.GroupName, "PriorityClass", clusterWide, defaultedBy(schedulingdefaults.SetObjectDefaults_PriorityClass)),
	kindOf(nodev1.GroupName, "RuntimeClass", clusterWide, (*inspection).runtimeClass),
	kindOf("", "PersistentVolume", clusterWide, (*inspection).volume),
	kindOf("", "PersistentVolumeClaim", namespaced, (*inspection).volumeClaim),
	kindOf(storagev1.GroupName, "StorageClass", clusterWide, defaultedBy(storagedefaults.SetObjectDefaults_StorageClass)),
	kindOf(storagev1.GroupName, "CSIDriver", clusterWide, defaultedBy(storagedefaults.SetObjectDefaults_CSIDriver)),
	kindOf(storagev1.GroupName, "CSINode", clusterWide, asIs[*storagev1.CSINode]),
	kindOf(storagev1.GroupName, "CSIStorageCapacity", namespaced, asIs[*storagev1.CSIStorageCapacity], "v1beta1"),
	kindOf(storagev1.GroupName, "VolumeAttachment", clusterWide, asIs[*storagev1.VolumeAttachment]),
	kindOf(resourceapi.GroupName, "DeviceClass", clusterWide, (*inspection).deviceClass, "v1beta2"),
	kindOf(resourceapi.GroupName, "ResourceSlice", clusterWide, defaultedBy(resourcedefaults.SetObjectDefaults_ResourceSlice), "v1beta2"),
	kindOf(resourceapi.GroupName, "ResourceClaim", namespaced, (*inspection).claim, "v1beta2"),
	kindOf(resourceapi.GroupName, "ResourceClaimTemplate", namespaced, (*inspection).claimTemplate, "v1beta2"),
}

// rawKind cannot know the scope, so the namespace stays as written.
func rawKind(group, name string) *kind { return kindOf(group, name, clusterWide, asIs[*Raw]) }

func (k *kind) apiVersion() string { return strings.TrimPrefix(k.group+"/"+k.versions[0], "/") }

// findKind returns neither a kind nor a complaint for an object that is to be passed over.
func findKind(t manifest.TypeMeta) (found *kind, field, complaint string) {
	group, version, hasGroup := strings.Cut(t.APIVersion, "/")
	if !hasGroup {
		group, version = "", group
	}
	for _, k := range kinds {
		// A group with a dot is someone's own, and may reuse a name. One without is a slip for ours.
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
		return nil, "kind", fmt.Sprintf("%s has no kind %q to read: want NodeGroup or Autoscaler", t.APIVersion, t.Kind)
	case slices.Contains(rawGroups, group):
		return rawKind(group, t.Kind), "", ""
	}
	return nil, "", ""
}
