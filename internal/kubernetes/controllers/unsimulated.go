package controllers

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/objects"
)

// warnOfUnsimulated names what can keep a workload's new pods from running, and is left out of a run.
func (l *loader) warnOfUnsimulated() {
	l.doubtStarts()
	for _, w := range l.list {
		if mark := l.changedNamespaceMark(w.namespace); mark != "" {
			l.diagnostics.Add(w.origin.Diagnose(diag.NotSimulatedForNewPods, "",
				"is in a namespace whose %s is changed, and what that does to new pods is not simulated", mark))
		}
	}
}

// injectionMarks are the labels and annotations of a namespace under which a webhook adds a sidecar to its pods.
var injectionMarks = []string{"istio-injection", "istio.io/rev", "linkerd.io/inject"}

// changedNamespaceMark names one that a manifest sets, and that the dump has otherwise.
func (ws *Workloads) changedNamespaceMark(namespace string) string {
	entry := ws.store.Find("", "Namespace", "", namespace)
	if entry == nil || !entry.IsManifest() || !entry.Deployed().FromCluster { // What a webhook does to a new namespace's pods is beyond any verdict.
		return ""
	}
	marksOf := func(e *objects.Entry) labels.Set {
		return labels.Merge(e.Object.GetLabels(), e.Object.GetAnnotations())
	}
	wanted := marksOf(entry)
	deployed := marksOf(entry.Deployed())
	for _, mark := range injectionMarks {
		if wanted[mark] != "" && wanted[mark] != "disabled" && wanted[mark] != deployed[mark] {
			return mark
		}
	}
	return ""
}
