package run

import (
	"cmp"
	"regexp"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

var quotaRefusal = regexp.MustCompile(`is forbidden: (exceeded|failed) quota: `)

// readReplicaFailures leaves out the messages, in which a webhook or the API server may quote a secret.
func (p *Prepared) readReplicaFailures(store *objects.Store) {
	p.Source.ReplicaFailures = map[string]string{}
	changed := namespacesWithChangedQuotas(store)
	for _, entry := range store.Entries {
		reason, message, failed := kube.ReplicaFailure(entry.Object)
		if !failed {
			continue
		}
		// The controller tries again, and the run shows whether the quotas still refuse its pods.
		if changed[entry.Object.GetNamespace()] && quotaRefusal.MatchString(message) {
			continue
		}
		name := entry.Object.GetName()
		if owner := metav1.GetControllerOfNoCopy(entry.Object); owner != nil && entry.Kind == "ReplicaSet" {
			name = owner.Name
		}
		workload := entry.Object.GetNamespace() + "/" + name
		p.Source.ReplicaFailures[workload] = cmp.Or(reason, "no reason given")
	}
}

func namespacesWithChangedQuotas(store *objects.Store) map[string]bool {
	changed := map[string]bool{}
	for _, entry := range store.Deleted {
		if entry.Kind == "ResourceQuota" {
			changed[entry.Object.GetNamespace()] = true
		}
	}
	for quota, entry := range objects.Each[*v1.ResourceQuota](store) {
		if !equality.Semantic.DeepEqual(quota.Spec, entry.Deployed().Object.(*v1.ResourceQuota).Spec) {
			changed[quota.Namespace] = true
		}
	}
	return changed
}
