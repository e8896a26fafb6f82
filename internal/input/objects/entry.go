package objects

import (
	"fmt"
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaleupsim/scaleupsim/internal/diag"
	"github.com/scaleupsim/scaleupsim/internal/input/manifest"
	"github.com/scaleupsim/scaleupsim/internal/kube"
)

// Entry is one object and where it came from. Once in a Store it is read-only.
type Entry struct {
	Object      metav1.Object
	Group, Kind string
	At          manifest.Position
	// FromCluster means that an API server has already admitted the object: it came with a UID.
	FromCluster bool
	// ReplicasOmitted means that a manifest left spec.replicas to its default.
	ReplicasOmitted bool
	// PriorityOmitted means that a pod has priority 0 for want of any class. Most need no copy to be admitted that way.
	PriorityOmitted bool
	// Unnamed means that it came with neither a name nor a generateName.
	Unnamed bool
	// looksCaptured means that its text is as a capture writes it.
	looksCaptured bool
	// RunsAgain means that a deployment tool deletes the Job of this name, and makes it anew.
	RunsAgain bool
	// Written is a Pod of a manifest before it was slimmed, since admission reads more. Pods that are alike share it.
	Written *v1.PodTemplateSpec
	// Manifest is nil for an object of a dump, and for one that only describes the cluster.
	Manifest *Manifest
	// Replaced is the object of the same name that this one was laid over.
	Replaced *Entry

	// custom is a ReplicationController as it was read.
	custom *Custom
}

func (e *Entry) String() string { return describe(e.Kind, e.Object.GetNamespace(), e.Object.GetName()) }

func describe(kind, namespace, name string) string {
	return strings.TrimSpace(kind + " " + qualified(namespace, name))
}

func qualified(namespace, name string) string {
	if namespace == "" || name == "" {
		return name
	}
	return namespace + "/" + name
}

// Name is namespace/name for an object that has a namespace.
func (e *Entry) Name() string { return qualified(e.Object.GetNamespace(), e.Object.GetName()) }

// Deployed is the version that the cluster runs: the first that came from an API server, or else the first.
func (e *Entry) Deployed() *Entry {
	first := e
	for entry := e.Replaced; entry != nil; entry = entry.Replaced {
		if entry.FromCluster || !first.FromCluster {
			first = entry
		}
	}
	return first
}

// IsManifest reports whether the object was written by hand, or laid over another. Any other is the dump's.
func (e *Entry) IsManifest() bool { return !e.FromCluster || e.Replaced != nil }

// Problemf describes a problem in a field of the object.
func (e *Entry) Problemf(field, format string, args ...any) manifest.Problem {
	return manifest.Problem{Position: e.At, Object: e.String(), Field: field, Message: fmt.Sprintf(format, args...)}
}

// Diagnose is Problemf for what does not stop a run. One warning stands for all objects with the same format.
func (e *Entry) Diagnose(kind *diag.Kind, field, format string, args ...any) diag.Diagnostic {
	topic := indexes.ReplaceAllString(field, "") + format
	return kind.New(e.Subject(), "%v", e.Problemf(field, format, args...)).On(topic)
}

// Subject is the object's workload if it makes pods, or else the object.
func (e *Entry) Subject() diag.Subject {
	if pod, is := e.Object.(*v1.Pod); is {
		return diag.Workload(kube.Workload(pod))
	}
	if makesPods(e) {
		return diag.Workload(e.Name())
	}
	return diag.Subject{Kind: e.Kind, Name: e.Name()}
}

// Locate returns the diagnostics with the place of the object's field before each message.
func (e *Entry) Locate(field string, diagnostics diag.List) diag.List {
	located := slices.Clone(diagnostics)
	for i, d := range located {
		located[i].Message = e.Problemf(field, "%s", d.Message).Error()
	}
	return located
}
