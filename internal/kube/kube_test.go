package kube

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAPodsWorkload(t *testing.T) {
	for _, c := range []struct{ name, owner, hash, want string }{
		{"web-5d4-x", "web-5d4", "5d4", "web"}, {"db-0", "db", "", "db"}, {"bare-12", "", "", "bare"}, {"s3", "", "", "s3"},
	} {
		pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: c.name, Labels: map[string]string{"pod-template-hash": c.hash}}}
		if c.owner != "" {
			pod.OwnerReferences = []metav1.OwnerReference{{Name: c.owner, Controller: new(true)}}
		}
		assert.Equal(t, "ns/"+c.want, Workload(pod))
		assert.Equal(t, []string{"ns/" + c.name, "ns/" + c.name}, Keys([]*v1.Pod{pod, pod}))
	}
}

func TestKeysOfMorePodsThanOneChunk(t *testing.T) {
	var pods []*v1.Pod
	var want []string
	for i := range 20_000 {
		pod := &v1.Pod{}
		pod.Namespace = "ns"
		pod.Name = strconv.Itoa(20_000 - i) // The last name is the shortest, so the buffer has to grow.
		pods = append(pods, pod)
		want = append(want, Key(pod))
	}
	assert.Equal(t, want, Keys(pods))
}
