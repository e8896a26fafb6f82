package scheduler_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/latest"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
	"github.com/scaleupsim/scaleupsim/internal/kubernetes/scheduler"
)

type (
	nodes = []*v1.Node
	pods  = []*v1.Pod
)

func schedulerWith(t *testing.T, change func(*config.KubeSchedulerProfile)) *scheduler.Scheduler {
	t.Helper()
	configuration, err := latest.Default()
	require.NoError(t, err)
	if change != nil {
		change(&configuration.Profiles[0])
	}
	return newScheduler(t, scheduler.Options{Config: configuration})
}

func argsOf[T any](profile *config.KubeSchedulerProfile) (found T) {
	for _, plugin := range profile.PluginConfig {
		if args, is := plugin.Args.(T); is {
			found = args
		}
	}
	return found
}

func with[T any](object *T, change func(*T)) *T {
	change(object)
	return object
}

func meta(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

// node has 4 cpu, and is in the zone named by its first letter.
func node(name string) *v1.Node {
	return &v1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{v1.LabelHostname: name, v1.LabelTopologyZone: name[:1]}},
		Status:     v1.NodeStatus{Allocatable: v1.ResourceList{v1.ResourceCPU: resource.MustParse("4"), v1.ResourcePods: resource.MustParse("110")}},
	}
}

// pod has its name, less any number, as its app label.
func pod(name, cpu string, priority int32) *v1.Pod {
	made := &v1.Pod{ObjectMeta: meta(name), Spec: v1.PodSpec{
		Priority:   &priority,
		Containers: []v1.Container{{Name: "main", Resources: v1.ResourceRequirements{Requests: v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu)}}}},
	}}
	made.Labels = map[string]string{"app": strings.TrimRight(name, "0123456789")}
	return made
}

func on(node string, pod *v1.Pod) *v1.Pod {
	pod.Spec.NodeName = node
	return pod
}

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// describe is "pod node victim victim".
func describe(binding scheduler.Binding) string {
	text := binding.Pod.Name + " " + binding.Pod.Spec.NodeName
	for _, victim := range binding.Victims {
		text += " " + victim.Name
	}
	return text
}

// binder is a Binder with its cluster.
type binder struct {
	*scheduler.Binder
	*cluster.State
}

func newBinder(t *testing.T, shared *scheduler.Scheduler, objects kube.Cluster, options scheduler.BinderOptions) *binder {
	t.Helper()
	state := cluster.New(objects)
	made, err := shared.NewBinder(t.Context(), state, options)
	require.NoError(t, err)
	return &binder{made, state}
}

func requireBinds(t *testing.T, b *binder, want ...string) {
	t.Helper()
	bindings, err := b.Bind(t.Context())
	require.NoError(t, err)
	var got []string
	for _, binding := range bindings {
		got = append(got, describe(binding))
	}
	require.Equal(t, want, got)
}

func onBothEngines(t *testing.T, shared *scheduler.Scheduler, objects kube.Cluster, options scheduler.BinderOptions, test func(*testing.T, *binder)) {
	for _, options.Engine = range []scheduler.Engine{scheduler.Fast, scheduler.Reference} {
		t.Run(string(options.Engine), func(t *testing.T) {
			test(t, newBinder(t, shared, objects, options))
		})
	}
}
