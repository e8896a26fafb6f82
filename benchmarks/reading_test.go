package benchmarks_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/scaleupsim/scaleupsim/fixtures"
)

// At scale 1, a dump has this many nodes and Deployments.
const (
	dumpedNodes       = 500
	dumpedDeployments = 600
	dumpedReplicas    = 20
)

// dumpBuilder writes a running cluster as kubectl would.
type dumpBuilder struct {
	tb testing.TB
	// served adds the bulk that an API server and a kubelet do, none of which scheduling reads.
	served bool
	items  []any
}

func dumpOf(tb testing.TB, s scale, served, isYAML bool) []byte {
	d := &dumpBuilder{tb: tb, served: served}
	nodes := s.of(dumpedNodes)
	for i := range nodes {
		d.addNode(i)
	}
	for w := range s.of(dumpedDeployments) {
		set := d.addDeployment(fmt.Sprint("app-", w))
		for i := range dumpedReplicas {
			number := w*dumpedReplicas + i
			d.addPod(set, number, number%nodes)
		}
	}

	if isYAML {
		return d.asYAML()
	}
	text, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": d.items})
	require.NoError(tb, err)
	return text
}

// asYAML converts one item at a time, since the library holds a document many times over.
func (d *dumpBuilder) asYAML() []byte {
	text := []byte("apiVersion: v1\nitems:\n")
	for _, item := range d.items {
		entry, err := yaml.Marshal([]any{item})
		require.NoError(d.tb, err)
		text = append(text, entry...)
	}
	return append(text, "kind: List\n"...)
}

// dumpTime differs from object to object.
func dumpTime(number int) metav1.Time {
	return metav1.Date(2026, time.January, 5, 0, 0, number, 0, time.UTC)
}

func (d *dumpBuilder) add(apiVersion, kind string, object interface {
	metav1.Object
	runtime.Object
}) {
	*object.GetObjectKind().(*metav1.TypeMeta) = metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
	object.SetUID(types.UID(kind + "-" + object.GetName()))
	object.SetCreationTimestamp(dumpTime(len(d.items)))
	d.items = append(d.items, object)
	if !d.served {
		return
	}

	whole, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	require.NoError(d.tb, err)
	fields, err := json.Marshal(managedFieldsOf(whole))
	require.NoError(d.tb, err)
	object.SetResourceVersion(fmt.Sprint(len(d.items)))
	object.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: "manager", Operation: metav1.ManagedFieldsOperationUpdate, Time: new(dumpTime(len(d.items))), FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(fields)),
	}})
}

func managedFieldsOf(value any) map[string]any {
	fields := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			fields["f:"+name] = managedFieldsOf(inner)
		}
	case []any:
		for _, item := range value {
			members, _ := item.(map[string]any)
			for _, key := range []string{"name", "type", "ip"} {
				if id, has := members[key]; has {
					fields[fmt.Sprintf(`k:{%q:%q}`, key, id)] = managedFieldsOf(item)
				}
			}
		}
	}
	return fields
}

func (d *dumpBuilder) addNode(number int) {
	node := &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("node-", number), Labels: map[string]string{v1.LabelTopologyZone: fmt.Sprint("zone-", number%3)}}}
	node.Status.Capacity = v1.ResourceList{v1.ResourceCPU: resource.MustParse("16"), v1.ResourceMemory: resource.MustParse("64Gi")}
	if d.served {
		for i := range 50 {
			node.Status.Images = append(node.Status.Images, v1.ContainerImage{Names: []string{fmt.Sprintf("app-%d@sha256:%064d", i, i)}, SizeBytes: 1 << 27})
		}
	}
	d.add("v1", "Node", node)
}

func (d *dumpBuilder) addDeployment(name string) *appsv1.ReplicaSet {
	container := v1.Container{Name: "main", Image: name}
	container.Resources.Requests = v1.ResourceList{v1.ResourceCPU: resource.MustParse("500m"), v1.ResourceMemory: resource.MustParse("1Gi")}
	if d.served {
		for i := range 15 {
			container.Env = append(container.Env, v1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: name})
		}
		container.LivenessProbe = &v1.Probe{ProbeHandler: v1.ProbeHandler{HTTPGet: &v1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(8080)}}}
		container.ReadinessProbe = container.LivenessProbe
	}
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	template := v1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector.MatchLabels}, Spec: v1.PodSpec{Containers: []v1.Container{container}}}
	template.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{
		{MaxSkew: 1, TopologyKey: v1.LabelTopologyZone, WhenUnsatisfiable: v1.DoNotSchedule, LabelSelector: selector},
	}

	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: name}}
	deployment.Spec = appsv1.DeploymentSpec{Replicas: new(int32(dumpedReplicas)), Selector: selector, Template: template}
	d.add("apps/v1", "Deployment", deployment)

	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: name + "-1"}}
	set.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(deployment, deployment.GroupVersionKind())}
	set.Spec = appsv1.ReplicaSetSpec{Replicas: deployment.Spec.Replicas, Selector: selector, Template: template}
	d.add("apps/v1", "ReplicaSet", set)
	return set
}

func (d *dumpBuilder) addPod(set *appsv1.ReplicaSet, number, node int) {
	pod := &v1.Pod{ObjectMeta: set.Spec.Template.ObjectMeta, Spec: *set.Spec.Template.Spec.DeepCopy(), Status: v1.PodStatus{Phase: v1.PodRunning}}
	pod.Name = fmt.Sprint(set.Name, "-", number)
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, set.GroupVersionKind())}
	pod.Spec.NodeName = fmt.Sprint("node-", node)
	if d.served {
		token := fmt.Sprint("kube-api-access-", number)
		sources := []v1.VolumeProjection{{ServiceAccountToken: &v1.ServiceAccountTokenProjection{Path: "token"}}}
		pod.Spec.Volumes = []v1.Volume{{Name: token, VolumeSource: v1.VolumeSource{Projected: &v1.ProjectedVolumeSource{Sources: sources}}}}
		pod.Spec.Containers[0].VolumeMounts = []v1.VolumeMount{{Name: token, MountPath: "/var/run/secrets/kubernetes.io/serviceaccount"}}

		at := dumpTime(number)
		for _, condition := range []v1.PodConditionType{v1.PodInitialized, v1.PodReady, v1.ContainersReady, v1.PodScheduled} {
			pod.Status.Conditions = append(pod.Status.Conditions, v1.PodCondition{Type: condition, Status: v1.ConditionTrue, LastTransitionTime: at})
		}
		pod.Status.PodIPs = []v1.PodIP{{IP: fmt.Sprintf("2001:db8::%x:%x", number>>16, number&0xffff)}}
		pod.Status.ContainerStatuses = []v1.ContainerStatus{
			{Name: "main", Ready: true, ContainerID: fmt.Sprintf("containerd://%064d", number), State: v1.ContainerState{Running: &v1.ContainerStateRunning{StartedAt: at}}},
		}
	}
	d.add("v1", "Pod", pod)
}

// requireWholeDump holds if every pod is on its own node, and no Deployment has made another.
func requireWholeDump(tb testing.TB, s scale, scenario *fixtures.Scenario) {
	cluster := scenario.Input.Cluster
	require.Len(tb, cluster.Nodes, s.of(dumpedNodes))
	require.Len(tb, cluster.Pods, s.of(dumpedDeployments)*dumpedReplicas)
	for number, pod := range cluster.Pods {
		require.Equal(tb, fmt.Sprint("app-", number/dumpedReplicas, "-1-", number), pod.Name)
		require.Equal(tb, cluster.Nodes[number%len(cluster.Nodes)].Name, pod.Spec.NodeName)
		require.EqualValues(tb, 500, pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue())
	}
}

// BenchmarkReadDump is from a file to the input of a run.
func BenchmarkReadDump(b *testing.B) {
	s := scale(*productionScale)
	for _, form := range []struct {
		name           string
		served, isYAML bool
	}{{"lean", false, false}, {"served", true, false}, {"served-yaml", true, true}} {
		b.Run(form.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "dump")
			text := dumpOf(b, s, form.served, form.isYAML)
			b.SetBytes(int64(len(text)))
			require.NoError(b, os.WriteFile(path, text, 0o600))

			b.ReportAllocs()
			defer reportPeakMemory(b)()
			var scenario *fixtures.Scenario
			for b.Loop() {
				var err error
				scenario, err = fixtures.Load(b.Context(), path)
				require.NoError(b, err)
			}
			requireWholeDump(b, s, scenario)
		})
	}
}

func TestADumpReadsAlikeInEveryForm(t *testing.T) {
	const s = scale(0.02)
	for _, text := range [][]byte{dumpOf(t, s, false, false), dumpOf(t, s, true, false), dumpOf(t, s, true, true)} {
		scenario, err := fixtures.Read(t.Context(), "dump", bytes.NewReader(text))
		require.NoError(t, err)
		requireWholeDump(t, s, scenario)
	}
}
