package kube_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/kube"
)

func TestWhichCopiesOfAPodAreItsReplicas(t *testing.T) {
	model := &v1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "web-0", Labels: map[string]string{"app": "web"},
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web", Controller: new(true)}},
		},
		Spec: v1.PodSpec{Containers: []v1.Container{{Name: "main"}}},
	}
	cases := map[string]struct {
		edit                   func(*v1.Pod)
		replica, selectedAlike bool
	}{
		"another name":       {func(p *v1.Pod) { p.Name = "web-1" }, true, true},
		"another owner":      {func(p *v1.Pod) { p.OwnerReferences = []metav1.OwnerReference{{Name: "api", Controller: new(true)}} }, false, true},
		"other containers":   {func(p *v1.Pod) { p.Spec.Containers = []v1.Container{{Name: "other"}} }, false, true},
		"a node":             {func(p *v1.Pod) { p.Spec.NodeName = "n1" }, false, true},
		"a resize":           {func(p *v1.Pod) { p.Status.Resources = &v1.ResourceRequirements{} }, false, true},
		"other labels":       {func(p *v1.Pod) { p.Labels = map[string]string{"app": "api"} }, false, false},
		"another namespace":  {func(p *v1.Pod) { p.Namespace = "shop" }, false, false},
		"a time of deletion": {func(p *v1.Pod) { p.DeletionTimestamp = &metav1.Time{} }, false, false},
	}
	for name, c := range cases {
		pod := *model
		c.edit(&pod)
		assert.Equal(t, c.replica, kube.AreReplicas(model, &pod), name)
		assert.Equal(t, c.selectedAlike, kube.AreSelectedAlike(model, &pod), name)
	}

	bare := *model
	bare.OwnerReferences = nil
	assert.False(t, kube.AreReplicas(&bare, new(bare)), "a pod without a controller is its own workload")
}
