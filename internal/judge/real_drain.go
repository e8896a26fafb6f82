//go:build live

package judge

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	v1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// drains has the pods that are yet to be evicted. It does what kubectl drain --ignore-daemonsets does,
// without the five seconds between tries, and without waiting for ever.
type drains map[*Case][]*v1.Pod

// cordon lists each node's pods once.
func (r *realCluster) cordon(cases []*Case) drains {
	all := drains{}
	for _, c := range cases {
		if c.Drain == "" {
			continue
		}
		r.patch(Edit{"/api/v1/nodes/" + c.Drain, `{"spec": {"unschedulable": true}}`})
		all[c] = slices.DeleteFunc(ofType[*v1.Pod](r.watch.objectsOf(c)), func(pod *v1.Pod) bool {
			return pod.Spec.NodeName != c.Drain || metav1.GetControllerOf(pod).Kind == "DaemonSet"
		})
	}
	return all
}

// evict tries each pod once, and reports whether any went.
func (r *realCluster) evict(all drains) (went bool) {
	for c, pods := range all {
		all[c] = slices.DeleteFunc(pods, r.evictPod)
		went = went || len(all[c]) < len(pods)
	}
	return went
}

func (r *realCluster) evictPod(pod *v1.Pod) (gone bool) {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	err := r.client.PolicyV1().RESTClient().Post().AbsPath(pathOf(pod), "eviction").Body(eviction).MaxRetries(0).Do(r.t.Context()).Error()
	switch {
	case err == nil || apierrors.IsNotFound(err):
		return true
	case apierrors.IsTooManyRequests(err) || strings.Contains(err.Error(), "more than one PodDisruptionBudget"):
		return false
	}
	require.NoError(r.t, err)
	return false
}
