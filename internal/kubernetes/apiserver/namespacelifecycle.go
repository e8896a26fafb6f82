package apiserver

import (
	v1 "k8s.io/api/core/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// refusesAsTerminating reports a new object in a namespace that the dump shows being deleted.
func (a *applier) refusesAsTerminating(entry *objects.Entry) bool {
	onlyDescribes := entry.Kind == "Pod" && entry.Manifest == nil
	if onlyDescribes || entry.Deployed().FromCluster {
		return false
	}
	found := a.given.Find("", "Namespace", "", entry.Object.GetNamespace())
	if found == nil || !found.Deployed().FromCluster {
		return false
	}
	namespace := found.Deployed().Object.(*v1.Namespace)
	if namespace.DeletionTimestamp == nil && namespace.Status.Phase != v1.NamespaceTerminating {
		return false
	}
	a.diagnostics.Add(entry.Diagnose(diag.ChangeRefused, "", "the API server refuses it: namespace %s is being terminated", namespace.Name).On(topicOf(entry)))
	return true
}
