package grouping_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/fingerprint"
	"github.com/scaleupsim/scaleupsim/internal/grouping"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func pod(name, owner, image string) *v1.Pod {
	made := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}
	made.Spec.Containers = []v1.Container{{Image: image, Env: []v1.EnvVar{{Name: name}}}}
	if owner != "" {
		made.OwnerReferences = []metav1.OwnerReference{{Name: owner, Controller: new(true)}}
	}
	return made
}

func TestKeys(t *testing.T) {
	pods := []*v1.Pod{pod("a1", "a", "old"), pod("b1", "b", "old"), pod("a2", "a", "old"), pod("a3", "a", "new"), pod("x", "", "old"), pod("y", "", "old")}
	assert.Equal(t, [][]*v1.Pod{pods}, grouping.Groups(pods, grouping.AcrossOwners))

	want := [][]*v1.Pod{{pods[0], pods[2]}, {pods[1]}, {pods[3]}, {pods[4]}, {pods[5]}}
	assert.Equal(t, want, grouping.Groups(pods, grouping.ByOwner), "it reads the whole spec but the environment")
}

func TestAGroupKeepsItsNumber(t *testing.T) {
	var numbering grouping.Numbering
	assert.Equal(t, []int32{1, 2, 1}, numbering.Of([]*v1.Pod{pod("a1", "a", ""), pod("b1", "b", ""), pod("a2", "a", "")}, grouping.ByOwner))
	assert.Equal(t, []int32{3, 2}, numbering.Of([]*v1.Pod{pod("c1", "c", ""), pod("b2", "b", "")}, grouping.ByOwner))
}

func TestNoKeyTellsReplicasApart(t *testing.T) {
	model := pod("a1", "a", "old")
	model.Labels = map[string]string{"app": "a"}
	model.Spec.ResourceClaims = []v1.PodResourceClaim{{Name: "gpu"}}
	plain := pod("b1", "b", "old")
	plain.Labels = model.Labels
	among := grouping.Among(func() *fingerprint.Selected { return &fingerprint.Selected{} })
	for _, model := range []*v1.Pod{model, plain} {
		replica := *model
		replica.Name += "-replica"
		replica.UID = "other"
		replica.CreationTimestamp = metav1.Unix(1, 0)
		replica.Annotations = map[string]string{"note": "other"}
		assert.True(t, kube.AreReplicas(model, &replica))
		for _, key := range []grouping.Key{grouping.AcrossOwners, among, grouping.ByOwner} {
			assert.Equal(t, key(nil, model), key(nil, &replica))
		}
	}
}
