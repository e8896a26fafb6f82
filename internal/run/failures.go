package run

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/input/objects"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// readReplicaFailures leaves out the messages, in which a webhook or the API server may quote a secret.
func (p *Prepared) readReplicaFailures(store *objects.Store) {
	p.Source.ReplicaFailures = map[string]string{}
	// The controllers try again once a quota goes, and the run shows whether another refuses their pods.
	eased := map[string]bool{}
	for _, entry := range store.Deleted {
		if entry.Kind == "ResourceQuota" {
			eased[entry.Object.GetNamespace()] = true
		}
	}
	for _, entry := range store.Entries {
		reason, failed := kube.ReplicaFailure(entry.Object)
		if !failed || eased[entry.Object.GetNamespace()] {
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
