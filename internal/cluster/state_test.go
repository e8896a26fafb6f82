package cluster_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	resourceapi "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/cluster"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func node(name string) *v1.Node { return &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func pod(name, node string) *v1.Pod {
	return &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.PodSpec{NodeName: node}}
}

func given() kube.Cluster {
	slice := &resourceapi.ResourceSlice{ObjectMeta: metav1.ObjectMeta{Name: "gpus"}, Spec: resourceapi.ResourceSliceSpec{NodeName: new("a")}}
	return kube.Cluster{
		Nodes:          []*v1.Node{node("a"), node("b")},
		Pods:           []*v1.Pod{pod("web", "a"), pod("new", ""), pod("db", "b")},
		ResourceSlices: []*resourceapi.ResourceSlice{slice},
	}
}

func names[T metav1.Object](objects []T) string {
	var list []string
	for _, object := range objects {
		list = append(list, object.GetName())
	}
	return strings.Join(list, " ")
}

// told is "+came -went ~changed".
func told(changes []cluster.Change) string {
	var list []string
	for _, change := range changes {
		sign := "~"
		if change.Before == nil {
			sign = "+"
		} else if change.After == nil {
			sign = "-"
		}
		list = append(list, sign+change.Object().(metav1.Object).GetName())
	}
	return strings.Join(list, " ")
}

func TestChanges(t *testing.T) {
	for name, c := range map[string]struct {
		change          func(*cluster.State)
		told, pods, onA string
	}{
		"a new pod comes last":                   {func(s *cluster.State) { s.Pods.Put(pod("more", "a")) }, "+more", "web new db more", "web more"},
		"a pod that is bound keeps its position": {func(s *cluster.State) { s.Pods.Put(pod("new", "a")) }, "~new", "web new db", "web new"},
		"the same object is no change":           {func(s *cluster.State) { s.Add(s.Objects()) }, "", "web new db", "web"},
		"a pod goes by its name":                 {func(s *cluster.State) { s.RemovePods(pod("web", ""), pod("unknown", "")) }, "-web", "new db", ""},
		"a node takes its pods and devices":      {func(s *cluster.State) { s.RemoveNodes(node("a")) }, "-web -gpus -a", "new db", ""},
		"a node that changes keeps its pods":     {func(s *cluster.State) { s.Nodes.Put(node("a")) }, "~a", "web new db", "web"},
		"a pod is put at a position that is known": {func(s *cluster.State) {
			position, _ := s.Pods.Position(kube.NameOf(pod("new", "")))
			s.Pods.PutAt(position, pod("new", "a"))
		}, "~new", "web new db", "web new"},
		"a pod that comes back comes last": {func(s *cluster.State) {
			s.RemovePods(pod("web", ""))
			s.Pods.Put(pod("web", "b"))
		}, "-web +web", "new db web", ""},
		"a node comes before its pods": {
			func(s *cluster.State) {
				s.Add(kube.Cluster{Pods: []*v1.Pod{pod("agent", "c")}, Nodes: []*v1.Node{node("c")}})
			}, "+c +agent", "web new db agent", "web",
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := given()
			state := cluster.New(input)
			onA := state.PodsOn("a")
			fork := state.Fork()

			c.change(state)
			assert.Equal(t, c.told, told(state.ChangesSince(0)))
			assert.Equal(t, c.pods, names(state.Pods.All()))
			assert.Equal(t, c.onA, names(state.PodsOn("a")))
			assert.Len(t, state.Pods.All(), state.Pods.Len())

			assert.Equal(t, given(), input, "the input was written to")
			assert.Equal(t, given(), fork.Objects(), "the fork changed")
			assert.Equal(t, "web", names(fork.PodsOn("a")))
			assert.Equal(t, "web", names(onA))
		})
	}
}

func TestAForkOfAChangedClusterChangesApart(t *testing.T) {
	state := cluster.New(given())
	state.Pods.Put(pod("more", "a"))
	fork := state.Fork()
	fork.RemoveNodes(node("a"))
	fork.Pods.Put(pod("own", ""))

	assert.Equal(t, "web new db more", names(state.Pods.All()))
	assert.Nil(t, state.Pods.Get(kube.NameOf(pod("own", ""))))
	assert.Equal(t, "new db own", names(fork.Pods.All()))
}

func TestPodsOnANodeAreInTheOrderOfArrivalWheneverThatIsFirstAsked(t *testing.T) {
	for _, askedEarly := range []bool{true, false} {
		state := cluster.New(given())
		if askedEarly {
			state.PodsOn("b")
		}
		state.Pods.Put(pod("more", "b"))
		state.Pods.Put(pod("gone", "b"))
		state.Pods.Put(pod("new", "b"))
		state.RemovePods(pod("gone", ""))
		assert.Equal(t, "db more new", names(state.Fork().PodsOn("b")))
		assert.Equal(t, "db more new", names(state.PodsOn("b")))
	}
}

func TestDeadPods(t *testing.T) {
	done := pod("done", "a")
	done.Status.Phase = v1.PodSucceeded
	state := cluster.New(kube.Cluster{Pods: []*v1.Pod{pod("web", "a"), done, pod("web", "b")}})
	state.RemoveDeadPods()
	assert.Equal(t, []*v1.Pod{pod("web", "b")}, state.Pods.All())
}

func TestADeviceClaimKeepsItsDevicesUntilItsLastPodGoes(t *testing.T) {
	claim := &resourceapi.ResourceClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "gpu"}}
	claim.Status.Allocation = &resourceapi.AllocationResult{}
	users := []*v1.Pod{pod("first", "a"), pod("second", "a")}
	for _, user := range users {
		user.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu", ResourceClaimName: &claim.Name}}
	}
	state := cluster.New(kube.Cluster{Pods: users, ResourceClaims: []*resourceapi.ResourceClaim{claim}})

	state.RemovePods(users[0])
	require.NotNil(t, state.ResourceClaims.Get(kube.NameOf(claim)).Status.Allocation)
	state.RemovePods(users[1])
	assert.Nil(t, state.ResourceClaims.Get(kube.NameOf(claim)).Status.Allocation)
}

func TestEveryKindIsHeld(t *testing.T) {
	var objects kube.Cluster
	for _, list := range reflect.ValueOf(&objects).Elem().Fields() {
		list.Set(reflect.Append(list, reflect.New(list.Type().Elem().Elem())))
	}
	state := cluster.New(kube.Cluster{})
	state.Add(objects)
	assert.Equal(t, objects, state.Fork().Objects())
}
