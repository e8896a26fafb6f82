package equivalence_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/scaleupsim/scaleupsim/equivalence"
)

func newPod(name, cpu string) *v1.Pod {
	requests := v1.ResourceList{v1.ResourceCPU: resource.MustParse(cpu), v1.ResourceMemory: resource.MustParse("1Gi")}
	return &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec:       v1.PodSpec{Containers: []v1.Container{{Resources: v1.ResourceRequirements{Requests: requests}}}},
	}
}

func own(pod *v1.Pod, owner string) *v1.Pod {
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: owner, UID: types.UID(owner), Controller: new(true)}}
	return pod
}

func groupsWith(change func(*v1.Pod)) int {
	changed := newPod("b", "1")
	change(changed)
	return len(equivalence.BuildPodGroups([]*v1.Pod{newPod("a", "1"), changed}))
}

func TestWhatSchedulingReadsSplitsAGroup(t *testing.T) {
	for name, change := range map[string]func(*v1.Pod){
		"namespace":     func(p *v1.Pod) { p.Namespace = "other" },
		"labels":        func(p *v1.Pod) { p.Labels = map[string]string{"app": "web"} },
		"request":       func(p *v1.Pod) { p.Spec.Containers[0].Resources.Requests[v1.ResourceCPU] = resource.MustParse("1001m") },
		"init":          func(p *v1.Pod) { p.Spec.InitContainers = p.Spec.Containers },
		"overhead":      func(p *v1.Pod) { p.Spec.Overhead = p.Spec.Containers[0].Resources.Requests },
		"pod resources": func(p *v1.Pod) { p.Spec.Resources = &p.Spec.Containers[0].Resources },
		"host port":     func(p *v1.Pod) { p.Spec.Containers[0].Ports = []v1.ContainerPort{{HostPort: 80}} },
		"selector":      func(p *v1.Pod) { p.Spec.NodeSelector = map[string]string{"": "x"} },
		"toleration":    func(p *v1.Pod) { p.Spec.Tolerations = []v1.Toleration{{Key: "batch"}} },
		"priority":      func(p *v1.Pod) { p.Spec.Priority = new(int32(5)) },
		"no terms": func(p *v1.Pod) {
			p.Spec.Affinity = &v1.Affinity{NodeAffinity: &v1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &v1.NodeSelector{}}}
		},
		"volume claim": func(p *v1.Pod) {
			p.Spec.Volumes = []v1.Volume{{VolumeSource: v1.VolumeSource{PersistentVolumeClaim: &v1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
		},
	} {
		assert.Equal(t, 2, groupsWith(change), name)
	}
}

func TestWhatItDoesNotReadLeavesItWhole(t *testing.T) {
	for name, change := range map[string]func(*v1.Pod){
		"owner":       func(p *v1.Pod) { own(p, "web") },
		"image":       func(p *v1.Pod) { p.Spec.Containers[0].Image = "other" },
		"environment": func(p *v1.Pod) { p.Spec.Containers[0].Env = []v1.EnvVar{{Name: "A"}} },
		"hostname":    func(p *v1.Pod) { p.Spec.Hostname = "b" },
		"spelling": func(p *v1.Pod) {
			p.Spec.Containers[0].Resources.Requests[v1.ResourceMemory] = resource.MustParse("1024Mi")
		},
		"projected": func(p *v1.Pod) {
			p.Spec.Volumes = []v1.Volume{{Name: "token", VolumeSource: v1.VolumeSource{Projected: &v1.ProjectedVolumeSource{}}}}
		},
	} {
		assert.Equal(t, 1, groupsWith(change), name)
	}
}

func names(groups []*equivalence.PodGroup) [][]string {
	all := make([][]string, len(groups))
	for i, group := range groups {
		for _, pod := range group.Pods {
			all[i] = append(all[i], pod.Name)
		}
	}
	return all
}

func TestSpreadKeepsOwnersApart(t *testing.T) {
	pods := []*v1.Pod{own(newPod("a1", "1"), "a"), own(newPod("b1", "1"), "b"), own(newPod("a2", "1"), "a"), newPod("x", "1"), newPod("y", "1")}
	byOwner := [][]string{{"a1", "a2"}, {"b1"}, {"x"}, {"y"}}
	assert.Equal(t, [][]string{{"a1", "b1", "a2", "x", "y"}}, names(equivalence.BuildPodGroups(pods)))

	for _, pod := range pods {
		pod.Spec.TopologySpreadConstraints = []v1.TopologySpreadConstraint{{WhenUnsatisfiable: v1.DoNotSchedule}}
	}
	assert.Equal(t, byOwner, names(equivalence.BuildPodGroups(pods)))
}
